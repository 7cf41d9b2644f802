cputally_folder(gridengine_task STATIC node)

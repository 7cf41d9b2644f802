cputally_add_subfolders()

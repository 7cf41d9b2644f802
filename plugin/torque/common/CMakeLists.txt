cputally_folder(torque_common STATIC core)

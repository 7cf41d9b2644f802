cputally_folder(cgroupv2 STATIC core)

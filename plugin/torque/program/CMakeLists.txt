cputally_folder(torque_program STATIC torque_common join_ticket node admin)

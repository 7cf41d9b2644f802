if(TARGET torque_admin)
  cputally_test(torque_test unit torque_admin torque_program)
endif()

if(TARGET pbs_admin)
  cputally_test(pbs_test unit pbs_admin pbs_meter)
endif()

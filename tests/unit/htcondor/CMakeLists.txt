if(TARGET htcondor_common)
  cputally_test(htcondor_test unit htcondor_common)
endif()

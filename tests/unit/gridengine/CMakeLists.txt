if(TARGET gridengine_admin)
  cputally_test(gridengine_test unit gridengine_admin gridengine_task)
endif()

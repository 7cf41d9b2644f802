if(TARGET slurm_parts)
  cputally_test(slurm_test unit slurm_parts slurm_admin)
endif()

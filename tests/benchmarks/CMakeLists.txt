if(CPUTALLY_BENCHMARKS)
  find_package(benchmark REQUIRED)
  cputally_add_subfolders()
endif()

pkg_check_modules(PEER REQUIRED IMPORTED_TARGET libcgroup)
add_executable(sample_benchmark sample.cpp)
target_link_libraries(sample_benchmark PRIVATE cputally node PkgConfig::PEER benchmark::benchmark)

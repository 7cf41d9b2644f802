cmake_minimum_required(VERSION 3.20)
project(cputally VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Exact user and system CPU time for batch jobs")

option(CPUTALLY_WERROR "Treat compiler warnings as errors" OFF)
option(CPUTALLY_LIBCGROUP "Make cgroup v1 groups with libcgroup, where it is installed" ON)
option(CPUTALLY_TESTS "Build the tests" OFF)
option(CPUTALLY_BENCHMARKS "Build the benchmarks" OFF)
option(CPUTALLY_FUZZ "Build the libFuzzer targets (needs clang)" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(Compiler)
include(Dependencies)
include(Folders)

foreach(folder core cgroupv1 cgroupv2 node report admin plugin cli packaging)
  add_subdirectory(${folder})
endforeach()

if(CPUTALLY_TESTS OR CPUTALLY_BENCHMARKS OR CPUTALLY_FUZZ)
  enable_testing()
  add_subdirectory(tests)
else()
  add_subdirectory(tests/support/programs)  # for the demo and scripts/cluster; never installed
endif()

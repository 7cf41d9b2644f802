if(NOT CPUTALLY_TESTS OR NOT TARGET pbs-meter)
  return()
endif()
find_package(Python3 3.6 REQUIRED COMPONENTS Interpreter)
set(CPUTALLY_PYTHONS ${Python3_EXECUTABLE} CACHE STRING "Interpreters to test the PBS hook with")

set(number 0)
foreach(python ${CPUTALLY_PYTHONS})
  math(EXPR number "${number} + 1")
  add_test(NAME PbsHook.Python${number} COMMAND ${python} -B -m unittest
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(PbsHook.Python${number} PROPERTIES LABELS unit TIMEOUT 300
                       ENVIRONMENT CPUTALLY_BUILD=${PROJECT_BINARY_DIR})
endforeach()

if(CPUTALLY_TESTS)
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()

# cputally_test(NAME LABEL LIBRARIES...): the current folder's .cpp files as one GoogleTest program.
function(cputally_test name label)
  if(NOT CPUTALLY_TESTS)
    return()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  cputally_publish_headers(${name} PRIVATE)
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ${ARGN} test_support GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${label} TIMEOUT 120)
endfunction()

cputally_add_subfolders()

# Broken copies of libcputally, as lib/standins/FAULT.so.
add_custom_target(standins)
foreach(fault crashing hanging throwing wrong-abi)
  add_library(standin-${fault} MODULE standin.cpp)
  target_compile_definitions(standin-${fault} PRIVATE FAULT="${fault}")
  target_include_directories(standin-${fault} PRIVATE ${PROJECT_SOURCE_DIR}/plugin/abi)
  set_target_properties(standin-${fault} PROPERTIES
    PREFIX "" OUTPUT_NAME ${fault} CXX_VISIBILITY_PRESET default
    COMPILE_OPTIONS "-O0;-Wall;-Wextra" LINK_OPTIONS ""
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/standins)
  add_dependencies(standins standin-${fault})
endforeach()

if(TARGET slurm_headers)
  add_library(standin-slurm-meddler MODULE slurm_meddler.c)
  target_compile_definitions(standin-slurm-meddler PRIVATE _GNU_SOURCE)
  target_link_libraries(standin-slurm-meddler PRIVATE slurm_headers)
  set_target_properties(standin-slurm-meddler PROPERTIES
    PREFIX "" OUTPUT_NAME slurm-meddler COMPILE_OPTIONS "-Wall" LINK_OPTIONS ""
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/standins)
  add_dependencies(standins standin-slurm-meddler)
endif()

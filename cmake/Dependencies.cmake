# What the code that daemons load needs. Other folders find their own libraries.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(tl-expected REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
pkg_check_modules(YAMLCPP REQUIRED yaml-cpp>=0.6)
if(CPUTALLY_LIBCGROUP)
  pkg_check_modules(LIBCGROUP IMPORTED_TARGET libcgroup)
endif()

# For the command alone.
find_package(fmt REQUIRED)

# Loading the C++ runtime takes a third of a short command's time, so the programs marked with
# cputally_quick_start carry their own. That takes a static yaml-cpp, as the shared one would load it.
find_library(YAMLCPP_ARCHIVE libyaml-cpp.a HINTS ${YAMLCPP_LIBRARY_DIRS})
include(CMakeDependentOption)
cmake_dependent_option(CPUTALLY_STATIC_RUNTIME "Link the C++ runtime into the short-lived programs"
                       ON "YAMLCPP_ARCHIVE;NOT CPUTALLY_SANITIZE" OFF)
add_library(yaml_cpp INTERFACE)
target_include_directories(yaml_cpp SYSTEM INTERFACE ${YAMLCPP_INCLUDE_DIRS})
target_link_libraries(yaml_cpp INTERFACE
  "$<IF:$<BOOL:$<TARGET_PROPERTY:QUICK_START>>,${YAMLCPP_ARCHIVE},${YAMLCPP_LINK_LIBRARIES}>")

function(cputally_quick_start target)
  if(CPUTALLY_STATIC_RUNTIME)
    set_property(TARGET ${target} PROPERTY QUICK_START ON)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endfunction()

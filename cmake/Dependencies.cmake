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

# Loading the shared C++ runtime takes a third of a short command's time, and of a Slurm step's, so
# the targets marked with cputally_quick_start carry the part that they use. That takes a static
# yaml-cpp, as the shared one would load it.
find_library(YAMLCPP_ARCHIVE libyaml-cpp.a HINTS ${YAMLCPP_LIBRARY_DIRS})
include(CMakeDependentOption)
cmake_dependent_option(CPUTALLY_STATIC_RUNTIME "Link the C++ runtime into what is loaded for each job"
                       ON "YAMLCPP_ARCHIVE;NOT CPUTALLY_SANITIZE" OFF)
add_library(yaml_cpp INTERFACE)
target_include_directories(yaml_cpp SYSTEM INTERFACE ${YAMLCPP_INCLUDE_DIRS})
target_link_libraries(yaml_cpp INTERFACE
  "$<IF:$<BOOL:$<TARGET_PROPERTY:QUICK_START>>,${YAMLCPP_ARCHIVE},${YAMLCPP_LINK_LIBRARIES}>")

# Debian compiles the archive for programs. Whether the part that we use also fits into a library
# depends on its release and on the architecture.
if(CPUTALLY_STATIC_RUNTIME)
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_FLAGS -fPIC)
  set(CMAKE_REQUIRED_LINK_OPTIONS -shared -static-libstdc++ LINKER:--exclude-libs,ALL,-z,text)
  set(CMAKE_REQUIRED_LIBRARIES ${YAMLCPP_ARCHIVE})
  set(CMAKE_REQUIRED_INCLUDES ${YAMLCPP_INCLUDE_DIRS})
  check_cxx_source_compiles("#include <yaml-cpp/parser.h>
    bool read(std::istream& in, YAML::EventHandler& to) { return YAML::Parser(in).HandleNextDocument(to); }
    int main() {}" CPUTALLY_RUNTIME_FITS_LIBRARIES)
  foreach(part FLAGS LINK_OPTIONS LIBRARIES INCLUDES)
    unset(CMAKE_REQUIRED_${part})
  endforeach()
endif()

function(cputally_quick_start target)
  get_target_property(type ${target} TYPE)
  if(NOT CPUTALLY_STATIC_RUNTIME)
    return()
  elseif(type STREQUAL EXECUTABLE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  elseif(CPUTALLY_RUNTIME_FITS_LIBRARIES)
    # The unwinder stays shared: an exception that met two of them would abort the host.
    target_link_options(${target} PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
  else()
    return()
  endif()
  set_property(TARGET ${target} PROPERTY QUICK_START ON)
endfunction()

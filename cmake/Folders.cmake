# Lets whatever links TARGET, and nothing else, write #include "FOLDER/file.h" for the current
# folder. The source root is on no include path, so an include that points up does not compile.
function(cputally_publish_headers target scope)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  get_filename_component(parent ${root}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} ${scope} ${root})
endfunction()

# cputally_folder(NAME [STATIC|OBJECT] LIBRARIES...): the current folder's .cpp files as one library.
function(cputally_folder name kind)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} ${kind} ${sources})
  cputally_publish_headers(${name} PUBLIC)
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# Adds every folder below the current one that has a CMakeLists.txt.
function(cputally_add_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Makes TARGET safe to load into a daemon: it exports what SCRIPT lists and is never unloaded.
function(cputally_loadable target script)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  target_link_options(${target} PRIVATE LINKER:--version-script=${script},-z,nodelete)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CPUTALLY_MODULE_DIR ${CMAKE_INSTALL_LIBDIR}/cputally)
set(CPUTALLY_LIBEXEC_DIR ${CMAKE_INSTALL_LIBEXECDIR}/cputally)
set(CPUTALLY_DATA_DIR ${CMAKE_INSTALL_DATADIR}/cputally)

cputally_folder(admin STATIC core node)

# Each installed folder as seen from the command's own, so that the prefix can be chosen late.
get_filename_component(bin ${CMAKE_INSTALL_BINDIR} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
foreach(name CMAKE_INSTALL_LIBDIR CPUTALLY_MODULE_DIR CPUTALLY_LIBEXEC_DIR CPUTALLY_DATA_DIR)
  get_filename_component(folder ${${name}} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH folder ${bin} ${folder})
  set_property(SOURCE installation.cpp APPEND PROPERTY COMPILE_DEFINITIONS ${name}="${folder}")
endforeach()

# cputally_adapter(NAME LIBRARIES...): the current folder's .cpp files as NAME_admin, which the
# command links.
function(cputally_adapter name)
  cputally_folder(${name}_admin OBJECT admin ${ARGN})
  set_property(GLOBAL APPEND PROPERTY CPUTALLY_ADAPTERS ${name}_admin)
endfunction()

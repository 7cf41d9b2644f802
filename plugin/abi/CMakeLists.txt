# For adapters that load the library with dlopen.
add_library(cputally_header INTERFACE)
target_include_directories(cputally_header INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})

add_library(cputally SHARED cputally.cpp)
set_target_properties(cputally PROPERTIES VERSION 1.0.0 SOVERSION 1)
target_include_directories(cputally PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(cputally PRIVATE node)
cputally_loadable(cputally cputally.map)
cputally_quick_start(cputally)

install(TARGETS cputally EXPORT cputally
        LIBRARY COMPONENT library NAMELINK_COMPONENT devel
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES cputally.h TYPE INCLUDE COMPONENT devel)

# Paths relative to the file itself hold under any prefix.
set(pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH prefix_from_pc ${pc_dir} ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH include_from_pc ${pc_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cputally.pc.in cputally.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cputally.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT devel)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(cputallyConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/cputally)
install(EXPORT cputally FILE cputallyConfig.cmake NAMESPACE cputally::
        DESTINATION ${package_dir} COMPONENT devel)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cputallyConfigVersion.cmake
        DESTINATION ${package_dir} COMPONENT devel)

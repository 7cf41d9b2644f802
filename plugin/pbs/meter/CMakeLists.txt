add_executable(pbs-meter main.cpp meter.cpp)
cputally_publish_headers(pbs-meter PRIVATE)
target_link_libraries(pbs-meter PRIVATE cputally cputally_header core)

get_filename_component(from ${CPUTALLY_LIBEXEC_DIR} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
get_filename_component(to ${CMAKE_INSTALL_LIBDIR} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH libraries ${from} ${to})
set_target_properties(pbs-meter PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries}")
install(TARGETS pbs-meter DESTINATION ${CPUTALLY_LIBEXEC_DIR} COMPONENT pbs)

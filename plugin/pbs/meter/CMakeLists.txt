add_library(pbs_meter OBJECT meter.cpp)
cputally_publish_headers(pbs_meter PUBLIC)
target_link_libraries(pbs_meter PUBLIC cputally_header core)

add_executable(pbs-meter main.cpp)
target_link_libraries(pbs-meter PRIVATE pbs_meter cputally)
cputally_quick_start(pbs-meter)

get_filename_component(from ${CPUTALLY_LIBEXEC_DIR} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
get_filename_component(to ${CMAKE_INSTALL_LIBDIR} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH libraries ${from} ${to})
set_target_properties(pbs-meter PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries}")
install(TARGETS pbs-meter DESTINATION ${CPUTALLY_LIBEXEC_DIR} COMPONENT pbs)

add_subdirectory(task)
add_subdirectory(admin)

add_executable(cputally-gridengine main.cpp)
target_link_libraries(cputally-gridengine PRIVATE gridengine_task)
cputally_quick_start(cputally-gridengine)
install(TARGETS cputally-gridengine DESTINATION ${CPUTALLY_LIBEXEC_DIR} COMPONENT gridengine)
install(FILES shepherd.sh sensor.sh DESTINATION ${CPUTALLY_DATA_DIR}/gridengine COMPONENT gridengine)

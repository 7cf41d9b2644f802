cputally_folder(core STATIC tl::expected Threads::Threads)
target_link_libraries(core PRIVATE yaml_cpp)
install(FILES cputally.yaml DESTINATION ${CPUTALLY_DATA_DIR} COMPONENT command)

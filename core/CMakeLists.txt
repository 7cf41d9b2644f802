cputally_folder(core STATIC tl::expected Threads::Threads)
target_link_libraries(core PRIVATE yaml_cpp)
# Apart, so that only what reads the configuration links yaml-cpp.
set_source_files_properties(config.cpp yaml_entries.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
install(FILES cputally.yaml DESTINATION ${CPUTALLY_DATA_DIR} COMPONENT command)

cputally_folder(core STATIC tl::expected Threads::Threads)
target_link_libraries(core PRIVATE yaml_cpp)
# Apart, so that yaml-cpp and libm are linked only into what uses these.
set_source_files_properties(config.cpp yaml_entries.cpp rate.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
install(FILES cputally.yaml DESTINATION ${CPUTALLY_DATA_DIR} COMPONENT command)

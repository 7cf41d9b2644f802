cputally_folder(node STATIC core Threads::Threads)
target_link_libraries(node PRIVATE cgroupv1 cgroupv2 nlohmann_json::nlohmann_json)
# Apart, so that the library does not link libm.
set_source_files_properties(load.cpp load_watch.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

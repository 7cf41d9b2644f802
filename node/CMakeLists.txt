cputally_folder(node STATIC core Threads::Threads)
target_link_libraries(node PRIVATE cgroupv1 cgroupv2 nlohmann_json::nlohmann_json)

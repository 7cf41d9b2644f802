find_package(ZLIB REQUIRED)
cputally_folder(report STATIC core)
target_link_libraries(report PRIVATE ZLIB::ZLIB nlohmann_json::nlohmann_json)

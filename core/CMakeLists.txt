cputally_folder(core STATIC tl::expected)
target_link_libraries(core PRIVATE PkgConfig::YAMLCPP)

cputally_folder(core STATIC tl::expected)
target_link_libraries(core PRIVATE PkgConfig::YAMLCPP)
install(FILES cputally.yaml DESTINATION ${CPUTALLY_DATA_DIR} COMPONENT command)

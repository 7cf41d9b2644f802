add_library(test_support INTERFACE)
cputally_publish_headers(test_support INTERFACE)
target_link_libraries(test_support INTERFACE core)
target_compile_definitions(test_support INTERFACE CPUTALLY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

find_package(ZLIB REQUIRED)
cputally_folder(report STATIC core)
target_link_libraries(report PRIVATE ZLIB::ZLIB nlohmann_json::nlohmann_json)
# The readers are many small steps on a few bytes each. They gain from more inlining, and stall when
# pairs of 8-byte stores are read back as one vector.
target_compile_options(report PRIVATE $<$<CONFIG:Release>:-O3 -fno-tree-slp-vectorize>)

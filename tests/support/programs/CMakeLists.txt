add_executable(cputally-workload workload.c)
target_link_libraries(cputally-workload PRIVATE Threads::Threads)
target_compile_definitions(cputally-workload PRIVATE _GNU_SOURCE)
# A sanitizer's own work at exit would be missing from the ledger.
set_target_properties(cputally-workload PROPERTIES COMPILE_OPTIONS "-O1;-Wall;-Wextra" LINK_OPTIONS "")

add_executable(mount-swapped mount_swapped.c)
target_compile_definitions(mount-swapped PRIVATE _GNU_SOURCE)
target_compile_options(mount-swapped PRIVATE -fno-sanitize=all)
target_link_options(mount-swapped PRIVATE -fno-sanitize=all)
add_dependencies(cputally-workload mount-swapped)

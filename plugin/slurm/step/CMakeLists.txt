# What needs no Slurm to run, apart so that it can be tested.
add_library(slurm_parts STATIC record.cpp)
target_link_libraries(slurm_parts PUBLIC core slurm_headers Threads::Threads ${CMAKE_DL_LIBS})

add_library(slurm_step MODULE identity.cpp settings.cpp step.cpp)
set_target_properties(slurm_step PROPERTIES PREFIX "" INSTALL_RPATH "$ORIGIN/..")
target_link_libraries(slurm_step PRIVATE slurm_parts cputally)
cputally_loadable(slurm_step step.map)
cputally_quick_start(slurm_step)

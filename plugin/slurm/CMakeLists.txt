add_library(slurm_shared INTERFACE)
cputally_publish_headers(slurm_shared INTERFACE)
add_subdirectory(admin)

set(CPUTALLY_SLURM_PREFIX "" CACHE PATH "Where the Slurm to build for is installed, if not in /usr")
if(CPUTALLY_SLURM_PREFIX)
  set(slurm_include ${CPUTALLY_SLURM_PREFIX}/include)
  if(NOT EXISTS ${slurm_include}/slurm/spank.h)
    message(FATAL_ERROR "CPUTALLY_SLURM_PREFIX: there is no ${slurm_include}/slurm/spank.h")
  endif()
else()
  find_path(CPUTALLY_SLURM_INCLUDE slurm/spank.h)
  if(NOT CPUTALLY_SLURM_INCLUDE)
    message(WARNING "The Slurm module is left out, for want of slurm/spank.h. Install Slurm's "
                    "headers, or set CPUTALLY_SLURM_PREFIX, or set CPUTALLY_SLURM=OFF.")
    return()
  endif()
  set(slurm_include ${CPUTALLY_SLURM_INCLUDE})
endif()
add_library(slurm_headers INTERFACE)
target_include_directories(slurm_headers SYSTEM INTERFACE ${slurm_include})
target_link_libraries(slurm_headers INTERFACE slurm_shared)

# What srun and sbatch load too. It needs nothing but the C library, not even a sanitizer's.
add_library(slurm_module MODULE spank.c)
set_target_properties(slurm_module PROPERTIES PREFIX "" OUTPUT_NAME spank_cputally)
target_compile_definitions(slurm_module PRIVATE _GNU_SOURCE)
target_compile_options(slurm_module PRIVATE -fno-sanitize=all)
target_link_options(slurm_module PRIVATE -fno-sanitize=all)
target_link_libraries(slurm_module PRIVATE slurm_headers ${CMAKE_DL_LIBS})
cputally_loadable(slurm_module spank.map)

add_subdirectory(step)
add_dependencies(slurm_module slurm_step)
install(TARGETS slurm_module slurm_step DESTINATION ${CPUTALLY_MODULE_DIR} COMPONENT slurm)

# Slurm wants the module's absolute path, and `cmake --install --prefix` may choose it late.
install(CODE "
  get_filename_component(folder \"${CPUTALLY_MODULE_DIR}\" ABSOLUTE BASE_DIR \"\${CMAKE_INSTALL_PREFIX}\")
  get_filename_component(folder \"\${folder}\" ABSOLUTE)
  configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/plugstack.conf.in\"
                 \"\$ENV{DESTDIR}\${folder}/plugstack.conf\" NO_SOURCE_PERMISSIONS)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES \"\${folder}/plugstack.conf\")
" COMPONENT slurm)

# cputally_standalone(TARGET): no dynamic loader runs for it, so a job's LD_* variables do not
# touch it. Sanitizers need that loader.
function(cputally_standalone target)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -fno-sanitize=all -fstack-protector-strong)
  target_link_options(${target} PRIVATE -fno-sanitize=all -static)
endfunction()

add_library(join_client STATIC client.c pass.c)
cputally_publish_headers(join_client PUBLIC)
cputally_standalone(join_client)

add_executable(cputally-join helper.c)
target_link_libraries(cputally-join PRIVATE join_client)
cputally_standalone(cputally-join)
install(TARGETS cputally-join DESTINATION ${CPUTALLY_LIBEXEC_DIR} COMPONENT join
        PERMISSIONS SETUID OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                    WORLD_READ WORLD_EXECUTE)

cputally_folder(join_ticket STATIC node)

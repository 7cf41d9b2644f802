set(shared chirp.cpp class_ad.cpp)
add_library(htcondor_common STATIC ${shared})
cputally_publish_headers(htcondor_common PUBLIC)
target_link_libraries(htcondor_common PUBLIC node)

file(GLOB sources CONFIGURE_DEPENDS tally/*.cpp)
add_executable(htcondor-tally ${sources})
target_link_libraries(htcondor-tally PRIVATE htcondor_common)
cputally_quick_start(htcondor-tally)

# The stub is static: it starts under the job's LD_* variables, and setup's copy of it must outlive
# our libraries. That rules out sanitizers, so it has its own objects of what it shares.
file(GLOB sources CONFIGURE_DEPENDS stub/*.cpp)
set(borrowed core/file.cpp core/text.cpp node/child.cpp node/witness.cpp)
list(TRANSFORM borrowed PREPEND ${PROJECT_SOURCE_DIR}/)
add_executable(htcondor-stub ${sources} ${shared} ${borrowed})
target_include_directories(htcondor-stub PRIVATE
                           $<TARGET_PROPERTY:htcondor_common,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(htcondor-stub PRIVATE tl::expected)
target_compile_options(htcondor-stub PRIVATE -fno-sanitize=all)
target_link_options(htcondor-stub PRIVATE -fno-sanitize=all -static)

install(TARGETS htcondor-stub htcondor-tally DESTINATION ${CPUTALLY_LIBEXEC_DIR} COMPONENT htcondor)
install(FILES htcondor.conf DESTINATION ${CPUTALLY_DATA_DIR} COMPONENT htcondor)

add_subdirectory(admin)

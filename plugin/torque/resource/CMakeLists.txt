add_library(resource_plugin MODULE plugin.cpp reaping.cpp reporter.cpp)
target_include_directories(resource_plugin PRIVATE
                           $<TARGET_PROPERTY:core,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(resource_plugin PRIVATE ${CMAKE_DL_LIBS})
cputally_loadable(resource_plugin exports.map)
install(TARGETS resource_plugin DESTINATION ${CPUTALLY_MODULE_DIR}/torque COMPONENT torque)

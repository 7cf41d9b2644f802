if(NOT TARGET join_client)
  message(FATAL_ERROR "Torque's adapter needs CPUTALLY_JOIN. Turn that on, or CPUTALLY_TORQUE off.")
endif()
foreach(folder common program resource admin)
  add_subdirectory(${folder})
endforeach()

add_executable(cputally-torque main.cpp)
target_link_libraries(cputally-torque PRIVATE torque_program)
cputally_quick_start(cputally-torque)

add_executable(cputally-torque-starter starter.c)
target_link_libraries(cputally-torque-starter PRIVATE join_client)
cputally_standalone(cputally-torque-starter)
install(TARGETS cputally-torque cputally-torque-starter DESTINATION ${CPUTALLY_LIBEXEC_DIR}
        COMPONENT torque)

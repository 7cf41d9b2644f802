find_package(CLI11 2.1 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(main|arguments)\\.cpp$")
add_library(cli STATIC ${sources})
cputally_publish_headers(cli PUBLIC)
target_link_libraries(cli PUBLIC admin node report fmt::fmt-header-only nlohmann_json::nlohmann_json)
set(CURSES_NEED_WIDE ON)
set(CURSES_NEED_NCURSES ON)
find_package(Curses REQUIRED)
target_include_directories(cli SYSTEM PRIVATE ${CURSES_INCLUDE_DIRS})
target_link_libraries(cli PRIVATE ${CURSES_LIBRARIES})

# CLI11 takes longer to compile than all the rest, so only these files see it, as one unit.
file(GLOB arguments CONFIGURE_DEPENDS */arguments.cpp)
add_executable(command main.cpp ${arguments})
set_target_properties(command PROPERTIES OUTPUT_NAME cputally UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(command PRIVATE CPUTALLY_VERSION="${PROJECT_VERSION}")
get_property(adapters GLOBAL PROPERTY CPUTALLY_ADAPTERS)
target_link_libraries(command PRIVATE ${adapters} cli CLI11::CLI11)
cputally_quick_start(command)
install(TARGETS command COMPONENT command)

cputally_add_subfolders()

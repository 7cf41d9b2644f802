# What the code that daemons load needs. Other folders find their own libraries.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(tl-expected REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
pkg_check_modules(YAMLCPP REQUIRED IMPORTED_TARGET yaml-cpp>=0.6)
if(CPUTALLY_LIBCGROUP)
  pkg_check_modules(LIBCGROUP IMPORTED_TARGET libcgroup)
endif()

# For the command alone.
find_package(fmt REQUIRED)

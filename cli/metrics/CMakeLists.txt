# The service names the command, whose prefix may be given as late as `cmake --install`.
set(units lib/systemd/system)
install(CODE "
  get_filename_component(top \"\${CMAKE_INSTALL_PREFIX}/\" ABSOLUTE)
  get_filename_component(CPUTALLY_COMMAND \"${CMAKE_INSTALL_BINDIR}/cputally\" ABSOLUTE
                         BASE_DIR \"\${top}\")
  set(unit \"\${top}/${units}/cputally-metrics.service\")
  configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/cputally-metrics.service.in\"
                 \"\$ENV{DESTDIR}\${unit}\" @ONLY NO_SOURCE_PERMISSIONS)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES \"\${unit}\")
" COMPONENT command)
install(FILES cputally-metrics.timer DESTINATION ${units} COMPONENT command)

# shellcheck shell=bash
# Needs common.sh and packages.sh.

# build_preset PRESET [TARGET...]: configures and builds build/PRESET, writing to standard error only.
build_preset() (
  cd "$CPUTALLY_SOURCE" && mkdir -p "build/$1" || exit
  exec 9<"build/$1" >&2 </dev/null
  flock 9
  [[ -f build/$1/build.ninja ]] || cmake --preset "$1" --log-level=WARNING || exit
  cmake --build "build/$1" ${2:+--target "${@:2}"}
)

# Leaves CPUTALLY_BUILD naming a finished build: the caller's, or else a fresh release build.
ensure_build() {
  if [[ -z ${CPUTALLY_BUILD:-} ]]; then
    install_packages build
    build_preset release || die "the build failed"
    CPUTALLY_BUILD=$CPUTALLY_SOURCE/build/release
  fi
  [[ -f $CPUTALLY_BUILD/cmake_install.cmake ]] ||
    die "CPUTALLY_BUILD=$CPUTALLY_BUILD is not a CMake build. Unset it to build afresh."
  CPUTALLY_BUILD=$(realpath "$CPUTALLY_BUILD")
  export CPUTALLY_BUILD
}

#!/usr/bin/env bats
# On a throwaway Slurm in the fresh root, after fresh_root.bats. In order.

load ../support/cluster
load ../scheduler/slurm/jobs

prefix=/usr/local/elsewhere

bats_require_minimum_version 1.5.0

setup() { enter_job_directory; }

install_debs() { dpkg -i "$DEBS"/{cputally,libcputally1,libcputally-dev,cputally-slurm}_*.deb; }

# cancelled_job NAME [COMMAND...]: COMMAND runs while the job does. Nobody waits for its workload.
cancelled_job() {
  submit "$1" '(burn stay 0.9 0.1 &) | cat'
  await_ready "$1"
  "${@:2}"
  scancel "$(id_of "$1")"
  await_job "$1"
}

assert_exact() {
  # shellcheck disable=SC2046 # two numbers
  assert_matches_ledger "$1.ledger" $(recorded "$1")
}

# assert_client_is_exact PROGRAM
assert_client_is_exact() {
  # shellcheck disable=SC2046
  assert_matches_ledger "$1.ledger" $("./$1" cputally-workload "$1.ledger" unwaited 0.1 0.9)
}

@test "installing the packages changes no figure" {
  xargs -d '\n' rm -f < <(cat "$CPUTALLY_BUILD"/install_manifest_{library,command,slurm}.txt)
  run ! command -v cputally
  install_debs
  cancelled_job stock
  assert_that "$(recorded stock | tr ' ' +) < 0.2"
}

@test "after setup, doctor is content and a cancelled job is exact, even across an upgrade" {
  cputally setup slurm
  cancelled_job packaged install_debs
  assert_exact packaged
  cputally doctor
}

@test "the example client builds from the installed files alone" {
  # shellcheck disable=SC2046
  cc -Wall -Werror /usr/share/doc/cputally/docs/example/client.c \
    $(pkg-config --cflags --libs cputally) -o client
  assert_client_is_exact client
}

@test "removing the packages without setup --remove harms no job" {
  submit running 'burn halves 0.2 0; echo whole; exit 3'
  await_ready running
  dpkg --purge cputally-slurm libcputally-dev cputally libcputally1
  let_go running
  submit later 'srun echo whole; exit 3'
  for job in running later; do
    await_job "$job"
    assert_equal "$(<"$job.out")" whole
    assert_equal "$(account_of "$job" ExitCode --allocations)" 3:0
  done
}

@test "cmake --install to another prefix works the same" {
  cmake --install "$CPUTALLY_BUILD" --prefix "$prefix"
  "$prefix/bin/cputally" setup slurm
  cancelled_job elsewhere
  assert_exact elsewhere
  "$prefix/bin/cputally" doctor
}

@test "the example client builds with the CMake package there" {
  cp "$CPUTALLY_SOURCE/docs/example/client.c" .
  printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(client C)' \
    'find_package(cputally 0.1 REQUIRED)' 'add_executable(moved client.c)' \
    'target_link_libraries(moved cputally::cputally)' >CMakeLists.txt
  cmake -G Ninja -DCMAKE_PREFIX_PATH="$prefix" . && ninja
  assert_client_is_exact moved
  PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name cputally.pc)") pkg-config --cflags cputally |
    grep -F -- "-I$prefix/"
}

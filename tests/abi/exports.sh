#!/bin/bash
# Pins what the library exports, what it needs, and how it is loaded. Usage: exports.sh LIBRARY
set -euo pipefail

diff <(nm -D --defined-only "$1" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | LC_ALL=C sort) - <<'END'
cputally_abi_version
cputally_close
cputally_get_settings
cputally_job_attach
cputally_job_borrowed
cputally_job_close
cputally_job_end
cputally_job_enter
cputally_job_open
cputally_job_prepare
cputally_job_recorded
cputally_job_sample
cputally_last_error
cputally_open
cputally_sweep
END

dynamic=$(readelf -d "$1")
grep -q 'SONAME.*\[libcputally\.so\.1\]' <<<"$dynamic"
grep -q 'FLAGS_1.*NOW.*NODELETE' <<<"$dynamic"
allowed='\[(libyaml-cpp|libdl|libstdc\+\+|libgcc_s|libm|libc|libpthread|ld-linux[^.]*|ld64)\.so'
if grep NEEDED <<<"$dynamic" | grep -Ev "$allowed"; then
  echo "the library that daemons load must not need the above" >&2
  exit 1
fi

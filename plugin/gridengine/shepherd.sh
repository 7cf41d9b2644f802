#!/bin/bash -p
# This host's shepherd_cmd, written by `cputally setup gridengine`. Grid Engine starts no job
# without it, so it lives in the cell and works whatever has become of cputally.
# -p keeps the effective user, Grid Engine's administrator, and ignores BASH_ENV.

program=
config=
shepherd=()

directory=${PWD##*/active_jobs/}
name=sge_shepherd-${directory%%.*}
shopt -s execfail
if [[ -n $program ]]; then
  /usr/bin/timeout --signal=KILL 1.5 "$program" probe
  status=$?
  # Not 0, which an empty file would give.
  if ((status == 64)); then
    # shellcheck disable=SC2093 # with execfail
    exec "$program" keep "$config" "$name" "${shepherd[@]}"
  fi
  printf '%(%m/%d/%Y %T)T|  main|%s|W|cputally: job %s is not measured: %s\n' -1 \
    "${HOSTNAME%%.*}" "$directory" "$program ended with status $status; run cputally doctor" \
    >>"${PWD%/active_jobs/*}/messages"
fi
exec -a "$name" "${shepherd[@]}"

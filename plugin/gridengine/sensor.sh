#!/bin/sh
# This host's load sensor, written by `cputally setup gridengine`. When a sensor exits, sge_execd
# spins and takes no jobs, so this one answers whatever has become of cputally.

program=
queues=

while :; do
  if [ -n "$program" ] && [ -s "$program" ] &&
    CPUTALLY_QUEUES=$queues "$program" sensor gridengine; then
    exit
  fi
  if ! read -r request || [ "$request" = quit ]; then exit 0; fi
  printf 'begin\nend\n'
done

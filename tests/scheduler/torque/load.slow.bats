#!/usr/bin/env bats
# cluster: CLUSTER_TORQUE_CPUS=64 --nodes 1
# Many jobs that end at once, which is when pbs_mom reaps shells that the plug-in saw alive.
# shellcheck disable=SC2154 # set by the file that is loaded

load torque

@test "300 short jobs, 64 at a time, each have their figure and one journal line" {
  need_plugin
  enter_job_directory
  records() { grep -h ';E;' "$home"/server_priv/accounting/*; }
  have_ended() { (($(records | wc -l) >= $1)); }
  are_waiting() { (($(find . -name 'ledger.*' | wc -l) >= $1)); }
  mark_log 1
  touch gate
  for ((ended = 0; ended < 300; ended += wave)); do
    wave=$((300 - ended < 64 ? 300 - ended : 64))
    exec {gate}<gate
    flock "$gate"
    as-user qsub -t "1-$wave" -d "$PWD" -o /dev/null -e /dev/null \
      <<<"cputally-workload $PWD/ledger.\$PBS_JOBID plain 0.08 0; flock -s gate true"
    wait_until 120 are_waiting $((ended + wave)) || lines_of_ours
    exec {gate}<&-
    wait_until 120 have_ended $((ended + wave))
  done
  assert_equal "$(lines_of_ours)" ''

  assert_equal "$(records | grep -c cput_nodes=1)" 300
  records | sed -E 's/^[^;]*;E;([^;]*);.*cput_sys=([^ ]*).*cput_user=([^ ]*).*/\1 \3 \2/' >figures
  while read -r job user system; do
    assert_matches_ledger "ledger.$job" "$user" "$system" 15
  done <figures
  assert_equal "$(jq -sc '[length, (map(.job) | unique | length), (map(.quality) | unique)]' \
    "$(journal_of_node 1)")" '[300,300,["final"]]'
  wait_until 60 nothing_is_left
  helper=$(pgrep -P "$(node-daemon pid 1)" -f 'cputally-torque serve')
  holds_little() { (($(find "/proc/$helper/fd" -type l | wc -l) < 10)); }
  wait_until 60 holds_little
}

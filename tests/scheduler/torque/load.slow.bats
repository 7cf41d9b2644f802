#!/usr/bin/env bats
# cluster: CLUSTER_TORQUE_CPUS=64 --nodes 1
# Many jobs that end at once, which is when pbs_mom reaps shells that the plug-in saw alive.

load torque

@test "300 short jobs, 64 at a time, each have their figure and one journal line" {
  need_plugin
  enter_job_directory
  as-user qsub -t 1-300 -d "$PWD" -o /dev/null -e /dev/null \
    <<<"sleep 2; cputally-workload $PWD/ledger.\$PBS_JOBID plain 0.08 0"
  records() { grep -h ';E;' "$home"/server_priv/accounting/*; }
  all_ended() { (($(records | wc -l) >= 300)); }
  wait_until 600 all_ended

  while read -r record; do
    job=$(cut -d ';' -f 3 <<<"$record")
    assert_equal "$job $(last_value cput_nodes <<<"$record")" "$job 1"
    assert_matches_ledger "ledger.$job" "$(last_value cput_user <<<"$record")" \
      "$(last_value cput_sys <<<"$record")" 15
  done < <(records)
  assert_equal "$(jq -sc '[length, (map(.job) | unique | length), (map(.quality) | unique)]' \
    "$(journal_of_node 1)")" '[300,300,["final"]]'
  wait_until 60 nothing_is_left
  helper=$(pgrep -P "$(node-daemon pid 1)" -f 'cputally-torque serve')
  holds_little() { (($(find "/proc/$helper/fd" -type l | wc -l) < 10)); }
  wait_until 60 holds_little
}

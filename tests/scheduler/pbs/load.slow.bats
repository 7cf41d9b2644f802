#!/usr/bin/env bats
# cluster: CLUSTER_PBS_CPUS=8 --nodes 2

load pbs

setup() { enter_job_directory; }

server_is_idle() { [[ -z $(qselect) ]]; }
descriptors() { for node in 1 2; do find "/proc/$(node-daemon pid $node)/fd" -type l | wc -l; done; }

@test "each of 300 jobs has its figure and one journal line, and nothing is left" {
  before=$(descriptors)
  # shellcheck disable=SC2016
  submit many -J 1-300 -o /dev/null -- /bin/sh -c \
    "exec cputally-workload $PWD/"'$PBS_ARRAY_INDEX.ledger plain 0.07 0'
  wait_until 900 server_is_idle

  qstat -xtf -F json "$(id_of many)" | jq -r '.Jobs[] | select(.array_index) |
    [.array_index, (.resources_used | .cput_nodes, .cput_user, .cput_sys)] | @tsv' >records
  assert_equal "$(wc -l <records)" 300
  while read -r index nodes user system; do
    assert_equal "$nodes" 1
    assert_matches_ledger "$index.ledger" "$user" "$system"
  done <records

  has_all_lines() { (($(cat "$(journal_of_node 1)" "$(journal_of_node 2)" | wc -l) >= 300)); }
  wait_until 60 has_all_lines || grep -ah cputally: "$(node-log 1)" "$(node-log 2)"
  assert_equal "$(jq -sc '[length, (map(.job) | unique | length), (map(.quality) | unique)]' \
    "$(journal_of_node 1)" "$(journal_of_node 2)")" '[300,300,["final"]]'
  assert_equal "$(leftovers pbs-)" ''
  assert_equal "$(descriptors)" "$before"
}

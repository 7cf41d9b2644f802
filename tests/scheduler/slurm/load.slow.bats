#!/usr/bin/env bats
# cluster: CLUSTER_SLURM_CPUS=32 CLUSTER_SLURM_CONF=JobAcctGatherFrequency=0 --nodes 2
# 2,000 short jobs, 64 at a time.

load slurm

count=2000

descriptors_of_daemons() {
  for node in 1 2; do find "/proc/$(node-daemon pid $node)/fd" -mindepth 1 ! -lname 'socket:*' | wc -l; done
}

has_all_records() {
  account_of many JobIDRaw,State,UserCPU,SystemCPU | grep '\.batch' | grep -v RUNNING >records
  (($(wc -l <records) >= count))
}

setup_file() {
  enter_job_directory
  descriptors_of_daemons >descriptors
  # shellcheck disable=SC2016
  submit many 'exec cputally-workload $SLURM_JOB_ID.ledger daemon 0.02 0' --array "1-$count"
  wait_until 1500 has_left_queue many
  wait_until 300 has_all_records
}

@test "every job has its figure" {
  assert_equal "$(grep -c '|COMPLETED|' records)" $count
  # Slurm alone would have a few milliseconds. A shell's start is all that the ledger lacks.
  awk -F'[| ]' '
    FILENAME != "records" { job = FILENAME + 0; truth[job] += $2 + $3 - seen[job, $1]; seen[job, $1] = $2 + $3; next }
    { split($3, user, ":"); split($4, kernel, ":"); excess = user[2] + kernel[2] - truth[$1 + 0] }
    excess < -0.002 || excess > 0.05 { print $0, "against", truth[$1 + 0]; wrong = 1 }
    END { exit wrong }' [0-9]*.ledger records
}

@test "every job has exactly one whole journal line" {
  assert_equal "$(cat "$(journal_of_node 1)" "$(journal_of_node 2)" |
    jq -sc '[length, (map(.job) | unique | length), all(.quality == "final" and .recorded)]')" \
    "[$count,$count,true]"
}

@test "no cgroup, state file or descriptor is left, and nothing was logged" {
  is_tidy 1
  is_tidy 2
  assert_equal "$(descriptors_of_daemons)" "$(<descriptors)"
  assert_equal "$(grep -h cputally: "$(node-log 1)" "$(node-log 2)")" ''
}

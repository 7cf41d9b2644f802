#!/usr/bin/env bats
# jobs, top, metrics and doctor beside real jobs. The same tests run under every scheduler.
# shellcheck disable=SC2016 # the jobs' shells expand their scripts

load ../support/cluster

# submit NAME NODES <SCRIPT: two cores on node 1, or one on each of two nodes. The id, as
# `cputally jobs` is to show it, goes to NAME.id.
submit() {
  { printf '#!/bin/sh\ncd %s\nPATH=%s\n' "$PWD" "$PATH" && cat; } >"$1.sh"
  chmod 755 "$1.sh"
  "submit_to_$CLUSTER_SCHEDULER" "$@" >"$1.id"
}

submit_to_slurm() {
  as-user sbatch --parsable -J "$1" -o "$1.out" -w node1 -N "$2" -n 2 "$1.sh"
}

submit_to_pbs() {
  local place=(-l select=1:ncpus=2:host=node1)
  (($2 == 1)) || place=(-l select=1:host=node1+1:host=node2)
  as-user qsub -N "$1" -j oe -o "$PWD/$1.out" "${place[@]}" -- "$PWD/$1.sh"
}

submit_to_torque() {
  local nodes=node1:ppn=2
  (($2 == 1)) || nodes=node1+node2
  as-user qsub -N "$1" -j oe -o "$PWD/$1.out" -l "nodes=$nodes" "$1.sh"
}

submit_to_gridengine() {
  local place=(-q all.q@node1)
  (($2 == 1)) || place=()
  as-user qsub -terse -N "$1" -j y -o "$PWD/$1.out" -pe spread 2 "${place[@]}" "$1.sh"
}

submit_to_htcondor() {
  printf '%s\n' "executable = $1.sh" "batch_name = $1" 'request_cpus = 2' \
    'requirements = Machine == "node1"' queue | as-user condor_submit -terse | cut -d' ' -f1
}

setup_file() {
  enter_job_directory
  submit solo 1 <<<'exec cputally-workload solo.ledger halves 0.8 0.4'
  local burn="cputally-workload $PWD/pair.ledger plain 0.4 0.2"
  case $CLUSTER_SCHEDULER in
    slurm) submit pair 2 <<<"srun ${burn/plain/halves}" ;;
    pbs) submit pair 2 <<<"pbsdsh -- $burn; "'pbsdsh -- cputally jobs "$PBS_JOBID" --format json' ;;
    torque) submit pair 2 <<<"pbsdsh $burn; "'pbsdsh -u cputally jobs "$PBS_JOBID" --format json' ;;
  esac
  wait_until 120 is_ready solo.ledger
}

setup() {
  enter_job_directory
  id=$(<solo.id)
}

has_gone() { ! as-user cputally jobs "$(<"$1.id")" >/dev/null 2>&1; }

teardown_file() {
  enter_job_directory
  touch {solo,pair}.ledger.go
  wait_until 120 has_gone solo
  [[ ! -f pair.id ]] || wait_until 120 has_gone pair
}

# assert_adds_up LEDGER: the JSON lists on standard input do, give or take the shells and launchers
# that no ledger has.
assert_adds_up() {
  local user system
  read -r user system < <(jq -sr 'add | unique_by(.host) |
    "\(map(.user_seconds) | add) \(map(.system_seconds) | add)"')
  CPUTALLY_SLACK=${CPUTALLY_SLACK:-0.15} assert_matches_ledger "$1" "$user" "$system" 15
}

@test "jobs shows its owner a running job, and no other user" {
  run as-user cputally jobs "$id" --format json
  assert_equal "$(jq -r '.[] | "\(.scheduler) \(.job) \(.user) \(.cores) \(.quality)"' <<<"$output")" \
    "$CLUSTER_SCHEDULER $id $CLUSTER_USER 2 running"
  [[ $CLUSTER_SCHEDULER == slurm ]] || assert_equal "$(jq -r '.[].name' <<<"$output")" solo
  assert_adds_up solo.ledger <<<"$output"
  run as-user --other cputally jobs "$id"
  assert_equal "$status" 1
}

@test "top shows it idle on its two cores, and has a figure for non-job CPU" {
  run as-user cputally top -n 1
  grep -Eq "^$id +$CLUSTER_USER .* 2 +0\.0. +0\.0. .* idle$" <<<"$output"
  grep -Eq '^Non-job .* [0-9]+\.[0-9]+ cores' <<<"$output"
}

@test "metrics has its two counters, and one for non-job CPU" {
  run as-user cputally metrics
  grep -F "jobid=\"$id\",user=\"$CLUSTER_USER\",mode=" <<<"$output" | awk '{ print $2 }' |
    jq -s '[{user_seconds: .[0], system_seconds: .[1]}]' | assert_adds_up solo.ledger
  grep -q '^cputally_non_job_cpu_seconds_total [0-9]' <<<"$output"
}

@test "doctor passes the node, and has checked this scheduler" {
  run cputally doctor
  assert_equal "$status" 0
  grep -Eq "^ok +$CLUSTER_SCHEDULER " <<<"$output"
  assert_equal "$(grep -E '^warn +(jobs|leftovers)' <<<"$output")" ''
}

@test "the documented command shows each node's share of a two-node job" {
  [[ -f pair.id ]] || skip "none is documented for $CLUSTER_SCHEDULER"
  if [[ $CLUSTER_SCHEDULER == slurm ]]; then
    wait_until 120 is_ready pair.ledger 2
    as-user srun --jobid "$(<pair.id)" --overlap --nodes 2 --ntasks-per-node 1 \
      cputally jobs "$(<pair.id)" --format json >pair.out
  fi
  has_both() { [[ $(jq -sc 'add | map([.host, .quality]) | sort' pair.out) == "$1" ]]; }
  wait_until 60 has_both '[["node1","running"],["node2","running"]]' 2>/dev/null ||
    { cat pair.out && false; }
  assert_adds_up pair.ledger <pair.out
}

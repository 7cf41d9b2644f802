# machines: v1 | v2 hybrid
# The guest has one core, so nine busy processes get a ninth each, unless cgroups say otherwise.

load guest

setup() { enter_scratch; }

teardown() { rm -f /etc/cputally/cputally.yaml; }

used_by() { ledger_seconds "$1" | awk '{ print $1 + $2 }'; }

# share_of_the_wide_job LAUNCHER: the fraction of the core that an 8-process job gets beside a
# 1-process job, by their ledgers.
share_of_the_wide_job() {
  local job
  for job in 8 1; do
    # shellcheck disable=SC2016
    "$1" $job sh -c 'for _ in $(seq $0); do cputally-workload $0 spin 0 0 & done; wait' $job >&2 &
  done 3>&-
  renice -n -20 -p $BASHPID >/dev/null
  wait_until 20 is_ready 8 8 && wait_until 20 is_ready 1 || return
  cp 8 8.before && cp 1 1.before
  sleep 1.5
  xargs kill < <(cat 8.ready 1.ready)
  wait
  awk "BEGIN { wide = $(used_by 8) - $(used_by 8.before); narrow = $(used_by 1) - $(used_by 1.before)
               printf \"%.3f\", wide / (wide + narrow) }"
}

unmeasured() { "${@:2}"; }

measured() { cputally-shepherd "$1" root "${@:2}" >"$1.result"; }

# assert_share LAUNCHER FRACTION
assert_share() {
  local share
  share=$(share_of_the_wide_job "$1")
  note "the 8-process job got $share of the core"
  assert_that "$share > $2 - 0.04 && $share < $2 + 0.04"
}

@test "without cputally, an 8-process job beside a 1-process job gets 8/9 of a core" {
  assert_share unmeasured 8/9
}

@test "when both are measured, it still gets 8/9" {
  assert_share measured 8/9
  assert_measured 8.result 8
  assert_measured 1.result 1
}

@test "with \"hierarchy: v1\" under cpu,cpuacct it gets half, which is why that is not the default" {
  [[ $CPUTALLY_VM != v2 ]] || skip "has no v1"
  configure 'hierarchy: v1'
  assert_share measured 1/2
}

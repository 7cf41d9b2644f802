# shellcheck shell=bash
# cputally report on a throwaway cluster's own records. Needs cluster.bash.

# reported JOB FILTER [ARGUMENT...]: FILTER of that job's totals; by default from the scheduler.
reported() { cputally report --job "$1" --format json "${@:3}" </dev/null | jq -rc ".total | $2"; }

# assert_reported JOB LEDGER RUNS [ARGUMENT...]: so many runs of the cluster's user, with the
# ledger's time, and no line that cannot be read.
assert_reported() {
  local json user system
  json=$(cputally report --job "$1" --since yesterday --format json "${@:4}" </dev/null) || return
  assert_equal "$(jq -c '[.total.jobs, .rows[].user, .unreadable_lines]' <<<"$json")" \
    "[$3,\"$CLUSTER_USER\",0]" || return
  read -r user system < <(jq -r '.total | "\(.user_seconds) \(.system_seconds)"' <<<"$json")
  assert_matches_ledger "$2" "$user" "$system" 15
}

# ran JOB [ARGUMENT...]
ran() { cputally report --job "$1" --by job --format json "${@:2}" </dev/null | jq -r '.rows[].ran'; }

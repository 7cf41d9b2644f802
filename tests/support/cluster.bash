# shellcheck shell=bash
# What every scheduler's tests share. They run as root on node 1 of a throwaway cluster.

# shellcheck source=scripts/lib/common.sh
. "$CPUTALLY_SOURCE/scripts/lib/common.sh"
# shellcheck source=tests/support/ledger.bash
. "$CPUTALLY_SOURCE/tests/support/ledger.bash"
# shellcheck source=tests/support/faults.bash
. "$CPUTALLY_SOURCE/tests/support/faults.bash"

# Changes to a directory, one for each test file, that jobs can write on every node.
enter_job_directory() {
  local directory=/run/cluster/jobs/${BATS_TEST_FILENAME##*/}
  install -d -o "$CLUSTER_USER" -g "$CLUSTER_USER" "$directory"
  cd "$directory" || return
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
  [[ $1 == "$2" ]] && return
  printf 'expected: %s\n     got: %s\n' "$2" "$1" >&2
  return 1
}

journal_of_node() { echo "/run/cluster/node$1/var/log/cputally/journal.jsonl"; }

# journal_lines JOB [NODE]: that job's lines, from one node's journal or from all.
journal_lines() {
  local journal
  for journal in $(journal_of_node "${2:-*}"); do
    [[ ! -f $journal ]] || jq -c --arg job "$1" 'select(.job == $job)' "$journal" || return
  done
}

# has_journal_lines JOB COUNT
has_journal_lines() { (($(journal_lines "$1" | wc -l) >= $2)); }

# assert_journal_matches_ledger JOB LEDGER LINES [PERCENT]: so many lines, all final, that add up.
assert_journal_matches_ledger() {
  local user system
  wait_until 30 has_journal_lines "$1" "$3" || return
  assert_equal "$(journal_lines "$1" | jq -sc '[length, (map(.quality) | unique)]')" \
    "[$3,[\"final\"]]" || return
  read -r user system < <(journal_lines "$1" |
    jq -sr '"\(map(.user_seconds) | add) \(map(.system_seconds) | add)"')
  assert_matches_ledger "$2" "$user" "$system" "${4:-5}"
}

# cgroups_of_ours N: every directory at or below one named cputally, on node N.
cgroups_of_ours() {
  nsenter --target 1 --mount find /run/cluster/cgroups /sys/fs/cgroup -type d \
    \( -path "*/node$1/*" -o -path '/sys/*' \) \( -name cputally -o -path '*/cputally/*' \)
}

# mark_log N, and later log_since_mark N: what node N's daemon has logged in between.
mark_log() { stat -c %s "$(node-log "$1")" >"/run/cluster/node$1/log-mark"; }
log_since_mark() { tail -c "+$(($(<"/run/cluster/node$1/log-mark") + 1))" "$(node-log "$1")"; }

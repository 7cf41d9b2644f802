#!/bin/bash
# cputally report beside qacct and mawk, on made-up records in the page cache.
# REPORT_SCALE=10 makes every input ten times as large; that takes 3 GB in $TMPDIR, and minutes.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source=scripts/lib/common.sh
. "$here/../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/packages.sh
. "$CPUTALLY_SOURCE/scripts/lib/packages.sh"

cputally=$CPUTALLY_BUILD/bin/cputally
scale=${REPORT_SCALE:-1}
for tool in "$cputally" mawk jq /usr/bin/time; do
  command -v "$tool" >/dev/null || cannot_run "needs $tool"
done
work=$(mktemp -d -p "${TMPDIR:-/var/tmp}")
trap 'rm -rf "$work"' EXIT
export TZ=UTC

generate() { mawk -v format="$1" -v jobs="$2" -f "$here/report/generate.awk"; }

# best_ms RUNS COMMAND...: the least user + system time. Every program here has one thread.
best_ms() {
  local TIMEFORMAT='%3U %3S' run
  for ((run = 0; run < $1; run++)); do
    { time "${@:2}" >"$work/output" 2>"$work/errors"; } 2>&1 || die "${*:2}: $(<"$work/errors")"
  done | awk '{ ms = ($1 + $2) * 1000; if (NR == 1 || ms < best) best = ms } END { print best }'
}

# compare WHAT OURS_MS BESIDE THEIRS_MS TARGET
compare() {
  printf 'report: %s\t%s ms\t%s\t%s ms\t%s\t%s\n' "${@:1:4}" \
    "$(awk "BEGIN { printf \"%.1fx faster\", $4 / $2 }")" "$5"
}

# The script's sums, which are still in $work/output, must be ours: same work, same answer.
check_against_script() {
  local theirs ours
  theirs=$(awk '{ jobs += $2; cpu += $3 } END { printf "%d %.6e", jobs, cpu }' "$work/output")
  ours=$("$cputally" report "$work/records" --format json | jq -r '.total | "\(.jobs) \(.total_seconds)"' |
    awk '{ printf "%d %.6e", $1, $2 }')
  [[ $ours == "$theirs" ]] || die "we count $ours, and mawk $theirs"
}

run_qacct() {
  local tree
  tree=$(unpack_packages "$(host_suite)" gridengine-client) || return
  mkdir -p "$work/cell/default/common"
  cp "$tree/usr/share/gridengine/default-bootstrap" "$work/cell/default/common/bootstrap"
  echo localhost >"$work/cell/default/common/act_qmaster"
  # With -f it reads that file alone, and asks no qmaster.
  SGE_ROOT=$work/cell SGE_QMASTER_PORT=1 LD_LIBRARY_PATH=$tree/usr/lib/$(uname -m)-linux-gnu \
    best_ms 3 "$tree/usr/lib/gridengine/qacct" -f "$work/records" -o
}

for input in gridengine:1000000 pbs:250000 slurm:500000 htcondor:100000 journal:200000; do
  format=${input%:*} jobs=$((${input#*:} * scale))
  generate "$format" "$jobs" >"$work/records"
  what="$jobs jobs, $format, $(($(stat -c %s "$work/records") / 1000000)) MB"
  ours=$(best_ms 3 "$cputally" report "$work/records" --by user)
  if [[ $format == journal ]]; then
    # shellcheck disable=SC2016 # for jq
    compare "$what" "$ours" 'jq, which joins nothing' "$(best_ms 1 jq -n \
      'reduce inputs as $line ({}; .[$line.user] += $line.total_seconds)' "$work/records")" 2x
    continue
  fi
  theirs=$(best_ms 3 mawk -f "$here/report/$format.awk" "$work/records")
  check_against_script
  if [[ $format != gridengine ]]; then
    compare "$what" "$ours" 'a mawk script' "$theirs" 3x
    continue
  fi
  compare "$what" "$ours" 'a mawk one-liner' "$theirs" 5x
  if theirs=$(run_qacct); then compare "$what" "$ours" 'qacct -o' "$theirs" 15x; fi
  # Ten times that file, through a pipe.
  for _ in {1..10}; do cat "$work/records"; done |
    /usr/bin/time -f %M -o "$work/memory" "$cputally" report - --by user,month --findings >/dev/null
  printf 'report: memory, %s jobs by user and month\t%s MB\t-\t-\t-\tunder 50 MB\n' \
    $((jobs * 10)) $(($(<"$work/memory") / 1000))
done

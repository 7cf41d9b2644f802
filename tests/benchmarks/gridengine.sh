#!/bin/bash
# The CPU that starting and ending a Grid Engine job takes, with and without cputally.
set -euo pipefail
self=$(realpath "$0")
# shellcheck source=scripts/lib/common.sh
. "${self%/*}/../../scripts/lib/common.sh"

if [[ ${1:-} != --inside ]]; then
  ((EUID == 0)) || cannot_run "needs root to start a throwaway Grid Engine cluster"
  exec env -C "${self%/*}" "$CPUTALLY_SOURCE/scripts/cluster" gridengine --stock --root -- \
    "$self" --inside
fi

jobs=96
is_idle() { [[ -z $(qstat -u '*') ]]; }

# Of all that sge_execd has waited for, which leaves out its own polling.
children_ticks() { awk '{ print $16 + $17 }' "/proc/$(node-daemon pid 1)/stat"; }

milliseconds_a_job() {
  local before
  before=$(children_ticks)
  as-user qsub -t "1-$jobs" -b y -shell n -o /dev/null -j y /bin/true >/dev/null
  wait_until 300 is_idle
  awk "BEGIN { print ($(children_ticks) - $before) * 1000 / $(getconf CLK_TCK) / $jobs }"
}

row() {
  awk -v a="$ours" -v beside="$1" -v b="$2" -v target="$3" 'BEGIN {
    printf "a Grid Engine job\t%.1f ms\t%s\t%.1f ms\t%+.1f ms\t%s\n", a, beside, b, a - b, target }'
}

packaged=$(milliseconds_a_job)
# We skip the shell script that Debian puts before the shepherd, which other builds do not have.
ln -sf /usr/lib/gridengine/sge_shepherd /usr/sbin/sge_shepherd
bare=$(milliseconds_a_job)
cluster-call cluster_enable >/dev/null
ours=$(milliseconds_a_job)
(($(grep -c '"recorded":true' /var/log/cputally/journal.jsonl) == jobs)) || die "jobs went unmeasured"

row 'the shepherd alone' "$bare" 'under +20 ms'
row "Debian's wrapper and the shepherd" "$packaged" 'under +20 ms'

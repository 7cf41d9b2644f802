#!/bin/bash
# The CPU that an HTCondor job's start and end take on its node, with and without cputally.
set -euo pipefail
self=$(realpath "$0")
# shellcheck source=scripts/lib/common.sh
. "${self%/*}/../../scripts/lib/common.sh"

if [[ ${1:-} != --inside ]]; then
  ((EUID == 0)) || cannot_run "needs root to start a throwaway HTCondor pool"
  exec env -C "${self%/*}" CLUSTER_HTCONDOR_NO_CGROUPS=node2 "$CPUTALLY_SOURCE/scripts/cluster" \
    htcondor --stock --root --nodes 2 --cgroups v2 -- "$self" --inside
fi

jobs=64
cd "/run/cluster/home/$CLUSTER_USER"
is_idle() { [[ -z $(condor_q -all -af ProcId) ]]; }

# Of all that the startd has waited for: each starter, with its job and all of ours.
children_ticks() {
  awk '{ print $16 + $17 }' "/proc/$(pgrep -x condor_startd -P "$(node-daemon pid "$1")")/stat"
}

milliseconds_a_job() {
  local before
  before=$(children_ticks "$1")
  as-user condor_submit executable=/bin/true transfer_executable=false request_cpus=8 \
    "requirements=Machine == \"node$1\"" - <<<"queue $jobs" >/dev/null
  wait_until 300 is_idle
  awk "BEGIN { print ($(children_ticks "$1") - $before) * 1000 / $(getconf CLK_TCK) / $jobs }"
}

stock=("$(milliseconds_a_job 1)" "$(milliseconds_a_job 2)")
cluster-call cluster_enable >/dev/null
ours=("$(milliseconds_a_job 1)" "$(milliseconds_a_job 2)")
(($(condor_history -af CpuTallyQuality | grep -c final) == 2 * jobs)) || die "jobs went unmeasured"

where=("HTCondor's cgroup" "a cgroup of ours")
for i in 0 1; do
  awk -v where="${where[i]}" -v a="${ours[i]}" -v b="${stock[i]}" 'BEGIN {
    printf "an HTCondor job in %s\t%.1f ms\twithout cputally\t%.1f ms\t%+.1f ms\tunder +20 ms\n",
      where, a, b, a - b }'
done

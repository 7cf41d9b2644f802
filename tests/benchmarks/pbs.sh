#!/bin/bash
# The node's CPU for a PBS job and for a periodic event, beside an empty hook and the stock cgroups hook.
set -euo pipefail
self=$(realpath "$0")
# shellcheck source=scripts/lib/common.sh
. "${self%/*}/../../scripts/lib/common.sh"
# shellcheck source=tests/benchmarks/support/turns.bash
. "${self%/*}/support/turns.bash"

if [[ ${1:-} != --inside ]]; then
  ((EUID == 0)) || cannot_run "needs root to start a throwaway PBS cluster"
  exec env -C "${self%/*}" "$CPUTALLY_SOURCE/scripts/cluster" pbs --root -- \
    "$self" --inside
fi

# shellcheck source=tests/scheduler/pbs/stock_hook.bash
. "$CPUTALLY_SOURCE/tests/scheduler/pbs/stock_hook.bash"
mom_priv=/var/spool/pbs/mom_priv
hooks=$mom_priv/hooks
mkdir /run/cluster/benchmark
cd /run/cluster/benchmark
cp $hooks/cputally.PY ours.py
echo 'import pbs' >empty.py

# row WHAT OURS BESIDE THEIRS VERDICT TARGET, with VERDICT as arguments of awk's printf
row() {
  awk -v what="$1" -v a="$2" -v beside="$3" -v b="$4" -v target="$6" \
    "BEGIN { printf \"%s\t%.2f ms\t%s\t%.2f ms\t%s\t%s\n\", what, a, beside, b, sprintf($5), target }"
}

submit_array() { as-user qsub -J "1-$1" -o /dev/null -j oe -- "${@:2}" >/dev/null; }
server_is_idle() { [[ -z $(qselect) ]]; }
is_running() { (($(find $mom_priv/jobs -path '*.TK/*' | wc -l) == $1)); }

# MoM reads a hook's script afresh at each event, so rounds can alternate without a wait.
use_script() { for hook in "$hooks"/cputally*.PY; do cp "$1" "$hook"; done; }

# cost_of_job COUNT: milliseconds of MoM and all that it starts, for each of COUNT empty jobs.
cost_of_job() {
  local before
  before=$(node_microseconds)
  submit_array "$1" /bin/true
  wait_until 300 server_is_idle
  awk "BEGIN { print ($(node_microseconds) - $before) / 1000 / $1 }"
}

# cost_of_event FILE SCRIPT: milliseconds for pbs_python to handle that event.
cost_of_event() {
  PBS_HOOK_CONFIG_FILE=$hooks/cputally.CF hyperfine --shell=none --runs 1 --style none \
    --export-json times.json "pbs_python --hook -i $1 -o reply -L . -e 0 -r $hooks/resourcedef $2"
  jq '.results[0] | (.user + .system) * 1000' times.json
}

# periodic_event COUNT: a periodic event's file for that many of the running jobs, made from the
# files of their launches, which MoM leaves behind.
periodic_event() {
  local event=$hooks/tmp/periodic.in launches
  mapfile -t launches < <(grep -l 'progname=/bin/sleep' "$hooks"/tmp/*launch*.in | sed -n "1,$1p")
  awk -F= '$1 == "pbs.event().job.id" { id = $2; next }
           sub(/^pbs.event\(\).job\./, "pbs.event().job_list[\"" id "\"].") {
             gsub(/"""/, ""); print
             if (/\.Job_Owner=/) print "pbs.event().job_list[\"" id "\"].resources_used[cput]=00:00:00" }' \
    "${launches[@]}" >"$event"
  printf 'pbs.%s\n' 'get_local_nodename()=node1' 'event().'{type=exechost_periodic,hook_name=cputally} \
    'event().'{hook_type=site,requestor=pbs_mom,alarm=60} >>"$event"
  echo "$event"
}

for _ in {1..25}; do
  for script in empty ours; do
    use_script $script.py
    cost_of_job 8 >>$script.job
  done
done
row 'a PBS job' "$(median ours.job)" 'an empty hook on the same events' "$(median empty.job)" \
  "\"%+.1f%%\", $(median_difference ours.job empty.job) / b * 100" 'within 10%'

enable_stock_hook ''
cputally setup pbs >/dev/null
cluster-call wait_until 120 pbs_hooks_arrived
both=$(cost_of_job 8)
cputally setup pbs --remove >/dev/null
cluster-call wait_until 120 pbs_hooks_arrived
stock=$(cost_of_job 8)
row 'a PBS job' "$(median ours.job)" 'the stock cgroups hook, cpuacct only' "$stock" \
  '"%.1fx less", b / a' '5x less'
row 'a PBS job, beside the stock hook' "$both" 'the stock hook alone' "$stock" \
  '"%+.0f ms", a - b' 'one more event'

# Last, so that these jobs end with the cluster, and not in 256 epilogues at once.
qmgr -c 'set hook pbs_cgroups enabled=false'
qmgr -c 'set node node1 resources_available.ncpus=300' # the stock hook has set the true count
cputally setup pbs >/dev/null
cluster-call wait_until 120 pbs_hooks_arrived
submit_array 256 /bin/sleep 900
wait_until 150 is_running 256
for count in 50 256; do
  event=$(periodic_event $count)
  for _ in {1..31}; do
    for script in empty ours; do cost_of_event "$event" $script.py >>$script.$count; done
  done
  (($(grep -c cput_user reply) == count)) || die "the periodic event did not sample $count jobs"
  row "a PBS periodic event with $count jobs" "$(median ours.$count)" 'an empty hook' \
    "$(median empty.$count)" \
    "\"%+.2f ms a job\", $(median_difference ours.$count empty.$count) / $count" 'under 0.2 ms a job'
done

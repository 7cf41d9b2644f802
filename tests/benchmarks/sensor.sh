#!/bin/bash
# Each sensor's CPU and memory over real cgroups, at its own pace, with 256 jobs and ten times that.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$(realpath "$0")")/../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/cluster/cgroups.sh
. "$CPUTALLY_SOURCE/scripts/lib/cluster/cgroups.sh"

((EUID == 0)) || cannot_run "needs root to make cgroups"
mount=$(findmnt -nf -t cgroup2 -o TARGET) || cannot_run "needs cgroup2"
top=$(cgroup_of '' "$mount")/sensor-benchmark.$$
scratch=$(mktemp -d)
declare -A pids
clean_up() {
  kill "${pids[@]}" 2>/dev/null || true
  remove_cgroup_tree "$top"
  rm -rf "$scratch"
}
trap clean_up EXIT

# A host with sixty services, and jobs in four queues.
for jobs in 256 2560; do
  {
    seq -f "$top/$jobs/system.slice/%g.service" 60
    for queue in 1 2 3 4; do
      seq -f "$top/$jobs/system.slice/1.service/cputally/queue-$queue/gridengine-$queue%04g/run-" \
        $((jobs / 4))
    done
  } | xargs mkdir -p
done

mkfifo "$scratch/requests"
exec 8<>"$scratch/requests"
# start NAME SENSOR JOBS [OPTION...]
start() {
  "$CPUTALLY_BUILD/bin/cputally" sensor "$2" --cgroup-root "$top/$3" "${@:4}" <&8 >"$scratch/$1" &
  pids[$1]=$!
}
cpu_nanoseconds() { cut -d' ' -f1 "/proc/${pids[$1]}/schedstat"; }
kilobytes() { awk -v key="$2:" '$1 == key { print $2 }' "/proc/${pids[$1]}/status"; }

# Grid Engine asks once in this time.
seconds=40
cases=(gridengine-256 gridengine-2560)
[[ $("$CPUTALLY_BUILD/bin/cputally" sensor --help) != *htcondor* ]] || cases+=(htcondor-{256,2560})
declare -A before
for name in "${cases[@]}"; do
  if [[ $name == gridengine-* ]]; then
    mkfifo "$scratch/$name.in"
    exec 8<>"$scratch/$name.in"
  fi
  start "$name" "${name%-*}" "${name#*-}"
done
exec 8<>"$scratch/requests"
start hurried gridengine 256 --interval 0.1
sleep 3
early=$(kilobytes hurried RssAnon)
for name in "${cases[@]}"; do
  before[$name]=$(cpu_nanoseconds "$name")
  [[ ! -p $scratch/$name.in ]] || echo >"$scratch/$name.in"
done
sleep $seconds

# row WHAT OURS UNIT LIMIT
row() {
  awk -v what="$1" -v unit="$3" -v limit="$4" "BEGIN { ours = $2
    printf \"%s\t%.3g %s\tthe limit\t%g %s\t%.2fx\tunder 1x\n\", what, ours, unit, limit, unit, ours / limit }"
}

for name in "${cases[@]}"; do
  grep -qi 'non_\?job' "$scratch/$name" || die "the sensor $name reported nothing"
  what="${name%-*} sensor, ${name#*-} jobs"
  row "$what: CPU" "($(cpu_nanoseconds "$name") - ${before[$name]}) / 1e7 / $seconds" '% of a core' \
    "$(awk "BEGIN { print 0.05 * ${name#*-} / 256 }")"
  row "$what: peak memory" "$(kilobytes "$name" VmHWM) / 1000" MB 10
done
late=$(kilobytes hurried RssAnon)
printf "a sensor's heap after 400 more readings\t%d kB\tat first\t%d kB\t%+d kB\tno growth\n" \
  "$late" "$early" $((late - early))

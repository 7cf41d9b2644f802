#!/bin/bash
# One sample through the C ABI, and one job's whole life. Needs root and a hybrid host.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$(realpath "$0")")/../../scripts/lib/common.sh"

((EUID == 0)) || cannot_run "needs root, to make cgroups"
[[ -d /sys/fs/cgroup/unified && ! -L /sys/fs/cgroup/cpuacct ]] ||
  cannot_run "needs cgroup2 at /sys/fs/cgroup/unified, and cpuacct mounted alone"

scratch=(/sys/fs/cgroup/{unified,cpuacct}/"scratch-$$")
mkdir "${scratch[@]}"
trap 'find "${scratch[@]}" -depth -type d -delete' EXIT

(
  for group in "${scratch[@]}"; do echo 0 >"$group/cgroup.procs"; done
  exec unshare --mount sh -c 'mount -t tmpfs run /run && exec "$@"' - \
    "${CPUTALLY_BUILD:?}/bin/sample_benchmark" --benchmark_format=json --benchmark_min_time=0.1 \
    --benchmark_repetitions=9 --benchmark_enable_random_interleaving
) | jq -r '
  def digits: . * 100 | round / 100;
  (.benchmarks | map(select(.aggregate_name == "median") |
    {key: (.run_name | sub("/iter.*"; "")), value: {cpu: (.cpu_time / 1e3), wall: (.real_time / 1e3)}}) |
    from_entries) as $us |
  def shown($name): "\($us[$name].cpu | digits) µs";
  def ms($name): $us["whole_life/2/" + $name].wall / 1e3;
  ((1, 2) | ["one sample, v\(.)", shown("abi/\(.)"), "bare pread", shown("bare_pread/\(.)"),
    "\($us["abi/\(.)"].cpu / $us["bare_pread/\(.)"].cpu | digits)x", "within 1.5x"]),
  ["one sample, v1", shown("abi/1"), "libcgroup, the same files", shown("libcgroup_stats/1"),
    "\($us["libcgroup_stats/1"].cpu / $us["abi/1"].cpu | digits)x faster", "8x faster"],
  (["another process", "50/0"], ["the caller itself", "50/1"] |
    ["open to close after a quiet spell, attaching \(.[0]), wall", "\(ms(.[1]) | digits) ms",
      "just after another attach", "\(ms("0/0") | digits) ms",
      "\(ms(.[1]) - ms("0/0") | digits) ms more", "-"])
  | @tsv'

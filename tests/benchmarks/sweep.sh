#!/bin/bash
# Warm sweeps beside a walk of /proc, and cold sweeps beside reading the same files once.
set -euo pipefail
# shellcheck source=tests/benchmarks/sweep/crowd.bash
. "$(dirname "$(realpath "$0")")/sweep/crowd.bash"

# warm_us PATTERN: the median CPU time of each benchmark that matches, in order.
warm_us() {
  inside "$CPUTALLY_BUILD/bin/sweep_benchmark" --benchmark_filter="$1" --benchmark_format=json \
    --benchmark_min_time=0.1 --benchmark_repetitions=9 --benchmark_enable_random_interleaving |
    jq -r '.benchmarks | map(select(.aggregate_name == "median")) | sort_by(.family_index) |
      map(.cpu_time / 1e3 | round) | @tsv'
}

# Sets ours and floor.
cold_ms() {
  inside sh -c 'find /sys/fs/cgroup /run/cputally -path "*/slurm-*" -name "*.json" -print -o \
    -type d -name "slurm-*" -printf "%p/cpu.stat\n" -prune >files 2>/dev/null || true'
  read -r ours floor < <(cpu_ms "$1" 'cputally jobs --format json' "$CPUTALLY_BUILD/bin/sweep_floor files")
}

# cold_row JOBS RUNS
cold_row() {
  cold_ms "$2"
  ours=$(rounded "$ours - $our_start") floor=$(rounded "$floor - $bare_start")
  row "cold sweep of $1 jobs, less start-up" "$ours ms" "reading their counters and state once" \
    "$floor ms" "$(rounded "$ours / $floor")x" "within 2x"
}

crowd plugin 0 0
cold_ms 15
our_start=$ours bare_start=$floor

crowd plugin 1 1
cold_ms 15
row "cold sweep of 1 job, start-up included" "$ours ms" "a C program that reads the same files" \
  "$floor ms" "$(rounded "$ours - $floor") ms more" "under 2 ms more"

crowd plugin 256 20
cold_row 256 5
read -r warm preads walk < <(warm_us .)
row "warm sweep of 256 jobs of 20 processes" "$warm µs" "walking /proc" "$walk µs" \
  "$(rounded "$walk / $warm")x faster" "100x faster"
row "the same" "$warm µs" "bare pread of each counter" "$preads µs" "$(rounded "$warm / $preads")x" -

crowd plugin 8 1
few=$(warm_us warm)
crowd plugin 8 1000
many=$(warm_us warm)
row "warm sweep of 8 jobs of 1,000 processes" "$many µs" "of 1 process" "$few µs" \
  "$(rounded "$many / $few")x" "the same"

crowd plugin 10000 1
cold_row 10,000 2

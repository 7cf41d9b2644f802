#!/bin/bash
# The CPU time of jobs, metrics and top as users call them, with our plugin's state and without.
set -euo pipefail
# shellcheck source=tests/benchmarks/sweep/crowd.bash
. "$(dirname "$(realpath "$0")")/sweep/crowd.bash"

# command_rows WHAT RUNS TARGET
command_rows() {
  local beside ours command
  for command in jobs 'metrics --output cputally.prom'; do
    read -r ours beside < <(cpu_ms "$2" "cputally $command" 'ps -eo pid,cgroup,time')
    row "${command%% *}, $1" "$ours ms" "ps, with each process's cgroup" "$beside ms" \
      "$(rounded "$beside / $ours")x faster" "$3"
  done
}

# share_and_size COMMAND...: in a terminal, its percentage of a core and its peak MB, once settled.
share_and_size() {
  # shellcheck disable=SC2016 # for the inner shell
  inside bash -ec '
    terminal() { LC_ALL=C.UTF-8 tmux -u -S tmux.$$ -f /dev/null "$@"; }
    terminal new-session -d -x 120 -y 40 "$@"
    pid=$(terminal display -p "#{pane_pid}")
    sleep 3.5
    read -r before _ <"/proc/$pid/schedstat"
    sleep 12
    read -r after _ <"/proc/$pid/schedstat"
    awk -v used=$((after - before)) "/^VmHWM/ { printf \"%.2f %.1f\n\", used / 12e7, \$2 / 1000 }" \
      "/proc/$pid/status"
    terminal kill-server' - "$@"
}

# top_row WHAT
top_row() {
  local share size their_share their_size
  exec {theirs}< <(share_and_size top -d 2)
  read -r share size < <(share_and_size cputally top)
  read -r their_share their_size <&"$theirs"
  row "top, $1" "$share% of a core, $size MB" "procps top" "$their_share%, $their_size MB" \
    "$(rounded "$their_share / $share")x less CPU" "under 0.5% and 15 MB"
}

crowd plugin 256 4
command_rows "256 jobs" 3 "under 10 ms"
top_row "256 jobs"
crowd stock 256 4
command_rows "256 Slurm jobs, no plugin" 3 "under 10 ms"
crowd plugin 2560 1
top_row "2,560 jobs"
crowd plugin 10000 1
command_rows "10,000 jobs" 1 "linear: under 390 ms"

#!/bin/bash
# What the module costs a Slurm step. One cluster runs with and without it by turns.
set -euo pipefail
self=$(realpath "$0")
# shellcheck source=scripts/lib/common.sh
. "${self%/*}/../../scripts/lib/common.sh"
# shellcheck source=tests/benchmarks/support/turns.bash
. "${self%/*}/support/turns.bash"

if [[ -z ${CLUSTER_SCHEDULER:-} ]]; then
  ((EUID == 0)) || cannot_run "needs root"
  findmnt -t cgroup2 >/dev/null || cannot_run "needs cgroup2"
  CLUSTER_SLURM_CPUS=128 exec env -C "${self%/*}" ../../scripts/cluster slurm --root --stock -- "$self"
fi

cd "/run/cluster/home/$CLUSTER_USER"
line=$(cputally setup slurm --print)
install -D -m 644 /usr/share/cputally/cputally.yaml /etc/cputally/cputally.yaml # as the packages do

switch_to() { if [[ $1 == ours ]]; then echo "$line"; fi >/etc/slurm/plugstack.conf; }
microseconds() { echo "${EPOCHREALTIME/./}"; }
is_queue_empty() { [[ -z $(squeue --noheader) ]]; }
has_no_steps() { [[ -z $(find /var/spool/slurmd -type s) ]]; }

# by_turns ROUNDS NAME COMMAND...: adds to SIDE.NAME.wall and SIDE.NAME.cpu.
by_turns() {
  local round side cpu start sides=(stock ours)
  for ((round = 0; round < $1; round++)); do
    for side in "${sides[round % 2]}" "${sides[1 - round % 2]}"; do
      switch_to "$side"
      sleep 0.03 # long enough for the kernel to make the next move between cgroups wait
      cpu=$(node_microseconds) start=$(microseconds)
      "${@:3}"
      echo $(($(microseconds) - start)) >>"$side.$2.wall"
      wait_until 30 has_no_steps
      echo $(($(node_microseconds) - cpu)) >>"$side.$2.cpu"
    done
  done
}

short_jobs() {
  as-user sbatch --quiet --array 1-500 --output /dev/null --wrap true
  wait_until 300 is_queue_empty
}

# row WHAT MEASURE DIVISOR UNIT TARGET
row() {
  awk -v what="$1" -v ours="$(median "ours.$2")" -v stock="$(median "stock.$2")" -v divisor="$3" \
    -v more="$(median_difference "ours.$2" "stock.$2")" -v spread="$(spread "stock.$2")" \
    -v unit="$4" -v target="$5" 'BEGIN {
      printf "%s\t%.2f %s\tno plugin\t%.2f ± %.2f %s\t%+.2f %s\t%s\n", what, ours / divisor, unit,
             stock / divisor, spread / divisor, unit, more / divisor, unit, target }'
}

by_turns 200 one as-user srun --quiet true
by_turns 20 many as-user srun --quiet --ntasks 64 true
by_turns 7 array short_jobs
(($(grep -c '"recorded":true' /var/log/cputally/journal.jsonl) == 200 + 20 + 7 * 500)) ||
  die "some steps were not measured"

for side in stock ours; do
  switch_to $side
  for _ in 1 2 3 4 5; do
    # shellcheck disable=SC2016
    as-user srun --quiet sh -c 'sed -n "s/^VmRSS:\s*\([0-9]*\).*/\1/p" /proc/$PPID/status' >>$side.memory
  done
  LD_DEBUG=files as-user srun --quiet --export NONE /bin/true 2>&1 | grep -c 'calling init' >$side.objects
done

row 'a Slurm step, CPU on the node' one.cpu 1000 ms 'under +3 ms'
row 'a Slurm step, memory of slurmstepd' memory 1024 MB 'under +3 MB'
row 'srun true, wall' one.wall 1000 ms 'no measurable change'
row 'srun true with 64 tasks, wall' many.wall 1000 ms -
row '500 empty Slurm jobs, wall' array.wall 1000000 s 'no measurable change'
printf 'shared objects in srun\t%d\tno plugin\t%d\t%+d\t+1, the shim\n' "$(<ours.objects)" \
  "$(<stock.objects)" $(($(<ours.objects) - $(<stock.objects)))

for command in 'setup slurm' doctor; do
  hyperfine --shell=none --runs 5 --style none --export-json times.json "cputally $command" 2>/dev/null
  jq -r --arg what "$command" '.results[0] |
    "cputally \($what), wall\t\(.median * 1e4 | round / 10) ms\t-\t-\t-\t-"' times.json
done

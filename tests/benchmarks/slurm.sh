#!/bin/bash
# What the module costs a Slurm step. One cluster runs with and without it by turns, so that both
# sides meet the same load.
set -euo pipefail
self=$(realpath "$0")
# shellcheck source=scripts/lib/common.sh
. "${self%/*}/../../scripts/lib/common.sh"

if [[ -z ${CLUSTER_SCHEDULER:-} ]]; then
  ((EUID == 0)) || cannot_run "needs root"
  CLUSTER_SLURM_CPUS=128 exec env -C "${self%/*}" ../../scripts/cluster slurm --root --stock -- "$self"
fi

rounds=100
cd "/run/cluster/home/$CLUSTER_USER"
line=$(cputally setup slurm --print)

switch_to() { if [[ $1 == ours ]]; then echo "$line"; fi >/etc/slurm/plugstack.conf; }
microseconds() { echo "${EPOCHREALTIME/./}"; }
median() { sort -n "$1" | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'; }
is_queue_empty() { [[ -z $(squeue --noheader) ]]; }
has_no_steps() { [[ -z $(find /var/spool/slurmd -type s) ]]; }

# slurmd, every slurmstepd and their tasks.
daemons_microseconds() {
  local file
  for file in /sys/fs/cgroup{,/unified}/daemon/cpu.stat; do
    [[ ! -f $file ]] || exec awk '/^usage_usec/ { print $2 }' "$file"
  done
  awk '{ printf "%d\n", $1 / 1000 }' /sys/fs/cgroup/cpuacct/daemon/cpuacct.usage
}

# row WHAT MEASURE DIVISOR UNIT TARGET
row() {
  awk -v what="$1" -v ours="$(median "ours.$2")" -v stock="$(median "stock.$2")" -v divisor="$3" \
    -v unit="$4" -v target="$5" 'BEGIN { ours /= divisor; stock /= divisor
      printf "%s\t%.2f %s\tno plugin\t%.2f %s\t%+.2f %s\t%s\n", what, ours, unit, stock, unit,
             ours - stock, unit, target }'
}

for ((round = 0; round < rounds; round++)); do
  for side in stock ours; do
    switch_to $side
    cpu=$(daemons_microseconds) start=$(microseconds)
    as-user srun --quiet true
    echo $(($(microseconds) - start)) >>$side.wall
    wait_until 30 has_no_steps
    echo $(($(daemons_microseconds) - cpu)) >>$side.cpu
  done
done

for side in stock ours; do
  switch_to $side
  for ((round = 0; round < 5; round++)); do
    # shellcheck disable=SC2016
    as-user srun --quiet sh -c 'sed -n "s/^VmRSS:\s*\([0-9]*\).*/\1/p" /proc/$PPID/status' >>$side.memory
  done
  LD_DEBUG=files as-user srun --quiet --export NONE /bin/true 2>&1 | grep -c 'calling init' >$side.objects
  start=$(microseconds)
  as-user sbatch --quiet --array 1-500 --output /dev/null --wrap true
  wait_until 300 is_queue_empty
  echo $(($(microseconds) - start)) >$side.jobs
done

row 'Slurm step, CPU on the node' cpu 1000 ms 'under +3 ms'
row 'Slurm step, memory of slurmstepd' memory 1024 MB 'under +3 MB'
row 'srun true' wall 1000 ms 'no change'
row '500 short Slurm jobs' jobs 1000000 s 'no change'
row 'shared objects in srun' objects 1 objects '+1, the shim'

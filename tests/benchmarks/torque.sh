#!/bin/bash
# The CPU that pbs_mom and all it starts spend on a job and on a TM task, with cputally and without.
set -euo pipefail
self=$(realpath "$0")
# shellcheck source=scripts/lib/common.sh
. "${self%/*}/../../scripts/lib/common.sh"
# shellcheck source=tests/benchmarks/support/turns.bash
. "${self%/*}/support/turns.bash"

if [[ ${1:-} != --inside ]]; then
  ((EUID == 0)) || cannot_run "needs root to start a throwaway Torque cluster"
  exec env -C "${self%/*}" "$CPUTALLY_SOURCE/scripts/cluster" torque --root --stock -- \
    "$self" --inside
fi

mkdir /run/cluster/benchmark
cd /run/cluster/benchmark

is_idle() { [[ -z $(qselect -s QRE) && -z $(ls /var/spool/torque/mom_priv/jobs) ]]; }

# cost JOBS SCRIPT PIECES: milliseconds for each of the PIECES that those jobs come to.
cost() {
  local before
  before=$(node_microseconds)
  as-user qsub -t "1-$1" -S /bin/sh -d / -o /dev/null -e /dev/null <<<"$2" >/dev/null
  wait_until 300 is_idle
  awk "BEGIN { print ($(node_microseconds) - $before) / 1000 / $3 }"
}

scripts=(/var/spool/torque/mom_priv/{prologue,epilogue})
for _ in 1 2 3; do
  for side in stock empty ours; do
    case $side in
      stock) cputally setup torque --remove ;;
      empty) for script in "${scripts[@]}"; do install -m 500 /dev/stdin "$script" <<<'#!/bin/sh'; done ;;
      ours) rm "${scripts[@]}" && cputally setup torque ;;
    esac >/dev/null
    cluster-call torque_restart_mom 1
    cost 16 true 16 >>$side.job
    # shellcheck disable=SC2016
    cost 1 'for i in $(seq 40); do pbsdsh true; done' 40 >>$side.task
  done
done
(($(grep -c '"final"' /var/log/cputally/journal.jsonl) == 3 * 17)) || die "some jobs were not measured"

# row WHAT KIND SIDE BESIDE TARGET
row() {
  awk -v what="$1" -v a="$(median "ours.$2")" -v b="$(median "$3.$2")" -v beside="$4" -v target="$5" \
    'BEGIN { printf "%s\t%.1f ms\t%s\t%.1f ms\t%+.1f ms\t%s\n", what, a, beside, b, a - b, target }'
}
row 'a Torque job' job stock 'without cputally' 'under +20 ms'
row 'a Torque job' job empty 'an empty prologue and epilogue' -
row 'a Torque TM task' task stock 'without cputally' -

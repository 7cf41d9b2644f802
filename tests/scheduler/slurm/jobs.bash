# shellcheck shell=bash
# Jobs by name, for root on a throwaway Slurm. Job NAME has NAME.id, NAME.out and NAME.ledger in the
# current directory, and its script has `burn KIND USER SYSTEM`, also for srun.

# submit NAME SCRIPT [SBATCH_OPTION...]
submit() {
  printf '#!/bin/sh\nexec cputally-workload %s "$@"\n' "$PWD/$1.ledger" |
    install -D /dev/stdin "$1.bin/burn"
  PATH=$PWD/$1.bin:$PATH as-user sbatch --parsable --job-name "$1" --output "$1.out" \
    --open-mode append "${@:3}" --wrap "$2" >"$1.id"
}

id_of() { cat "$1.id"; }

# account_of NAME FIELDS [SACCT_OPTION...]: a line for the job, then one for each step.
account_of() { sacct --noheader --parsable2 --jobs "$(id_of "$1")" --format "$2" "${@:3}"; }

has_left_queue() { [[ -z $(squeue --noheader --name "$1") ]]; }

# The database hears of a job and of each of its steps separately, and a little late. Until it
# knows when the job became eligible, the job is found only by its id.
is_accounted() {
  has_left_queue "$1" && account_of "$1" JobID,Eligible,End,State |
    awk '/^[^|]*\./ { steps++ } /Unknown|RUNNING/ { open++ } END { exit open || !steps }'
}

await_job() { wait_until 150 is_accounted "$1"; }
await_ready() { wait_until 120 is_ready "$1.ledger" "${2:-1}"; }
let_go() { touch "$1.ledger.go"; }

# Sums lines of "USER|SYSTEM", each as [HH:]MM:SS.mmm.
sum_times() {
  awk -F'|' 'function seconds(text, parts, n, i, sum) {
               n = split(text, parts, ":"); for (i = 1; i <= n; i++) sum = sum * 60 + parts[i]
               return sum }
             { user += seconds($1); kernel += seconds($2) }
             END { if (NR) printf "%.3f %.3f\n", user, kernel }'
}

# recorded NAME [SACCT_OPTION...]: "USER SYSTEM" from the job's own lines, where sacct sums its steps.
recorded() {
  account_of "$1" JobID,UserCPU,SystemCPU "${@:2}" | grep -v '^[^|]*\.' | cut -d'|' -f2- | sum_times
}

# Slurm's shortest limit is a minute, so the end is brought forward instead.
reach_time_limit() { wait_until 30 scontrol update JobId="$(id_of "$1")" EndTime=now+1; }

# The workloads that accounting is judged by, with what the demo calls them. Each is lopsided, so
# that user and system cannot be swapped unnoticed.
# shellcheck disable=SC2034
workloads=(
  'plain:a plain job' 'short:a 0.3 s job' 'threads:four threads' 'children:30 short children'
  'unwaited:SIGCHLD ignored' 'daemon:a detached daemon' 'leftover:a process left running'
  'cancelled:cancelled' 'timeout:killed at its time limit' 'early:srun tasks that exit early'
  'nodes:two nodes'
)

run_workloads() {
  submit timeout 'burn stay 0.1 0.9; echo end' --time 10
  await_ready timeout
  reach_time_limit timeout
  submit cancelled 'burn stay 0.9 0.1; echo end'
  submit plain 'burn plain 0.9 0.1'
  submit short 'burn plain 0.03 0.27'
  submit threads 'burn threads 0.9 0.1'
  submit children 'burn children 0.1 0.9'
  submit unwaited 'burn unwaited 0.9 0.1'
  submit daemon 'burn daemon 0.1 0.9'
  submit leftover 'burn leftover 0.9 0.1'
  # shellcheck disable=SC2016
  submit early 'srun sh -c "exec burn unwaited 0 0.\$((1 + 2 * SLURM_PROCID))"' --ntasks 3 --nodes 1
  submit nodes 'srun burn unwaited 0.6 0.1' --nodes 2
  await_ready cancelled
  scancel "$(id_of cancelled)"
}

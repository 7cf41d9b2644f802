# shellcheck shell=bash
# What the Slurm tests share.

# shellcheck source=tests/support/cluster.bash
. "$CPUTALLY_SOURCE/tests/support/cluster.bash"
# shellcheck source=tests/scheduler/slurm/jobs.bash
. "$CPUTALLY_SOURCE/tests/scheduler/slurm/jobs.bash"

setup() { enter_job_directory; }
teardown() { heal_faults; }

# assert_exact NAME [PERCENT]: sacct agrees with the ledger.
assert_exact() {
  local user system
  await_job "$1" || return
  read -r user system < <(recorded "$1" --duplicates)
  assert_matches_ledger "$1.ledger" "$user" "$system" "${2:-5}"
}

recorded_total() { recorded "$1" | awk '{ print $1 + $2 }'; }

# For a job of unwaited children, nearly all of whose time Slurm alone misses.
assert_left_to_slurm() {
  await_job "$1" || return
  assert_that "$(recorded_total "$1") < $(ledger_seconds "$1.ledger" | awk '{ print ($1 + $2) / 2 }')"
}

module_file() { find /run/cluster/upper/usr -name "$1" -path '*/cputally/*' -printf '/usr/%P\n'; }

is_tidy() {
  [[ $(cgroups_of_ours "$1") != */cputally/* ]] &&
    [[ -z $(find "/run/cluster/node$1/run/cputally" -path '*/jobs/*') ]]
}

# A step that ends sweeps, unless another has lately.
sweep_node() {
  on-node "$1" touch -d '1 minute ago' /run/cputally/lock
  as-user srun --quiet --nodelist "node$1" true
}

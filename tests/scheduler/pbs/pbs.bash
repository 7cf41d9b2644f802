# shellcheck shell=bash
# Submitting PBS jobs and reading their records. Jobs go by name: NAME.id holds the id, NAME.out the
# output, and NAME.ledger what the workload really used.

load ../../support/cluster

pbs_home=/var/spool/pbs

on() { echo "-lselect=1:host=node$1"; }
mom_priv() { echo "/run/cluster/node$1$pbs_home/mom_priv"; }
id_of() { cat "$1.id"; }

# submit NAME QSUB_ARGUMENT...
submit() { as-user qsub -N "$1" -j oe -o "$PWD/$1.out" "${@:2}" >"$1.id"; }

# submit_workload NAME KIND USER SYSTEM [QSUB_OPTION...]: with no shell, whose CPU no ledger has.
submit_workload() {
  submit "$1" "${@:5}" -- /usr/bin/cputally-workload "$PWD/$1.ledger" "$2" "$3" "$4"
}

# submit_tasks NAME KIND USER SYSTEM [QSUB_OPTION...]: the workload once in each chunk.
submit_tasks() {
  submit "$1" "${@:5}" -- "$PBS_EXEC/bin/pbsdsh" -- /usr/bin/cputally-workload "$PWD/$1.ledger" \
    "$2" "$3" "$4"
}

# submit_script NAME [QSUB_OPTION...] <SCRIPT: which gets the ledger's path as $ledger.
submit_script() {
  { echo "cd $PWD; ledger=$PWD/$1.ledger" && cat; } >"$1.sh"
  submit "$@" -- /bin/bash "$PWD/$1.sh"
}

# attribute NAME ATTRIBUTE: nothing if it is not set.
attribute() { qstat -xfw "$(id_of "$1")" | sed -n "s/^    $2 = //p"; }
used() { attribute "$1" "resources_used.$2"; }
has_state() { [[ $(attribute "$1" job_state) == "$2" ]]; }
has_used() { [[ -n $(used "$1" "$2") ]]; }
await() { wait_until 120 has_state "$1" F; }
await_ready() { wait_until 120 is_ready "$1.ledger" "${2:-1}"; }
release() { touch "$1.ledger.go"; }

cput_seconds() { used "$1" cput | awk -F: '{ print $1 * 3600 + $2 * 60 + $3 }'; }
ledger_total() { ledger_seconds "$1.ledger" | awk '{ print $1 + $2 }'; }

# assert_split NAME [NODES] [PERCENT]: the finished job's parts are complete and true.
assert_split() {
  await "$1" && assert_equal "$(used "$1" cput_nodes)" "${2:-1}" &&
    assert_matches_ledger "$1.ledger" "$(used "$1" cput_user)" "$(used "$1" cput_sys)" "${3:-5}"
}

# assert_exact NAME [NODES] [PERCENT]: so is cput, which each node gives in whole seconds.
assert_exact() {
  assert_split "$@" &&
    assert_that "($(cput_seconds "$1") - $(ledger_total "$1")) ^ 2 <= ${2:-1} ^ 2"
}

# assert_no_split NAME: the record has PBS's own figures and none of ours.
assert_no_split() {
  await "$1" && has_used "$1" walltime && has_used "$1" cput &&
    assert_equal "$(used "$1" cput_user)$(used "$1" cput_sys)$(used "$1" cput_nodes)" ''
}

# accounted NAME TYPE RESOURCE: from the job's accounting records of that type.
accounted() {
  grep -hF ";$2;$(id_of "$1");" $pbs_home/server_priv/accounting/* |
    sed -n "s/.* resources_used\.$3=\([^ ]*\).*/\1/p"
}

# our_lines NAME NODE: what we logged about the job on that node.
our_lines() { grep -aF ";$(id_of "$1");cputally: " "$(node-log "$2")" | cut -d';' -f6- || true; }

await_hooks() { cluster-call wait_until 120 pbs_hooks_arrived; }
await_nodes() { cluster-call wait_until 120 cluster_is_ready; }

# enable_cputally [YAML]
enable_cputally() {
  echo "${1:-}" >/run/cluster/cputally.yaml
  cputally setup pbs --config /run/cluster/cputally.yaml >/dev/null && await_hooks
}

# configure_mom NODE LINE: until healed.
configure_mom() {
  local config
  config=$(mom_priv "$1")/config
  on_heal kill -HUP "$(node-daemon pid "$1")"
  on_heal sed -i "\$d" "$config"
  echo "$2" >>"$config"
  mark_log "$1"
  kill -HUP "$(node-daemon pid "$1")"
  wait_until 30 mom_has_reread "$1"
}
mom_has_reread() { log_since_mark "$1" | grep -aq 'max_check_poll = '; }

# A job's cgroups are named for its id.
leftovers() {
  local node
  for node in 1 2; do
    cgroups_of_ours $node
    find "/run/cluster/node$node/run/cputally" -type f
  done | grep -F "$1" || true
}

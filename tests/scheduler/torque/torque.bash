# shellcheck shell=bash
# Submitting to Torque, and reading its records.

load ../../support/cluster

export home=/var/spool/torque

# submit NAME [QSUB_OPTION...] <SCRIPT: on node 1 unless told otherwise. The script starts in the
# current directory, where its output goes to NAME.out.
submit() {
  local name=$1 nodes=(-l nodes=node1)
  shift
  [[ $* != *nodes=* ]] || nodes=()
  as-user qsub -N "$name" -d "$PWD" -j oe -o "$PWD/$name.out" "${nodes[@]}" "$@" >"$name.id"
}

# burn NAME KIND USER SYSTEM [QSUB_OPTION...]: a job that is one workload, with the ledger NAME.
burn() { submit "$1" "${@:5}" <<<"cputally-workload $PWD/$1 $2 $3 $4"; }

id_of() { cat "$1.id"; }

# attribute NAME ATTRIBUTE: from qstat -f.
attribute() { qstat -f -1 "$(id_of "$1")" | sed -n "s/ *\$//; s/^ *$2 = //p"; }
used() { attribute "$1" "resources_used.$2"; }

is_in_state() { [[ $(attribute "$1" job_state) == "$2" ]]; }
await_end() { wait_until 120 is_in_state "$1" C; }
has_figure() { [[ $(used "$1" cput_user) == [0-9]* ]]; }

# The value of KEY on the last line of standard input that has it.
last_value() { sed -n "s/.*resources_used\.$1=\([^ ]*\).*/\1/p" | tail -n 1; }
end_record() { grep -h ";E;$(id_of "$1");" "$home"/server_priv/accounting/*; }

# assert_recorded NAME [PERCENT]: qstat, the E record and the journal agree with the ledger NAME.
assert_recorded() {
  await_end "$1" || return
  grep -hF ";$(id_of "$1");cputally" "$(node-log 1)" || true # shown if the test fails
  assert_matches_ledger "$1" "$(used "$1" cput_user)" "$(used "$1" cput_sys)" "${2:-5}" || return
  assert_equal "$(used "$1" cput_nodes)" 1 || return
  assert_matches_ledger "$1" "$(end_record "$1" | last_value cput_user)" \
    "$(end_record "$1" | last_value cput_sys)" "${2:-5}" || return
  assert_journal_matches_ledger "$(id_of "$1")" "$1" 1 "${2:-5}"
}

# assert_not_recorded NAME: Torque's own figures, and no number of ours.
assert_not_recorded() {
  await_end "$1" || return
  end_record "$1" | grep -q 'resources_used.cput=[0-9].* resources_used.walltime=' || return
  if end_record "$1" | grep -E 'cput_(user|sys)=[0-9]|cput_nodes=[1-9]'; then return 1; fi
}

# assert_output NAME TEXT: which the server copies back once the job has ended.
assert_output() {
  await_end "$1" && wait_until 30 test -f "$1.out" && assert_equal "$(<"$1.out")" "$2"
}

lines_of_ours() { log_since_mark "${1:-1}" | grep -F 'cputally: ' || true; }

restart_mom() { cluster-call torque_restart_mom "$1" KILL; }

# mom_config LINE...: more lines in node 1's configuration, until healed.
mom_config() {
  local text
  text=$(<"$home/mom_priv/config")
  on_heal cluster-call torque_restart_mom 1
  set_aside "$home/mom_priv/config"
  printf '%s\n' "$text" "$@" >"$home/mom_priv/config"
  restart_mom 1
}

has_plugin() { ldd "$(command -v pbs_mom)" | grep -q libresource_plugin; }
has_own_cgroups() { pbs_mom --about | grep -q -e --enable-cgroups; }
need_plugin() { has_plugin || skip "this Torque was built without --with-resource-plugin"; }
need_starter() { ! has_own_cgroups || skip "this Torque has cgroups of its own"; }

leftovers() {
  find /run/cluster/node*/run/cputally -mindepth 2 ! -path '*/join/torque'
  cgroups_of_ours 1 | grep /cputally/
  cgroups_of_ours 2 | grep /cputally/
}
nothing_is_left() { [[ -z $(leftovers) ]]; }

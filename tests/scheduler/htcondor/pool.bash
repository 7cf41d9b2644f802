# shellcheck shell=bash
# Jobs go by a name, which is also that of their ledger and the stem of their files. In the pool that
# most files share, HTCondor makes its jobs' cgroups on node1, and cputally makes them on node2.

# shellcheck source=tests/support/cluster.bash
. "$CPUTALLY_SOURCE/tests/support/cluster.bash"

# shellcheck disable=SC2034 # for the tests
nodes=(node1 node2)

# submit NAME NODE SCRIPT [SUBMIT_LINE...]: in SCRIPT, `burn KIND USER SYSTEM` runs the workload.
submit() {
  # shellcheck disable=SC2016
  printf '#!/bin/sh\nledger=%s\nburn() { exec cputally-workload "$ledger" "$@"; }\n%s\n' \
    "$PWD/$1" "$3" | install -m 755 /dev/stdin "$1.sh"
  printf '%s\n' "executable = $1.sh" "output = $1.out" "error = $1.err" "log = $1.log" \
    "requirements = Machine == \"$2\"" 'environment = PATH=/usr/bin' "${@:4}" queue |
    as-user condor_submit -terse | cut -d' ' -f1 >"$1.id"
  [[ -s $1.id ]]
}

id_of() { cat "$1.id"; }

# queued|recorded NAME EXPRESSION...: their values in condor_q, or in condor_history.
queued() { condor_q "$(id_of "$1")" -af "${@:2}"; }
recorded() { condor_history -match 1 "$(id_of "$1")" -af "${@:2}"; }

# is_queued_with NAME EXPRESSION
is_queued_with() { [[ $(queued "$1" "$2") == true ]]; }
has_event() { grep -qs "^$2 " "$1.log"; }
is_recorded() { has_event "$1" '00[59]' && [[ -n $(recorded "$1" ClusterId) ]]; }
await_record() { wait_until 60 is_recorded "$1"; }

# assert_figure queued|recorded NAME [PERCENT] [QUALITY]
assert_figure() {
  local user system quality
  [[ $1 == queued ]] || await_record "$2" || return
  read -r user system quality < <("$1" "$2" CpuTally{UserSeconds,SystemSeconds,Quality})
  assert_equal "$2 $quality" "$2 ${4:-final}" || { "$1" "$2" CpuTallyNote >&2 && return 1; }
  assert_matches_ledger "$2" "$user" "$system" "${3:-5}"
}

remove_all_jobs() { condor_rm -all >/dev/null 2>&1 || true; }

reconfigure_nodes() { for n in $(seq "$CLUSTER_NODES"); do on-node "$n" condor_reconfig >/dev/null; done; }

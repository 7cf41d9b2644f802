#!/usr/bin/env bats
# cluster: 'CLUSTER_PBS_MOM_CONFIG=$min_check_poll 2' --nodes 2
# Whatever breaks, the job runs as it would have, and its record is either right or PBS's own.

load pbs
load witness

setup() { enter_job_directory; }
teardown() { heal_faults; }

@test "the library is missing" { survives library-missing 'libcputally.*No such file'; }

@test "the meter is missing" {
  break_program /usr/libexec/cputally/pbs-meter missing
  submit_witness no-meter plain
  assert_unharmed no-meter 'pbs-meter failed .No such file'
  assert_no_split no-meter
}

@test "the library crashes" { survives library-crashing 'crashed with signal'; }

@test "the library hangs" {
  survives library-hanging 'no answer in time'
  # From the start to the obituary, with room for whole seconds and for a busy machine.
  assert_that "$(date -d "$(attribute library-hanging obittime)" +%s) - \
    $(date -d "$(attribute library-hanging stime)" +%s) <= 2 + 2 + $(cut -d" " -f1 /proc/loadavg) / $(nproc)"
}

@test "the configuration is malformed" { survives config-malformed 'CF:[0-9]'; }
@test "a write to the journal never returns" { measured_despite journal-hanging 'journal'; }
@test "the cgroup is removed" { survives_midway cgroup-removed 'cgroup'; }

@test "a resource is not defined" {
  definitions=$(mom_priv 1)/hooks/resourcedef
  grep -v cput_sys "$definitions" >without
  set_aside "$definitions"
  install -m 644 without "$definitions"
  submit_witness undefined plain
  assert_unharmed undefined 'cput_sys is not defined'
  assert_no_split undefined
}

@test "one node has no cputally, and the record shows it" {
  node=2 mount_on_node --bind /dev/null "$(realpath "$(installed_library)")"
  submit_tasks half plain 0.3 0 -lselect=2 -lplace=scatter
  await half
  assert_equal "$(attribute half Exit_status) $(used half cput_nodes)" '0 1'
  assert_that "$(used half cput_user) + $(used half cput_sys) < 0.4"
}

@test "one task that was missed makes the job keep PBS's figures" {
  submit_script missed "$(on 1)" <<'EOF'
cputally-workload $ledger halves 0.1 0
pbsdsh -- /usr/bin/cputally-workload $ledger.2 halves 0.1 0
EOF
  await_ready missed
  inject_fault library-missing
  release missed
  wait_until 120 is_ready missed.ledger.2
  heal_faults
  touch missed.ledger.2.go
  assert_no_split missed
  assert_equal "$(journal_lines "$(id_of missed)" | jq -r .quality)" partial
}

@test "a waited-for child that left the cgroup makes the job keep PBS's figures" {
  submit_script escaped "$(on 1)" <<'EOF'
sh -c 'echo $$ >$0.ready; until [ -e $0.go ]; do sleep 0.2; done; exec cputally-workload $0 plain 1.8 0' $ledger
exit 3
EOF
  await_ready escaped
  group=$(sed -n 's|^0::.*/daemon/.*|daemon|p' "/proc/$(<escaped.ledger.ready)/cgroup")
  cat escaped.ledger.ready >"$(findmnt -nf -t cgroup2 -o TARGET)/$group/cgroup.procs"
  release escaped
  assert_no_split escaped
  assert_equal "$(attribute escaped Exit_status) $(cput_seconds escaped)" '3 2'
}

@test "\$cputmult scales both parts, so that they add up to cput" {
  configure_mom 1 "\$cputmult 2"
  submit_workload doubled plain 0.8 0.2 "$(on 1)"
  await doubled
  cat doubled.ledger >twice && sed 's/^/again/' doubled.ledger >>twice
  assert_matches_ledger twice "$(used doubled cput_user)" "$(used doubled cput_sys)"
  assert_equal "$(cput_seconds doubled)" 2
}

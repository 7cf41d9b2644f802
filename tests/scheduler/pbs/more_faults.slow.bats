#!/usr/bin/env bats
# cluster: 'CLUSTER_PBS_MOM_CONFIG=$min_check_poll 2' --nodes 2
# Whatever breaks, the job runs as it would have, and its record is either right or PBS's own.

load pbs
load witness

setup() { enter_job_directory; }
teardown() { heal_faults; }

@test "the library has another ABI" { survives library-wrong-abi 'ABI version 2, not 1'; }
@test "the library throws" { survives library-throwing 'crashed with signal 6'; }
@test "the configuration is unreadable" { survives config-unreadable 'CF: not a regular file'; }
@test "the configuration is enormous" { survives config-enormous 'limit'; }
@test "the configuration is an alias bomb" { survives config-alias-bomb 'CF:[0-9]'; }
@test "cgroups are read-only" { survives cgroups-read-only 'Read-only'; }
@test "mkdir of a cgroup is refused" { survives cgroup-mkdir-refused 'cannot create'; }

@test "no cgroups are mounted" {
  inject_fault cgroups-unmounted
  submit_witness unmounted plain
  assert_unharmed unmounted ''
  if has_used unmounted cput_nodes; then assert_exact unmounted; else assert_no_split unmounted; fi
}

@test "the state's disk is full" { survives state-full 'No space'; }
@test "the state's disk is read-only" { survives state-read-only 'Read-only'; }
@test "the journal's disk is full" { measured_despite journal-full 'No space'; }
@test "the journal's disk is read-only" { measured_despite journal-read-only 'Read-only'; }
@test "the state is corrupted" { survives_midway state-corrupt 'state'; }
@test "the state is a newer version's" { survives_midway state-newer 'newer cputally'; }
@test "the state is from before a reboot" { survives_midway state-from-another-boot 'lower bound'; }
@test "the counter is empty" { survives_midway counter-empty 'cpu.stat'; }
@test "the counter is cut short" { survives_midway counter-cut-short 'cpu.stat'; }

@test "the launch hook works within the job's own limits on memory and files" {
  submit_script tight -l pvmem=160mb,file=64kb <<<"cputally-workload \$ledger plain 0.2 0; echo done; exit 3"
  assert_exact tight
  assert_equal "$(attribute tight Exit_status) $(cat tight.out)" '3 done'
}

@test "a v1 counter is reset" {
  [[ -d /sys/fs/cgroup/cpuacct ]] || skip 'this machine has no cpuacct hierarchy'
  configure_cputally <<<'hierarchy: v1'
  hand_config_to_mom
  submit_script reset "$(on 1)" <<'EOF'
cputally-workload $ledger.first plain 1.6 0
cputally-workload $ledger halves 0.1 0; echo done; exit 3
EOF
  await_ready reset
  inject_fault counter-reset
  release reset
  assert_unharmed reset 'lower bound'
  assert_no_split reset
}

@test "descriptors are exhausted" {
  meter=/usr/libexec/cputally/pbs-meter
  cp $meter $meter.real
  set_aside $meter
  printf '#!/bin/sh\nexec prlimit --nofile=5 %s.real "$@"\n' $meter | install -m 755 /dev/stdin $meter
  submit_witness exhausted plain
  assert_unharmed exhausted 'Too many open files|Error 24'
  assert_no_split exhausted
}

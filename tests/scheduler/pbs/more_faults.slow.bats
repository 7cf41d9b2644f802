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
@test "the counter is empty" { survives_midway counter-empty 'cpu.stat'; }
@test "the counter is cut short" { survives_midway counter-cut-short 'cpu.stat'; }

@test "the launch hook works within the job's own limits on memory and files" {
  submit_script tight -l pvmem=160mb,file=64kb <<<"cputally-workload \$ledger plain 0.2 0; echo done; exit 3"
  assert_exact tight
  assert_equal "$(attribute tight Exit_status) $(cat tight.out)" '3 done'
}

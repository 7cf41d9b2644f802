#!/usr/bin/env bats
# cluster: 'CLUSTER_PBS_MOM_CONFIG=$min_check_poll 1' --stock --nodes 2
# One site's story, in order: before cputally, with it, and after it.

load pbs

setup_file() {
  enter_job_directory
  install -m 755 /dev/stdin epilogue <<'EOF'
#!/bin/bash
{
  printf '%s\n' "$@" "$PWD" "$PBS_JOBDIR" "$(id)" "$(umask)" "$(readlink /proc/$$/fd/0)"
  env | grep -v ^PBS_CONF_FILE= | sort
  grep '^Sig[BI]' /proc/self/status
  cat /proc/$$/oom_score_adj
} >>"/run/cluster/epilogue.$4"
echo "epilogue's output on $(hostname)"
echo "epilogue's errors" >&2
[[ $4 != slow ]] || sleep 100
exit 1
EOF
  for node in 1 2; do cp epilogue "$(mom_priv $node)"; done
  qmgr -c 'create hook sites event=execjob_end'
  qmgr -c 'print hook' >hooks.before
  echo 'interval: 1' >site.yaml
}

setup() { enter_job_directory; }
teardown() { heal_faults; }

# witness_epilogue NAME: prints all that the script saw of a job on two nodes, less what varies.
witness_epilogue() {
  submit "$1" -lselect=2 -lplace=scatter -A physics -l walltime=100 -- /bin/sh -c 'echo job; exit 3'
  await "$1"
  sed -E "s/^($(id_of "$1")|$1)$/same/; 5s/^[1-9][0-9]+$/session/
    /cput=/s/=[0-9:]+/=N/g" "/run/cluster/epilogue.$1"
  cat "$1.out"
}

@test "installing alone changes nothing" {
  witness_epilogue stock >stock.seen
  grep -qx physics stock.seen
  assert_no_split stock
  submit_workload early halves 0.2 0
  await_ready early
}

@test "a dry run lists the changes and makes none" {
  run cputally setup pbs --dry-run
  [[ $status == 0 && $output == *'Would: create the hook cputally'*'fair share'* ]]
  qmgr -c 'print hook' | cmp - hooks.before
}

@test "doctor says that setup is needed" {
  run cputally doctor
  [[ $status == 1 && $output == *'cputally setup pbs'* ]]
}

@test "setup refuses an ordinary user, a broken configuration and a clashing resource" {
  run as-user cputally setup pbs
  [[ $status == 1 && $output == *'as root on node1'* ]]
  echo 'intervall: 1' >broken.yaml
  run cputally setup pbs --config broken.yaml
  [[ $status == 1 && $output == *'broken.yaml:1'* ]]
  qmgr -c 'create resource cput_sys type=string'
  run cputally setup pbs
  qmgr -c 'delete resource cput_sys'
  [[ $status == 1 && $output == *'cput_sys exists with type string'* ]]
  qmgr -c 'print hook' | cmp - hooks.before
}

@test "--print gives qmgr all that setup would do" {
  cputally setup pbs --print --config site.yaml | qmgr -a
  run cputally setup pbs --config site.yaml
  [[ $status == 0 && ${lines[0]} == 'Nothing to change.' ]]
  await_hooks
}

@test "doctor is content" {
  cputally doctor --config site.yaml
}

@test "a job that was already running keeps PBS's figures" {
  release early
  assert_no_split early
}

@test "a running job shows its parts, summed over nodes, and is not yet called complete" {
  submit_tasks running halves 0.1 0.7 -lselect=2 -lplace=scatter
  await_ready running 2
  shows_half() { has_used running cput_sys && assert_that "$(used running cput_sys) > 0.5" 2>/dev/null; }
  wait_until 120 shows_half
  assert_equal "$(used running cput_nodes)" ''
  release running
  assert_exact running 2 15
}

@test "a running figure does not pass for final when the end cannot be read" {
  submit_workload stale halves 0.4 0
  wait_until 120 has_used stale cput_user
  inject_fault library-missing
  release stale
  await stale
  assert_equal "$(accounted stale E cput_nodes)" 0
  assert_equal "$(accounted stale E cput_user)$(used stale cput_nodes)" 0
}

@test "the site's epilogue runs once, as it did" {
  witness_epilogue ours | diff stock.seen -
  assert_equal "$(used ours cput_nodes)" 2
}

@test "the site's epilogue runs with all our files gone" {
  for path in "$(installed_library)" /usr/{bin,libexec,share}/cputally; do set_aside "$path"; done
  witness_epilogue bare | diff stock.seen -
}

@test "an epilogue that overruns \$prologalarm is killed, and costs no figure" {
  configure_mom 1 "\$prologalarm 1"
  submit_workload slow plain 0.3 0 "$(on 1)"
  assert_exact slow
  grep -aq "$(id_of slow);pro/epilogue failed.*exit: -4" "$(node-log 1)"
}

@test "--remove works while a job runs, and says what must wait" {
  submit_workload late halves 1.2 0
  wait_until 120 has_used late cput_user
  run cputally setup pbs --remove
  [[ $status == 0 && $output == *'Done: delete the hook cputally'*'must wait'* ]]
  qmgr -c 'print hook' | cmp - hooks.before
  await_hooks
  release late
  await late
  assert_equal "$(attribute late Exit_status) $(cput_seconds late) $(used late cput_nodes)" '0 1 '
}

@test "--remove deletes the resources once no job holds them, and then has nothing to do" {
  qselect -x | xargs qdel -x
  cputally setup pbs --remove
  assert_equal "$(qmgr -c 'list resource' | grep -c cput_)" 0
  assert_equal "$(cputally setup pbs --remove)" 'Nothing to change.'
}

#!/usr/bin/env bats
# cluster: 'CLUSTER_PBS_MOM_CONFIG=$min_check_poll 2' --nodes 2
# What a job's owner chooses reaches the job unchanged, and changes nothing else.
# shellcheck disable=SC2016

load pbs

setup() { enter_job_directory; }

@test "the resources cannot be requested or altered" {
  run as-user qsub -l cput_user=1 -- /bin/true
  [[ $status != 0 && $output == *'read only'* ]]
  submit held -h -- /bin/true
  run as-user qalter -l cput_nodes=1 "$(id_of held)"
  [[ $status != 0 && $output == *'read only'* ]]
  qdel "$(id_of held)"
}

@test "a task gets its arguments as they were given, and is measured" {
  submit_script arguments <<'EOF'
for word in plain ' padded ' $'two\nlines' $'caf\xe9' '"""quoted"""' ''; do
  printf '<%s>' "$word" last >>expected
  pbsdsh -- /usr/bin/printf '<%s>' "$word" last
done
cputally-workload $ledger plain 0.5 0
EOF
  assert_exact arguments
  cmp expected arguments.out
}

@test "a job whose variables hold functions, quotes or Latin-1 is measured, and keeps them" {
  for name in utf latin; do
    value=$'say "a,b"\nit\'s c\\d é'
    [[ $name == utf ]] || value=$'caf\xe9'
    as-user env -i TEXT="$value" "$PBS_EXEC/bin/qsub" -V -j oe -o "$PWD/$name.out" -- /bin/sh -c \
      "printenv TEXT; exec /usr/bin/cputally-workload $PWD/$name.ledger plain 0.3 0" >$name.id
    echo "$value" >$name.expected
  done
  for name in utf latin; do
    assert_exact $name
    cmp $name.expected $name.out
  done
}

@test "a variable that reads like PBS's own fields gives no figure rather than a false one" {
  TEXT=$'x\npbs.event().job.resources_used[cput]=00:00:00\npbs.event().job.euser=root\ny' \
    submit_workload lookalike plain 1 0 -v TEXT
  assert_no_split lookalike
  assert_equal "$(attribute lookalike Exit_status) $(cput_seconds lookalike)" '0 1'
  [[ $(our_lines lookalike 1)$(our_lines lookalike 2) == *'repeats the field'* ]]
}

@test "a job's environment does not reach the hook" {
  echo 'journal: /run/cluster/steered' >steer.yaml
  submit_workload steering plain 0.3 0 \
    -v "PBS_HOOK_CONFIG_FILE=$PWD/steer.yaml,PYTHONPATH=$PWD,PYTHONHOME=$PWD,LD_LIBRARY_PATH=$PWD"
  assert_exact steering
  [[ ! -e /run/cluster/steered ]]
}

@test "names stay text in a journal that only root can read" {
  submit_workload named plain 0.1 0 -A '../../x;$(y)' "$(on 1)"
  await named
  assert_equal "$(journal_lines "$(id_of named)" | jq -r .account)" '../../x;$(y)'
  run as-user cat /var/log/cputally/journal.jsonl
  [[ $output == *'Permission denied'* ]]
}

@test "pbs_attach does not move another user's process" {
  as-user --other setsid sleep 120 3>&- &
  bystander=$!
  submit_workload adopting halves 0.1 0 "$(on 1)"
  await_ready adopting
  before=$(cat /proc/$bystander/cgroup)
  run as-user pbs_attach -j "$(id_of adopting)" -p $bystander
  assert_equal "$(cat /proc/$bystander/cgroup)" "$before"
  kill $bystander
  release adopting
  assert_exact adopting
}

@test "pbs_attach does not move a process of another job" {
  for name in giver taker; do submit_workload $name halves 0.4 0 "$(on 1)"; done
  for name in giver taker; do await_ready $name; done
  run as-user pbs_attach -j "$(id_of taker)" -p "$(<giver.ledger.ready)"
  for name in giver taker; do release $name; done
  for name in giver taker; do assert_exact $name; done
}

#!/usr/bin/env bats
# What a job's owner says or does changes neither the figures nor what root writes.

load slurm

@test "a job's environment and name reach neither the journal nor a path" {
  echo 'correct_totals: no' >own.yaml
  ln -s "$PWD/planted" cputally
  CPUTALLY_CONFIG=$PWD/own.yaml SLURMD_NODENAME=../../forged SLURM_JOB_USER=root TMPDIR=$PWD \
    submit forged 'SLURM_JOB_NAME=../x SLURMD_NODENAME=forged SLURM_JOB_USER=root \
      srun burn unwaited 0.05 0.3' --nodelist node1 --comment $'"\e[2J'
  assert_exact forged
  assert_equal "$(journal_lines "$(id_of forged)" | jq -sc 'map([.host, .user]) | unique')" \
    "[[\"node1\",\"$CLUSTER_USER\"]]"
  [[ ! -e planted ]]
}

@test "a job can write none of the files that its figure comes from, nor read the journal" {
  as-user srun --nodelist node1 true
  submit curious 'find /sys/fs/cgroup /run/cputally /var/log/cputally ! -type l -writable
    find /var/log/cputally -type f -readable; grep -c /cputally/ /proc/self/cgroup' --nodelist node1
  await_job curious
  assert_equal "$(grep -v 'Permission denied' curious.out)" 1
  [[ -s /var/log/cputally/journal.jsonl ]]
}

@test "a job that holds the state's lock delays and loses nothing" {
  # shellcheck disable=SC2016
  submit locker 'for file in /run/cputally /run/cputally/* /run/cputally/jobs/*; do
      flock --nonblock "$file" sleep 60 & done; exec burn stay 0 0' --nodelist node1
  await_ready locker
  mark_log 1
  submit neighbour 'burn unwaited 0.3 0' --nodelist node1
  assert_exact neighbour
  assert_equal "$(log_since_mark 1 | grep cputally:)" ''
  scancel "$(id_of locker)"
}

@test "a task inherits no descriptor, signal mask or variable from us" {
  look() {
    as-user srun --nodelist node1 sh -c 'ls /proc/self/fd; env | cut -d= -f1 | sort | cksum'
    as-user srun --nodelist node1 grep -E '^(SigBlk|SigIgn|Umask)' /proc/self/status
  }
  with=$(look)
  set_aside /etc/slurm/plugstack.conf
  assert_equal "$with" "$(look)"
}

@test "srun loads nothing of ours but the shim, and the shim nothing but the C library" {
  loaded=$(LD_DEBUG=files as-user srun --export NONE /bin/true 2>&1 | grep 'calling init')
  assert_equal "$(grep -E 'cputally|stdc\+\+|yaml' <<<"$loaded" | sed 's|.*/||')" spank_cputally.so
}

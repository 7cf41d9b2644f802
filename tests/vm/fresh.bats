# machines: v1 v2 hybrid | lumped
# A machine as it booted. The first test must see the first job, so this file sorts first.

load guest

setup() { enter_scratch; }

teardown() {
  echo 1000 >/proc/sys/user/max_user_namespaces
  touch ledger.go && wait
}

cgroup_mounts() { findmnt -rn -t cgroup,cgroup2 -o TARGET | sed 's|^/sys/fs/cgroup|.|'; }

@test "the machine has the layout that it is named for" {
  local -A expected=([v1]='./cpu,cpuacct' [v2]=. [hybrid]='./cpu,cpuacct ./unified'
    [lumped]='./blkio,cpuacct,memory,freezer')
  assert_equal "$(cgroup_mounts | grep -E '^\.$|cpuacct|unified' | sort | xargs)" \
    "${expected[$CPUTALLY_VM]}"
  # The kernel shows this line from the first mount of cgroup2 on.
  [[ $CPUTALLY_VM =~ v2|hybrid ]] || assert_equal "$(grep -c ^0:: /proc/self/cgroup)" 0
}

@test "the first job is measured in a v2 group, with no change to mounts or to its v1 groups" {
  cp /proc/self/mountinfo mounts
  cputally-shepherd 1 root sh -c 'cat /proc/self/cgroup >groups; cat /proc/[0-9]*/mountinfo >seen
    exec cputally-workload ledger unwaited 0.5 0.3' >result
  assert_measured result ledger
  grep '^0::.*/cputally/toy-1/' groups
  assert_equal "$(grep -v ^0:: groups)" "$(grep -v ^0:: /proc/self/cgroup)"
  assert_equal "$(</proc/self/mountinfo)" "$(<mounts)"
  assert_equal "$(grep cgroup seen | sort -u)" "$(grep cgroup mounts | sort -u)"
}

# listed_to_its_owner JOB: starts a job, and leaves its entry in cputally jobs in the file "listed".
listed_to_its_owner() {
  cputally-shepherd "$1" nobody setpriv --reuid nobody cputally-workload ledger halves 0.8 0.4 \
    >result 3>&- &
  wait_until 20 is_ready ledger
  setpriv --reuid nobody --regid nogroup --clear-groups cputally jobs --format json |
    jq -ce --arg job "$1" '.[] | select(.job == $job)' >listed
}

@test "an ordinary user's cputally jobs shows their running job" {
  listed_to_its_owner 2
  assert_matches_ledger ledger "$(jq .user_seconds listed)" "$(jq .system_seconds listed)"
}

@test "with neither a cgroup2 mount nor user namespaces, it shows the job with its time unknown" {
  [[ $CPUTALLY_VM =~ v1|lumped ]] || skip "cgroup2 is mounted"
  echo 0 >/proc/sys/user/max_user_namespaces
  listed_to_its_owner 3
  note "$(jq -r .problem listed)"
  assert_equal "$(jq -c '[.total_seconds, .problem != null]' listed)" '[null,true]'
}

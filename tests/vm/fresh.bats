# machines: v1 v2 hybrid | lumped
# A machine as it booted. The first test must see the first job, so this file sorts first.

load guest

setup() { enter_scratch; }

teardown() { touch ledger.go && wait; }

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

@test "an ordinary user's cputally jobs shows their running job" {
  local user system
  cputally-shepherd 2 nobody setpriv --reuid nobody cputally-workload ledger halves 0.8 0.4 \
    >result 3>&- &
  wait_until 20 is_ready ledger
  setpriv --reuid nobody --regid nogroup --clear-groups cputally jobs --format json >listed
  read -r user system < <(jq -r '.[] | select(.job == "2") | [.user_seconds, .system_seconds] | @tsv' listed)
  assert_matches_ledger ledger "$user" "$system"
}

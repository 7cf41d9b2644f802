# machines: | nohz
# On a nohz_full core, user time reaches a cgroup only when the process next enters the kernel. A
# poll in between scales the total by stale ticks, and the kernel never lets system time fall again.

load guest

setup() { enter_scratch; }

@test "on a tickless core, the final split is right although the job was polled" {
  local final_user final_system polled_user polled_system user system
  assert_equal "$(</sys/devices/system/cpu/nohz_full)" 1
  # Some system time, and then a long stretch without a system call.
  cputally-shepherd 1 root taskset -c 1 sh -c \
    'cputally-workload ledger plain 0 0.3; exec awk "BEGIN { for (i = 0; i < 5e6; i++); }"' >result
  read -r final_user final_system polled_user polled_system user system \
    < <(jq -r '[.final[], .polled[], .waited[]] | @tsv' result)
  note "user/system by wait4 $user/$system, final $final_user/$final_system," \
    "polled $polled_user/$polled_system"
  echo "job $user $system" >waited
  assert_measured result waited
  if assert_matches_ledger waited "$polled_user" "$polled_system"; then
    skip "polling did no harm on this kernel, so nothing was shown"
  fi
}

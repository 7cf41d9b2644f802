# machines: | v1 v2
# cluster: --nodes 1
# OpenPBS alone, and then with its own cgroups hook as shipped, which needs memory and cpuset.

load ../../scheduler/pbs/pbs

setup() { enter_job_directory; }

enable_stock_hook_as_shipped() {
  qmgr -c 'set hook pbs_cgroups enabled=true'
  await_hooks
  node-daemon stop 1
  node-daemon start 1
  wait_until 60 test -d /sys/fs/cgroup/memory/pbs_jobs.service/jobid
  await_nodes
  await_hooks
}

# start_job NAME: returns once it sleeps, and leaves its cgroups in NAME.groups.
start_job() {
  submit_workload "$1" stay 1.2 0.3
  await_ready "$1"
  cp "/proc/$(<"$1.ledger.ready")/cgroup" "$1.groups"
}

hook_cgroup() { echo "/sys/fs/cgroup/cpuacct/pbs_jobs.service/jobid/$(id_of "$1")"; }

@test "PBS alone: a deleted job is exact, from a v2 group of ours" {
  start_job alone
  qdel "$(id_of alone)"
  assert_exact alone
  grep '^0::.*/cputally/pbs-' alone.groups
}

# Our launch hook's interpreter runs inside the stock hook's cgroup. No ledger has that time, and
# emulation makes it long, so here the truth is the cgroup's own counter.
@test "PBS with its stock hook: a deleted job has all that the hook's cgroup counted" {
  [[ $CPUTALLY_VM == v1 ]] || skip "the stock hook needs v1"
  enable_stock_hook_as_shipped
  start_job stock
  awk '{ ticks[$1] = $2 / 100 } END { print "cgroup", ticks["user"], ticks["system"] }' \
    "$(hook_cgroup stock)/cpuacct.stat" >counted
  echo "# ledger $(ledger_seconds stock.ledger), $(<counted)" >&3
  qdel "$(id_of stock)"
  await stock
  assert_equal "$(used stock cput_nodes)" 1
  assert_matches_ledger counted "$(used stock cput_user)" "$(used stock cput_sys)"
  assert_that "$(used stock cput_user) + $(used stock cput_sys) >= $(ledger_total stock) - 0.01"
  assert_equal "$(grep -cE ':(cpu,cpuacct|memory|cpuset):/pbs_jobs.service/jobid/' stock.groups)" 3
  assert_equal "$(grep cputally stock.groups)$(our_lines stock 1)" ''
  wait_until 30 test ! -e "$(hook_cgroup stock)"
  await_nodes
}

#!/usr/bin/env bats
# scripts/cluster, seen from the host.

bats_require_minimum_version 1.5.0

setup() {
  # shellcheck source=scripts/lib/common.sh
  . "$BATS_TEST_DIRNAME/../../scripts/lib/common.sh"
  cluster=$CPUTALLY_SOURCE/scripts/cluster
  mkdir -m 700 "$BATS_TEST_TMPDIR/private"
  cd "$BATS_TEST_TMPDIR/private" || return
}

need_a_cluster() { ((EUID == 0)) || skip "needs root"; }

# cgroups_of PID: those of the cluster that this process started.
cgroups_of() {
  findmnt -nl -t cgroup,cgroup2 -o TARGET | xargs -I {} find {} -name "cluster-test.*.$1" -prune 2>/dev/null
}

@test "wrong usage names the mistake and starts nothing" {
  run -2 "$cluster" lsf -- true
  [[ $output == *'one of '*slurm* ]]
  run -2 "$cluster" slurm true
  [[ $output == *'put -- before'* ]]
  run -2 "$cluster" slurm --nodes 0 -- true
  run -2 "$cluster" slurm --
}

@test "the command has the caller's streams, status and directory, and only that directory lasts" {
  need_a_cluster
  # shellcheck disable=SC2016
  run -3 --separate-stderr "$cluster" slurm --nodes 2 -- sh -c '
    cat; id -un; srun --nodes 2 sh -c "touch \$(hostname)"; touch /tmp/$0; exit 3' "private.$$" <<<in
  [[ $output == $'in\ntester' ]]
  [[ $(stat -c '%n %u' -- * | xargs) == 'node1 0 node2 0' && $(stat -c '%a %u' .) == '700 0' ]]
  [[ ! -e /tmp/private.$$ ]]
}

@test "a signal removes the cluster's processes and cgroups" {
  need_a_cluster
  "$cluster" slurm --stock -- srun flock held sh -c 'touch running; exec sleep 600' 3>&- &
  driver=$!
  wait_until 180 test -e running
  [[ -n $(cgroups_of $driver) ]]
  kill -TERM $driver
  wait $driver || status=$?
  ((status == 143))
  [[ -z $(cgroups_of $driver) ]]
  flock --nonblock held true
}

# shellcheck shell=bash

# enable_stock_hook [EXCLUDED_HOST]: PBS's own cgroups hook, with cpuacct alone, which is all that a
# throwaway cluster's nodes see.
enable_stock_hook() {
  local node
  qmgr -c 'export hook pbs_cgroups application/x-config default' |
    jq --arg host "${1:-}" '.exclude_hosts = [$host | select(. != "")] | .discover_gpus = false
                            | .cgroup[].enabled = false | .cgroup.cpuacct.enabled = true' \
      >/run/cluster/stock.json
  qmgr -c 'import hook pbs_cgroups application/x-config default /run/cluster/stock.json' >/dev/null 2>&1
  qmgr -c 'set hook pbs_cgroups enabled=true'
  cluster-call wait_until 120 pbs_hooks_arrived
  # It makes its parent cgroups, and defines a resource of its own, when MoM starts.
  for node in $(seq "$CLUSTER_NODES"); do
    node-daemon stop "$node"
    node-daemon start "$node"
  done
  cluster-call wait_until 120 cluster_is_ready
  cluster-call wait_until 120 pbs_hooks_arrived
}

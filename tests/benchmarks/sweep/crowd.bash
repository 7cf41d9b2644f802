# shellcheck shell=bash
# A private node full of sleeping jobs, and the CPU time of commands on it.

# shellcheck source=tests/support/private_node.bash
. "$(dirname "${BASH_SOURCE[0]}")/../../support/private_node.bash"
trap stop_node EXIT

# crowd plugin|stock JOBS PROCESSES: replaces the node with a new one.
crowd() {
  stop_node
  start_node v2 || cannot_run "needs root and cgroup2"
  start_job daemon 0 "$CPUTALLY_BUILD/bin/sweep_crowd" "$@"
  wait_until 100 test -e "$(node_file /run/work/ready)"
  [[ $(inside cputally jobs --format json | jq length) == "$2" ]] || die "the jobs did not start"
}

# cpu_ms RUNS COMMAND: the median of five rounds' mean CPU time.
cpu_ms() {
  inside hyperfine --shell=none --warmup 1 --runs "$1" --style none --export-json times.json \
    "$2" "$2" "$2" "$2" "$2" 2>/dev/null || die "failed: $2"
  jq '.results | map(.user + .system) | sort[2] * 1e5 | round / 100' "$(node_file /run/work/times.json)"
}

# rounded EXPRESSION
rounded() { jq -n "($1) * 100 | round / 100"; }

row() { (IFS=$'\t' && echo "$*"); }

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

# cpu_ms RUNS COMMAND...: for each, the median of fifteen rounds' mean CPU time. They take turns, so
# that all meet the machine at the same speeds.
cpu_ms() {
  local turns=()
  for _ in {1..15}; do turns+=("${@:2}"); done
  inside hyperfine --shell=none --warmup 1 --runs "$1" --style none --export-json times.json \
    "${turns[@]}" 2>/dev/null || die "failed: ${*:2}"
  jq -r '.results | group_by(.command) as $rounds | $ARGS.positional | map(. as $command |
      $rounds[] | select(.[0].command == $command) | map(.user + .system) | sort[7] * 1e5 | round / 100) |
    @tsv' "$(node_file /run/work/times.json)" --args "${@:2}"
}

# rounded EXPRESSION
rounded() { jq -n "($1) * 100 | round / 100"; }

row() { (IFS=$'\t' && echo "$*"); }

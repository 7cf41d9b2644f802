# shellcheck shell=bash
# shellcheck disable=SC2154 # bats sets output and lines
# A job that shows what a fault did to it.

# submit_witness NAME KIND: on node 1, a job with an output and an exit status to lose.
submit_witness() {
  submit_script "$1" "$(on 1)" <<<"cputally-workload \$ledger $2 0.2 0; echo done; exit 3"
}

# assert_unharmed NAME PATTERN: and each event logged at most one line, which names the cause.
assert_unharmed() {
  await "$1"
  assert_equal "$(attribute "$1" Exit_status) $(attribute "$1" run_count) $(cat "$1.out")" '3 1 done'
  cluster-call cluster_is_ready
  run our_lines "$1" 1
  [[ $output =~ $2 ]]
  ((${#lines[@]} <= 2))
}

# survives FAULT PATTERN: with PBS's own figures.
survives() {
  inject_fault "$1"
  [[ $1 != config-* ]] || hand_config_to_mom
  submit_witness "$1" plain
  assert_unharmed "$1" "$2"
  assert_no_split "$1"
}

# measured_despite FAULT PATTERN
measured_despite() {
  inject_fault "$1"
  submit_witness "$1" plain
  assert_unharmed "$1" "$2"
  assert_exact "$1"
}

# survives_midway FAULT PATTERN: the record is true, or else PBS's own.
survives_midway() {
  submit_witness "$1" halves
  await_ready "$1"
  inject_fault "$1"
  release "$1"
  assert_unharmed "$1" "$2"
  if has_used "$1" cput_nodes; then assert_exact "$1"; else assert_no_split "$1"; fi
}

# setup refuses a broken configuration, so this goes round it, as a careless qmgr import would.
hand_config_to_mom() {
  local copy
  for copy in "$(mom_priv 1)"/hooks/cputally{,_launch}.CF; do
    set_aside "$copy"
    ln -s /etc/cputally/cputally.yaml "$copy"
  done
}

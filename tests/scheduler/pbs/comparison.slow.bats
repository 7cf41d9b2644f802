#!/usr/bin/env bats
# cluster: --stock --nodes 2
# Prints the table in docs/pbs.md.

load pbs
load cases

setup() { enter_job_directory; }

@test "the same jobs without cputally and with it" {
  names=(plain short threads children unwaited daemon leftover cancelled limit tasks nodes)
  for run in stock ours; do
    [[ $run == stock ]] || enable_cputally
    install -d -o "$CLUSTER_USER" $run
    pushd $run
    submit_cases
    for name in "${names[@]}"; do
      await "$name"
      echo "$name $(ledger_seconds "$name.ledger") $(cput_seconds "$name") $(used "$name" cput_user)" \
        "$(used "$name" cput_sys)"
    done >../$run.rows
    popd
  done
  join --nocheck-order stock.rows ours.rows | awk '
    BEGIN { print "# | job | used: user + system | stock cput | cput_user + cput_sys | cput |" }
    { printf "# | %s | %.2f + %.2f | %d | %.2f + %.2f | %d |\n", $1, $5, $6, $4, $8, $9, $7 }' >&3
  assert_equal "$(cd stock && cput_seconds daemon) $(cd ours && cput_seconds daemon)" '0 2'
}

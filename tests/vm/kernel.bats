# machines: v1 v2 hybrid | lumped
# tests/kernel and tests/abi, on layouts that the build machine lacks.

load guest

# kernel_tests HIERARCHY: none fails, and more pass than are skipped.
kernel_tests() {
  run "$CPUTALLY_BUILD/bin/kernel_test" --gtest_filter="*/$1" --gtest_brief
  ((status == 0))
  local passed skipped
  passed=$(sed -n 's/^\[ *PASSED *\] \([0-9]*\) .*/\1/p' <<<"$output")
  skipped=$(sed -n 's/^\[ *SKIPPED \] \([0-9]*\) .*/\1/p' <<<"$output")
  note "$passed passed, ${skipped:-0} skipped"
  ((passed > skipped))
}

only_in_full() { [[ -n $CPUTALLY_VM_FULL ]] || skip "only with --full"; }

@test "the kernel tests pass with the default hierarchy" {
  kernel_tests auto
}

@test "the kernel tests pass with \"hierarchy: v1\"" {
  [[ $CPUTALLY_VM != v2 ]] || skip "has no v1"
  only_in_full
  kernel_tests v1
}

@test "the kernel tests pass with \"hierarchy: v2\"" {
  only_in_full
  kernel_tests v2
}

@test "the ABI tests pass" {
  local case
  for case in life threads descriptors; do "$CPUTALLY_BUILD/bin/abi_test" $case; done
}

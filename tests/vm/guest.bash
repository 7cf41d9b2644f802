# shellcheck shell=bash
# What the tests inside a guest share. Their jobs are run by cputally-shepherd (shepherd.c).

# shellcheck source=tests/support/cluster.bash
. "$CPUTALLY_SOURCE/tests/support/cluster.bash"

[[ -f /etc/guest/command ]] || die "these tests change the machine, so only tests/vm/run starts them"

# Changes to an empty directory that any user can write.
enter_scratch() {
  mkdir -m 777 "/run/test-$BATS_SUITE_TEST_NUMBER"
  cd "/run/test-$BATS_SUITE_TEST_NUMBER" || return
}

configure() {
  mkdir -p /etc/cputally
  echo "$1" >/etc/cputally/cputally.yaml
}

# assert_measured RESULT LEDGER: the shepherd's RESULT is final, and agrees with the ledger.
assert_measured() {
  local is_final user system
  read -r is_final user system < <(jq -r '[.is_final, .final[]] | @tsv' "$1")
  assert_equal "$is_final" true && assert_matches_ledger "$2" "$user" "$system"
}

# note TEXT...: a line in the TAP stream, whether the test passes or not.
note() { echo "# $*" >&3; }

# shellcheck shell=bash
# The truth that cputally-workload writes down, and how near to it a record must be.

# ledger_seconds LEDGER...: prints "USER SYSTEM", summed over each process's latest line.
ledger_seconds() {
  awk '{ user[$1] = $2; kernel[$1] = $3 }
       END { if (!NR) { print "the ledger is empty" >"/dev/stderr"; exit 1 }
             for (p in user) { u += user[p]; s += kernel[p] }
             printf "%.3f %.3f\n", u, s }' "$@"
}

# is_ready LEDGER [PROCESSES]: that many processes have burned their load, and now wait.
is_ready() { [[ -f $1.ready ]] && (($(wc -l <"$1.ready") >= ${2:-1})); }

# assert_matches_ledger LEDGER USER SYSTEM [PERCENT]: the total is within 50 ms + 1%, and each part
# within 50 ms + PERCENT (5) of the total. Emulated machines set CPUTALLY_SLACK, in seconds.
assert_matches_ledger() {
  local truth
  truth=$(ledger_seconds "$1") || return
  awk -v truth="$truth" -v user="${2:-}" -v kernel="${3:-}" -v percent="${4:-5}" \
    -v slack="${CPUTALLY_SLACK:-0.05}" '
    function near(a, b, limit) { return a - b <= limit && b - a <= limit }
    BEGIN {
      split(truth, t); total = t[1] + t[2]; part = slack + total * percent / 100
      if (user ~ /^[0-9]/ && kernel ~ /^[0-9]/ && near(user + kernel, total, slack + total / 100) &&
          near(user, t[1], part) && near(kernel, t[2], part)) exit 0
      printf "recorded user \"%s\", system \"%s\"; the ledger has %s and %s\n", user, kernel, t[1], t[2]
      exit 1
    }' >&2
}

# assert_that EXPRESSION: arithmetic with fractions, as in: assert_that "$total < 0.2"
assert_that() {
  awk "BEGIN { exit !($1) }" && return
  echo "not true: $1" >&2
  return 1
}

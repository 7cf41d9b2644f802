# shellcheck shell=bash
# What every script shares: where the checkout is, messages, and waiting.

CPUTALLY_SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
export CPUTALLY_SOURCE

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
  say "$@"
  exit 1
}

# Ends the script with the status that test runners read as "skipped".
cannot_run() {
  say "$@"
  exit 77
}

# need_root WHAT_FOR
need_root() { ((EUID == 0)) || die "needs root to $1. Run it again with sudo."; }

# wait_until SECONDS COMMAND...: polls until COMMAND succeeds. Emulated machines stretch every
# limit by CPUTALLY_PATIENCE.
wait_until() {
  local deadline=$((SECONDS + $1 * ${CPUTALLY_PATIENCE:-1})) polls=0
  shift
  until "$@"; do
    if ((SECONDS > deadline)); then
      say "gave up waiting for: $*"
      return 1
    fi
    if ((++polls < 5)); then sleep 0.05; else sleep 0.3; fi
  done
}

# is_gone PID
is_gone() { ! kill -0 "$1" 2>/dev/null; }

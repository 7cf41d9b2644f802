#!/bin/bash
# The CPU that cputally run itself takes on a 30 s job, beside GNU time and prmon. PRMON names prmon
# (conda-forge has it) if it is not on PATH.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$(realpath "$0")")/../../scripts/lib/common.sh"

[[ -x /usr/bin/time ]] || cannot_run "needs GNU time"
prmon=${PRMON:-$(command -v prmon)} || say "found no prmon, so it is left out"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# time(1) and the shell count in milliseconds at best. The job is timed too, and what remains, less
# this program's own time, is the tool's.
cat >rusage.c <<'END'
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
static double ms(struct timeval t) { return t.tv_sec * 1e3 + t.tv_usec / 1e3; }
/* rusage FILE COMMAND...: appends the milliseconds of COMMAND's tree, and its own so far. */
int main(int argc, char** argv) {
  struct rusage used, own;
  int status;
  if (argc < 3) return 2;
  if (fork() == 0) _exit(execvp(argv[2], argv + 2));
  wait3(&status, 0, &used);
  FILE* file = fopen(argv[1], "a");
  getrusage(RUSAGE_SELF, &own);
  fprintf(file, "%f %f\n", ms(used.ru_utime) + ms(used.ru_stime), ms(own.ru_utime) + ms(own.ru_stime));
  return status != 0;
}
END
cc -O -static -o rusage rusage.c || cannot_run "needs a C compiler"

# measure NAME PROCESSES TOOL...: one line for the tool with its job, one for the job.
measure() {
  local name=$1-$2 job="for i in \$(seq $2); do sleep 30 & done; wait"
  ./rusage "$name.all" "${@:3}" ./rusage "$name.job" sh -c "$job" >/dev/null 2>&1
}

# One job of 1,000 processes costs too much to be repeated as often.
for processes in 1 1 1 1 1 1 1 1000; do
  ((processes == 1)) || wait
  measure cputally $processes "$CPUTALLY_BUILD/bin/cputally" run -- &
  sleep 0.2
  measure time $processes /usr/bin/time &
  sleep 0.2
  if [[ -n $prmon && ! -e prmon-$processes.begun ]]; then
    touch "prmon-$processes.begun"
    measure prmon $processes "$prmon" --interval 1 -- &
  fi
done
wait

milliseconds() { paste "$1.all" "$1.job" | awk '{ sum += $1 - $3 - $4 } END { print sum / NR }'; }

for processes in 1 1000; do
  what="cputally run on a 30 s job, $processes process(es)"
  ours=$(milliseconds "cputally-$processes")
  awk -v what="$what" -v a="$ours" -v b="$(milliseconds "time-$processes")" 'BEGIN {
    printf "%s\t%.2f ms\tGNU time\t%.2f ms\t%+.2f ms\tunder +3 ms\n", what, a, b, a - b }'
  [[ -z $prmon ]] || awk -v what="$what" -v a="$ours" -v b="$(milliseconds "prmon-$processes")" 'BEGIN {
    printf "%s\t%.2f ms\tprmon, each second\t%.0f ms\t%.0fx less\t20x less\n", what, a, b, b / a }'
done

# shellcheck shell=bash
# Comparing two sides that take turns, so that both meet the machine at the same speeds. Each side's
# figures are the lines of a file.

# quantile FRACTION FILE
quantile() { sort -g "$2" | awk -v at="$1" '{ value[NR] = $1 } END { print value[int(at * (NR - 1) + 1.5)] }'; }
median() { quantile 0.5 "$1"; }

# median_difference OURS THEIRS: turn by turn.
median_difference() { paste "$1" "$2" | awk '{ print $1 - $2 }' | median -; }

# Half the distance between the quartiles.
spread() { awk "BEGIN { print ($(quantile 0.75 "$1") - $(quantile 0.25 "$1")) / 2 }"; }

# On a throwaway cluster: the CPU time so far of the node's daemon and all that it has started.
node_microseconds() {
  awk '/^usage_usec/ { print $2 }' "$(findmnt -nf -t cgroup2 -o TARGET)/daemon/cpu.stat"
}

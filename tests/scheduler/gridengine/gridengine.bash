# shellcheck shell=bash
# Jobs are known by name here. Job NAME writes NAME.ledger.

load ../../support/cluster

export program=/usr/libexec/cputally/cputally-gridengine
export stubs=$SGE_ROOT/$SGE_CELL/common/cputally
export SGE_SINGLE_LINE=1

# submit NAME [QSUB OPTION...] <SCRIPT
submit() {
  as-user qsub -terse -cwd -j y -N "$1" -o "$1.out" "${@:2}" | cut -d. -f1 >"$1.id"
  [[ -s $1.id ]]
}

# submit_workload NAME KIND USER SYSTEM [QSUB OPTION...]
submit_workload() {
  submit "$1" "${@:5}" <<<"cputally-workload $PWD/$1.ledger $2 $3 $4; exit"
}

id_of() { cat "$1.id"; }

await_ready() { wait_until 90 is_ready "$1.ledger" "${2:-1}"; }

# records NAME: one JSON object for each record that qacct shows.
records() {
  qacct -j "$(id_of "$1")" 2>/dev/null | jq -Rsc 'split("=====\n")[1:][] | [
    split("\n")[] | capture("^(?<key>[a-z_]+) +(?<value>.*[^ ])")
    | if .key | test("^(ru_.time|cpu|failed|exit_status)$")
      then .value |= (match("[0-9.]+").string | tonumber) else . end] | from_entries'
}

has_records() { (($(records "$1" | wc -l) >= $2)); }

# await NAME [RECORDS]
await() { wait_until 120 has_records "$1" "${2:-1}"; }

# field NAME FIELD [CONDITION]: from the records that meet a condition in jq.
field() { records "$1" | jq -r "select(${3:-true}) | .$2"; }

# assert_record LEDGER NAME [CONDITION [PERCENT]]: one record has the ledger's times, and cpu is
# their sum.
assert_record() {
  local user system cpu
  read -r user system cpu < <(records "$2" |
    jq -rs "map(select(${3:-true})) | select(length == 1)[] | [.ru_utime, .ru_stime, .cpu] | @tsv")
  assert_matches_ledger "$1" "$user" "$system" "${4:-5}" &&
    assert_that "($cpu - $user - $system) ^ 2 < 0.003 ^ 2"
}

# assert_exact NAME [PERCENT]
assert_exact() { await "$1" && assert_record "$1.ledger" "$1" true "${2:-5}"; }

# Of a job whose time only we can see.
assert_stock_figure() {
  await "$1" && assert_that "$(field "$1" ru_utime) + $(field "$1" ru_stime) < 0.1"
}

assert_queues_in_service() { assert_equal "$(qselect -qs Eu 2>/dev/null)" ''; }

# load_value NODE NAME
load_value() { qhost -h "$1" -F "$2" | sed -n 's/.* hl:.*=//p'; }

# load_is NODE NAME COMPARISON, as in: load_is node1 cputally_1m_all.q '> 0.1'
load_is() {
  local value
  value=$(load_value "$1" "$2")
  [[ -n $value ]] && awk "BEGIN { exit !($value $3) }"
}

assert_measured_and_sensed() {
  enter_job_directory
  submit_workload sensed unwaited 0.2 0.8 -q other.q
  assert_exact sensed
  wait_until 30 load_is node1 cputally_1m_other.q '> 0.01'
  load_is node1 cputally_1m_all.q '== 0'
}

#!/usr/bin/env bats
# Selecting, grouping, findings, and the four formats.
# shellcheck disable=SC2154 # report.bash sets noon

load report

write_year() {
  {
    grid 1 80 20 100
    owner=bob end=$((noon + 86400)) host=n2.example.org grid 2 40 0 40
    owner=bob end=$((noon + 86400 * 40)) slots=4 queue=long grid 10 70 0 70
  } >acct
}

# on_terminal ARGUMENT...
on_terminal() { script -qec "stty cols 80; ${CPUTALLY_BUILD@Q}/bin/cputally report ${*@Q}" /dev/null </dev/null; }

@test "keys combine, and periods come in order" {
  write_year
  same "$(rows acct)" '[["bob",2,110],["alice",1,100]]'
  same "$(rows --by month,user acct)" '[["2026-01,alice",1,100],["2026-01,bob",1,40],["2026-02,bob",1,70]]'
}

@test "share, core-hours and efficiency follow from the records" {
  write_year
  same "$(picked '.total | [.system_share, .core_hours, .efficiency] | map(. * 1e4 | round)' acct)" \
    '[952,1667,3500]'
}

@test "--since includes its moment and --until does not, in local time" {
  write_year
  same "$(rows acct --by job --since 2026-01-01T12:00 --until 2026-01-02T12:00)" '[["1",1,100]]'
  same "$(rows acct --by job --since 2026-02)" '[["10",1,70]]'
  same "$(TZ=NZST-13 rows acct --by day --until 2026-01-03)" '[["2026-01-02",1,100]]'
}

@test "filters combine, and a short name stands for a long one" {
  write_year
  same "$(rows --user bob,carol --queue q acct)" '[["bob",1,40]]'
  same "$(rows acct --host n2)" '[["bob",1,40]]'
  same "$(rows acct --job 1 --month 2026-01)" '[["alice",1,100]]'
}

@test "a multi-node record is not charged to its first host" {
  same "$(pbs E 1.s exec_host=n1/0+n2/0 resources_used.cput=9 | rows --by host)" '[["(multi-node)",1,9]]'
}

@test "--sort and --top choose rows and leave the total alone" {
  write_year
  same "$(picked '[.total.jobs, .rows[].key]' acct --by job --sort efficiency --reverse --top 2)" '[3,"10","2"]'
  same "$(picked '[.rows[].key]' acct --by job --sort key)" '["1","2","10"]'
}

@test "how a job ran is claimed only where the record proves it" {
  {
    wall=10000 grid 1 10035 0 10035
    grid 2 390 0 390
    grid 3 50 0 50
    wall=1000 grid 4 0.5 0 0.5
    wall=1 grid 5 1.9 0 1.9
    slots=8 grid 6 700 0 700
    slots=8 wall=1000 grid 7 0.5 0 0.5
  } >acct
  same "$(picked '[.rows[].ran]' acct --by job --sort key)" \
    '["serial","threaded",null,"idle",null,"parallel",null]'
}

@test "findings come largest waste first" {
  for job in {1..20}; do wall=1000 grid "$job" 950 50 1000; done >acct
  {
    owner=bob slots=16 wall=1000 grid 21 950 50 1000
    owner=carol wall=1000 grid 22 7600 400 8000
    owner=dave wall=1000 grid 23 150 850 1000
    wall=1 grid 24 90000 0 90000
  } >>acct
  same "$(picked '.findings | map([.kind, .subject, (.waste_seconds | round)])' acct --findings)" \
    '[["impossible_record",null,90000],["one_core_of_many","bob",15000],["above_allocation","carol",7000],["high_system_share","23",800]]'
}

@test "a host or a user whose many jobs all have a high system share is a finding" {
  for job in {1..10}; do
    owner=u$job grid "$job" 95 5 100
    owner=u$job grid "1$job" 95 5 100
    owner=v$job host=sick grid "2$job" 50 50 100
  done >acct
  same "$(picked '.findings[0] | [.about, .subject, (.waste_seconds | round)]' acct --findings)" '["host","sick",450]'
}

@test "healthy jobs give no finding" {
  same "$(grid 1 95 5 100 | report --findings)" 'Nothing stands out.'
}

@test "journals tell what the scheduler alone would have missed" {
  { journal 1 0 n1 90 0 '{"scheduler_total_seconds": 15}' && journal 2 0 n1 10 0 '{"scheduler_total_seconds": 10}'; } >lines
  [[ $(report lines --findings) == *"1m15s  the scheduler alone would have missed 75% of the CPU time"* ]]
}

@test "names stay text in a spreadsheet, a page and a terminal" {
  owner='=1+1' name=$'<script>\e[2J,"' grid 1 1 1 2 >acct
  [[ $(report acct --by job --format csv) == *",'=1+1,\"<script>\\x1b[2J,\"\"\","* ]]
  run -0 report acct --by job --user '=1+1,<b>' --findings --format html
  [[ $output == *'&#60;script&#62;'* && $output != *'<script'* && $output != *'<b>,'* ]]
  [[ $(report acct --by job) != *$'\e'* ]]
}

@test "CSV has a header and a line a row, and leaves unknowns empty" {
  run -0 report --format csv - < <(pbs E 1.s resources_used.cput=36)
  same "$(cut -d, -f1-6 <<<"$output")" $'user,jobs,user_seconds,system_seconds,total_seconds,unsplit_seconds\nalice,1,,,36,36'
}

@test "the page has a column for each month, a bar for each row, and asks for nothing" {
  write_year
  end=$((noon + 86400 * 130)) grid 11 1 0 1 >>acct
  report acct --format html >page
  same "$(grep -o '<title>2026-[0-9]*' page | cut -d- -f2 | xargs)" '01 02 03 04 05'
  same "$(grep -c 'class="bar"' page)" 2
  run ! grep -E 'src=|href=|url\(|@import' page
}

@test "tables fit 80 columns, with a bar on a terminal only" {
  write_year
  owner=$(printf 'long%.0s' {1..30}) grid 123456789 9000000 5000000 99000000 >>acct
  export LC_ALL=C.UTF-8 NO_COLOR=1
  for by in user job job,user,host,day; do
    (($(report acct --by $by | wc -L) <= 80))
    (($(on_terminal acct --by $by | wc -L) <= 80))
  done
  (($(report acct --findings | wc -L) <= 80))
  [[ $(on_terminal acct --user alice) == *█▒* && $(report acct) != *█* ]]
  [[ $(on_terminal acct) != *$'\e'* && $(NO_COLOR='' TERM=xterm on_terminal acct) == *$'\e[34m'* ]]
}

@test "slow reading shows progress on a terminal" {
  mkfifo slow
  for job in {1..200}; do grid "$job" 1 1 2; done >acct
  { cat acct && sleep 1.2 && cat acct; } >slow 3>&- &
  [[ $(on_terminal slow) == *Reading* ]]
}

@test "wrong usage exits with 2 and names the remedy" {
  for words in '--by colour' '--since 01/02/2026' '--sort size' '--top 0' '--format xml' '--input lsf' \
    '--day 2026-1-1' '--since 2026-02 --until 2026-01'; do
    # shellcheck disable=SC2086
    run -2 report $words /dev/null
    [[ $output == *"${words%% *}"* ]]
  done
}

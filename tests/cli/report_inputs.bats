#!/usr/bin/env bats
# Files as people keep them, journals, and inputs that overlap.
# shellcheck disable=SC2094,SC2154 # hosts and their journals share names; bats sets stderr

load report

# Two jobs and 30 seconds in each format.
write_samples() {
  { pbs E 1.s resources_used.cput=00:00:10 && pbs E 2.s resources_used.cput=00:00:20; } >pbs.log
  { grid 1 9 1 10 && grid 2 19 1 20; } >grid.log
  printf '%s\n' 'JobID|User|TotalCPU' '1|a|00:00:10' '2|a|00:20.000' >sacct.log
  { ad 1 'RemoteSysCpu = 1.0' 'RemoteUserCpu = 9.0' && ad 2 'RemoteSysCpu = 1.0' 'RemoteUserCpu = 19.0'; } |
    head -n -1 >ads.log
  { journal 1 batch n1 9 1 && journal 2 batch n1 19 1; } >journal.log
}

count() { picked '.total | [.jobs, .total_seconds]' "$@"; }

@test "CRLF, a BOM, blank lines, a title, gzip and no last line break change nothing" {
  write_samples
  for file in *.log; do
    sed 's/$/\r/' "$file" >crlf
    { printf '\xef\xbb\xbf' && cat "$file"; } >bom
    sed G "$file" >blank
    { printf '%s\n' 'CPU use, for Ann' '' '[me@head ~]$ sacct -P -o JobID,User,TotalCPU' && cat "$file"; } >title
    tr '\n' '\r' <"$file" >cr
    gzip <"$file" >packed
    head -c -1 "$file" >open
    for form in "$file" crlf cr bom blank title packed open; do
      same "$file $form $(count "$form")" "$file $form [2,30]"
    done
  done
}

@test "a last record that is cut short is named, and never gives a wrong time" {
  write_samples
  for file in *.log; do
    for ((bytes = 2; bytes < 70; bytes += 3)); do
      [[ $file != sacct.log ]] || ((bytes < 14)) || break
      result=$(head -c -$bytes "$file" | picked '[.total.jobs, .total.total_seconds, .unreadable_lines]' 2>/dev/null)
      # Cut between two of its lines, an ad is whole, with no CPU time.
      [[ $result == '[2,30,0]' || $file$result == 'ads.log[2,10,0]' ]] ||
        same "$file $bytes $result" "$file $bytes [1,10,1]"
    done
  done
}

@test "sacct output that went through a spreadsheet is read" {
  printf '%s\n' '"jobid";"JOBNAME";"End";"TotalCPU"' '1;"a;""b";2026-01-01 12:00;0:00:10' ';;;' >sheet
  same "$(picked '[(.rows[] | .name, .end, .total_seconds), .unreadable_lines]' sheet --by job)" \
    '["a;\"b","2026-01-01T12:00:00",10,0]'
}

@test "a date that is ambiguous, or a spreadsheet's count of days, is unknown and said to be" {
  run --separate-stderr rows --by day - <<<$'JobID|End|TotalCPU\n1|01/02/2026 10:00|00:00:01\n2|46023.5|00:00:02'
  same "$output" '[[null,2,3]]'
  [[ $stderr == *"dates cannot be read"* ]]
}

@test "unreadable lines are counted, and the first few are named" {
  { grid 1 1 1 2 && grid 2 -5 1 2 && seq 100 110; } >acct
  run --separate-stderr -0 picked '[.total.jobs, .unreadable_lines]' acct
  same "$output" '[1,12]'
  same "${stderr_lines[0]}" 'cputally: acct:2: ru_utime "-5" is not seconds'
  same "${#stderr_lines[@]}" 6
}

@test "a file of no known format is an error, and an empty one is not" {
  echo 'Dear Ann,' >letter
  jq -n '{a: 1}' >other.json
  grid 1 1 1 2 | iconv -t UTF-16 >wide
  grid 1 1 1 2 | gzip | head -c -9 >torn.gz
  touch empty
  run -1 report letter
  [[ $output == "cputally: letter: no known format"* ]]
  run -1 report other.json
  run -1 report wide
  [[ $output == *UTF-16* ]]
  run -1 report torn.gz
  [[ $output == *"cut short"* ]]
  run -1 report missing
  run -1 report --input pbs <(grid 1 1 1 2)
  same "$(totals empty)" '[0,null,null,0,0]'
}

@test "an endless line is refused" {
  run -1 report /dev/zero
  [[ $output == *"limit of 8 MiB"* ]]
}

@test "a folder may mix formats and hold other files, and no file is read twice" {
  mkdir -p logs/old
  grid 1 1 1 2 | gzip >logs/old/accounting.gz
  pbs E 1.s resources_used.cput=5 >logs/20260101
  echo notes >logs/README
  ln -s .. logs/old/up
  run --separate-stderr -0 count logs logs/20260101
  same "$output" '[2,7]'
  [[ $stderr == *"logs/README: no known format"* ]]
}

@test "a run that is in two inputs counts once" {
  printf '%s\n' 'JobID|End|TotalCPU' '1|2026-01-20T00:00:00|00:00:01' '2|2026-02-02T00:00:00|00:00:02' >january
  printf '%s\n' 'JobID|End|TotalCPU' '2|2026-02-02T00:00:00|00:00:02' '3|2026-02-01T00:00:00|00:00:04' >february
  cp february copy
  same "$(count january february copy)" '[3,7]'
  same "$(count copy february january)" '[3,7]'
}

@test "journals: steps and nodes make one run, divided by host" {
  { journal 1 batch n1 1 0 '{"nodes": 2}' && journal 1 0 n1 10 5 '{"nodes": 2}'; } >n1
  journal 1 0 n2 20 4 '{"nodes": 2, "cores": 6}' >n2
  same "$(picked '.rows | map([.jobs, .total_seconds, .cores, .efficiency, .ran, .partial_jobs])' n1 n2 --by job)" \
    '[[1,40,8,0.05,"multi-node",0]]'
  same "$(picked '[.total.jobs, (.rows[] | [.key, .total_seconds, .efficiency])]' n1 n2 --by host)" \
    '[1,["n2",24,0.04],["n1",16,0.08]]'
  same "$(count n1 n2 --host n2)" '[1,24]'
  same "$(picked .total.partial_jobs n1)" 1
}

@test "journals: a rerun, another owner or a much later date is another run" {
  {
    journal 1 batch n1 1 0
    journal 1 batch n1 2 0 '{"run": "1"}'
    journal 1 batch n1 4 0 '{"user": "bob"}'
    journal 1 batch n1 8 0 '{"start": "2026-06-01T00:00:00Z", "end": "2026-06-01T00:01:00Z"}'
  } >lines
  same "$(rows lines --by job)" '[["1",1,8],["1",1,4],["1",2,3]]'
}

@test "journals: a line with no figure is unknown" {
  same "$(journal 1 batch n1 null null '{"quality": "partial"}' | totals)" '[1,null,null,null,null]'
}

@test "journals: lines are found in syslog, and count once beside the node's own copy" {
  journal 1 batch n1 1 2 >own
  {
    seq -f 'Jan  1 11:00:00 n1 kernel: message %g' 2000
    echo "Jan  1 12:00:00 n1 cputally: $(<own)"
    echo "2026-01-01T12:00:01+00:00 n2 cputally[7]: $(journal 2 batch n2 4 0)"
    echo 'Jan  1 12:00:00 n1 cputally: a complaint'
  } >syslog
  same "$(picked '[.total.jobs, .total.total_seconds, .unreadable_lines]' own syslog)" '[2,7,0]'
}

@test "journals give the split to the scheduler's record of the same run" {
  local torque='{"scheduler": "torque", "nodes": 2}'
  { pbs E 1.s exec_host=n1/0+n2/0 resources_used.cput=3 && pbs E 2.s resources_used.cput=100; } >log
  journal 1.s '' n1 10 2 "$torque" >n1
  journal 1.s '' n2 20 3 "$torque" >n2
  same "$(totals log n1 n2)" '[2,30,5,135,100]'
  same "$(picked '.findings | map([.kind, .waste_seconds])' log n1 n2 --findings)" \
    '[["missed_by_scheduler",32]]'
}

@test "journals are joined to a Slurm array by JobIDRaw, and not without it" {
  journal 12 batch n1 9 1 >lines
  same "$(printf '%s\n' 'JobID|JobIDRaw|TotalCPU' '10_2|12|00:00:01' | rows - lines --by job)" '[["10_2",1,10]]'
  run -1 report - lines <<<$'JobID|TotalCPU\n10_2|00:00:01'
  [[ $output == *JobIDRaw* ]]
}

@test "more journal lines than memory may hold are joined through a temporary file" {
  awk -v format=journal -v jobs=70000 -f "$BATS_TEST_DIRNAME/../benchmarks/report/generate.awk" >n1
  sed 's/"batch"/"0"/' n1 >n2
  same "$(picked '[.total.jobs, (.total.total_seconds / 2 | round)]' n1 n2)" \
    "$(picked '[70000, (.total.total_seconds | round)]' n1)"
  TMPDIR=/nonexistent run -1 report n1 n2
  [[ $output == *TMPDIR* ]]
}

@test "with no file it reads the scheduler's own folder, or its program, which must succeed" {
  mkdir -p home/server_priv/accounting bin
  pbs E 1.s resources_used.cput=5 >home/server_priv/accounting/20260101
  echo "PBS_HOME=$PWD/home" >pbs.conf
  same "$(PBS_CONF_FILE=pbs.conf count --input pbs </dev/null)" '[1,5]'
  printf '#!/bin/sh\nprintf "JobID|TotalCPU\\n1|00:00:07\\n"\n' | install /dev/stdin bin/sacct
  same "$(true | PATH=$PWD/bin:$PATH count --input slurm)" '[1,7]'
  echo 'exit 1' >>bin/sacct
  PATH=$PWD/bin:$PATH run -1 report --input slurm --local
  [[ $output == *"sacct failed"* ]]
}

#!/usr/bin/env bats
# What each scheduler's records add up to.
# shellcheck disable=SC2154 # bats sets stderr

load report

@test "PBS: a rerun counts twice, and an array only through its tasks" {
  {
    pbs S 1.s
    pbs R 1.s resources_used.cput=00:00:07
    pbs E 1.s resources_used.cput=00:00:05
    pbs E '2[].s' resources_used.cput=00:01:00
    pbs E '2[1].s' resources_used.cput=00:01:00
  } >log
  same "$(totals log)" '[3,null,null,72,72]'
  same "$(rows log --by job)" '[["2[1].s",1,60],["1.s",2,12]]'
}

@test "PBS: two nodes that burn 30 s each make 60 s, whatever cput says" {
  pbs E 1.s exec_host=n1/0*2+n2/0+n1/1 resources_used.cput=00:00:30 resources_used.cput_nodes=2 \
    resources_used.cput_user=45.5 resources_used.cput_sys=14.5 >log
  same "$(totals log)" '[1,45.5,14.5,60,0]'
  same "$(picked '.rows[0] | [.cores, .nodes, .ran]' log --by job)" '[4,2,"multi-node"]'
}

@test "PBS: one node's split never passes for the job's" {
  local ours=(exec_host=n1/0+n2/0 resources_used.cput_user=20 resources_used.cput_sys=10)
  same "$(pbs E 1.s "${ours[@]}" resources_used.cput=60 resources_used.cput_nodes=1 | totals)" \
    '[1,20,10,60,30]'
  same "$(pbs E 1.s "${ours[@]}" resources_used.cput=0 resources_used.cput_nodes=1 |
    picked '.total | [.total_seconds, .partial_jobs]')" '[30,1]'
}

@test "PBS: zeros from the launch, or a split that was taken back, are no split" {
  local value
  for value in 0 unknown; do
    same "$(pbs E 1.s resources_used.cput=9 resources_used.cput_{user,sys}=$value | totals)" \
      '[1,null,null,9,9]'
  done
}

@test "PBS: a record with no cput is unknown, and a limit is not usage" {
  same "$(pbs E 1.s Resource_List.cput=96:00:00 | totals)" '[1,null,null,null,null]'
}

@test "PBS: text in quotes or in a job's name is not an attribute" {
  pbs E 1.s jobname=a user=mallory resources_used.cput=5 'account="b resources_used.cput=9 c"' >log
  same "$(rows log --by user,account)" '[["alice,b resources_used.cput=9 c",1,5]]'
}

@test "Torque: seconds and HH:MM:SS are each read by their own form" {
  wall=11:59:30 pbs E 1.s exec_host=a/0-19+b/0-9,10-19 resources_used.cput=1725002 >log
  same "$(picked '.rows[0] | [.total_seconds, .wall_seconds, .cores]' log --by job)" \
    '[1725002,43170,40]'
}

@test "sacct: four runs of one id are four runs, and steps are not added" {
  local time
  echo 'JobID|State|TotalCPU' >out
  for time in 01:04:42 01:14:16 01:41:44 35:45.828; do
    printf '7|REQUEUED|%s\n7.batch|CANCELLED|%s\n' $time $time
  done >>out
  same "$(totals out)" '[4,null,null,16587.828,16587.828]'
}

@test "sacct: every form of duration is read, and CPUTime is not use" {
  printf '%s\n' 'CPUTimeRAW|JobID|TotalCPU' '9|1|8-15:40:36' '9|2|01:09:18' '9|3|01:05.753' >out
  same "$(rows out --by job)" '[["1",1,747636],["2",1,4158],["3",1,65.753]]'
}

@test "sacct: TRESUsageInTot gives the total of a step that reported none" {
  local header='JobID|TotalCPU|UserCPU|SystemCPU|TRESUsageInTot' zeros='00:00:00|00:00:00|00:00:00'
  same "$(printf '%s\n' "$header" "1|$zeros|cpu=00:10:00,mem=1K" | totals)" '[1,null,null,600,600]'
  same "$(printf '%s\n' "$header" "1|$zeros|" "1.0|$zeros|cpu=00:10:00" | totals)" \
    '[1,null,null,600,600]'
  same "$(printf '%s\n' "$header" '1|00:00:03|00:00:02|00:00:01|' "1.0|$zeros|cpu=00:10:00" \
    '1.batch|00:00:03|00:00:02|00:00:01|cpu=00:00:03' | totals)" '[1,2,1,603,600]'
}

@test "sacct: the zeros of sacct -X are unknown, unless the job never ran" {
  printf '%s\n' 'JobID|Elapsed|TotalCPU' '1|01:00:00|00:00:00' '2|00:00:00|00:00:00' >out
  same "$(rows out --by job)" '[["2",1,0],["1",1,null]]'
}

@test "sacct: jobs that have not ended are left out, and the user is told" {
  printf '%s\n' 'JobID|State|TotalCPU' '1|RUNNING|00:00:09' '2_[3-9]|PENDING|00:00:00' \
    '2_1|CANCELLED by 5|00:00:02' >out
  run --separate-stderr totals out
  same "$output" '[1,null,null,2,2]'
  [[ $stderr == *"have not ended: 2" ]]
}

@test "sacct: time above the allocation is kept and flagged" {
  printf '%s\n' 'JobID|User|NCPUS|Elapsed|UserCPU|SystemCPU' '1|a|2|00:26:34|1-16:59:47|00:00:00' >out
  same "$(picked '[.total.user_seconds, .total.above_allocation_jobs, .findings[].kind]' out --findings)" \
    '[147587,1,"above_allocation"]'
}

@test "sacct: a name may hold the delimiter or line breaks" {
  printf '%s\n' 'JobID|JobName|User|TotalCPU|Comment' '1|a|b|alice|00:00:01|' '2|c' d 'e|bob|00:00:02|' >out
  same "$(picked '[.rows[] | [.user, .name, .total_seconds]], .unreadable_lines' out --by job)" \
    $'[["bob","c\\nd\\ne",2],["alice","a|b",1]]\n0'
}

@test "sacct: pipes in the submit line do not move the columns after it" {
  printf '%s\n' 'JobID|SubmitLine|Suspended|SystemComment|SystemCPU|UID|User|UserCPU|WorkDir' \
    '1|sbatch --wrap a || b|00:00:00||00:00:01|1000|bob|00:00:02|/home' >out
  same "$(rows out)" '[["bob",1,3]]'
}

@test "sacct: a row that could be read in two ways is named, not guessed" {
  printf '%s\n' 'JobID|TotalCPU|JobName|User|Constraints' '1|00:00:01|a|b|c|d' '2|00:00:02|a|b|' >out
  run --separate-stderr rows out
  same "$output" '[["b",1,2]]'
  [[ $stderr == *"out:2: 6 fields where 5 are expected"* ]]
}

@test "sacct: --fields takes widths, abbreviations and any case, with any delimiter" {
  same "$(echo '00:00:05|1|bob|' | rows --fields 'totalc,JobID%20,user')" '[["bob",1,5]]'
  same "$(echo '00:00:05@@1@@bob' | rows --fields TotalCPU,JobID,User --delimiter @@)" '[["bob",1,5]]'
  same "$(printf '%s\n' 'User<>JobID<>TotalCPU' 'bob<>1<>00:00:05' | rows)" '[["bob",1,5]]'
}

@test "sacct: output that cannot give a right answer is refused with the remedy" {
  run -1 report - <<<'1|bob|00:00:05'
  [[ $output == *--fields* ]]
  run -1 report - <<<$'User|TotalCPU\nbob|00:00:05'
  [[ $output == *"without JobID"* ]]
  run -1 report - <<<$'JobID    User   TotalCPU\n----- ------- ----------\n1     bob       00:00:05'
  [[ $output == *"run it with -P"* ]]
}

@test "HTCondor: evicted runs count, and the last is not added twice" {
  ad 1 'RemoteUserCpu = 9990.0' 'RemoteSysCpu = 3361.0' 'NumJobStarts = 2' \
    'CumulativeRemoteUserCpu = 19822.0' 'CumulativeRemoteSysCpu = 6.807E+03' >ads
  same "$(totals ads)" '[2,19822,6807,26629,0]'
  same "$(rows ads --by host)" '[["n1",1,13351],[null,1,13278]]'
}

@test "HTCondor: our figure replaces the last run's alone" {
  ad 1 'RemoteUserCpu = 0.0' 'RemoteSysCpu = 0.0' 'NumJobStarts = 2' 'CumulativeRemoteUserCpu = 10.0' \
    'CumulativeRemoteSysCpu = 1.0' 'CpuTallyUserSeconds = 3.5' 'CpuTallySystemSeconds = 1.25' >ads
  same "$(totals ads)" '[2,13.5,2.25,15.75,0]'
}

@test "HTCondor: a figure of ours that is stale or not final does not lower HTCondor's" {
  local both=('RemoteUserCpu = 4.0' 'RemoteSysCpu = 1.0' 'CpuTallySystemSeconds = 0.5')
  same "$(ad 1 "${both[@]}" 'CpuTallyUserSeconds = 4.0' 'CpuTallyQuality = "running"' | totals)" \
    '[1,4,1,5,0]'
  same "$(ad 1 "${both[@]}" 'CpuTallyUserSeconds = 99.0' 'CpuTallyStartDate = 1' 'JobCurrentStartDate = 2' | totals)" \
    '[1,4,1,5,0]'
}

@test "HTCondor: history, -long, -json and -jsonl agree" {
  { ad 1 'RemoteUserCpu = 2.0' 'RemoteSysCpu = 1.0' && ad 2 'remoteusercpu = 4.0' 'RemoteSysCpu = 0.0'; } >long
  sed 's/^$/*** ClusterId = 1 Owner = "x"/' long >past
  jq -n '[{ClusterId: 1, RemoteUserCpu: 2, RemoteSysCpu: 1, ToE: {Owner: "x", RemoteUserCpu: 9}},
          {ClusterId: 2, RemoteUserCpu: 4, RemoteSysCpu: 0, Args: "a \"}\" b", L: [1, "x"]}]' >json
  jq -c '.[]' json >jsonl
  jq -c . json >flat
  for file in long past json jsonl flat; do same "$file $(totals $file)" "$file [2,6,1,7,0]"; done
}

@test "Grid Engine: cpu beyond user and system is unsplit" {
  same "$(grid 1 10.5 2 20 | totals)" '[1,10.5,2,20,7.5]'
  same "$(grid 1 0.000 0.000 20 | totals)" '[1,null,null,20,20]'
}

@test "Grid Engine: colons in a name, an account or a category move nothing" {
  {
    name=a:1:b grid 1 1 2 3
    account=p:8 grid 2 1 2 3
    category='-l h_rt=01:00:00' grid 3 1 2 3
    name=a:b account=c:d category='-l a=1:2' grid 4 1 2 3
  } >acct
  same "$(totals acct)" '[4,4,8,12,0]'
  same "$(picked '[.rows[] | [.key, .name]]' acct --by job,account)" \
    '[["1,sge","a:1:b"],["2,p:8","x"],["3,sge","x"],["4,c:d","a:b"]]'
}

@test "Grid Engine: Univa's milliseconds and 9.0's microseconds are the same day" {
  grid 1 1 2 3 | sed -E 's/:(17[0-9]{8})/:\1000/g' >acct
  echo "{\"job_number\":2,\"qname\":\"q\",\"end_time\":${noon}000000,\"usage\":{\"usage\":{\"cpu\":4}}}" >>acct
  same "$(rows acct --by day)" '[["2026-01-01",2,7]]'
}

@test "Grid Engine: parallel tasks add time to their job, but no job and no slots" {
  export pe=mpi slots=4
  { host=n2 pe_task=1.n2 grid 1 90 0 90 && grid 1 10 0 10 && task=3 grid 2 1 0 1; } >acct
  same "$(picked '[.rows[] | [.key, .jobs, .total_seconds, .efficiency, .ran]]' acct --by job)" \
    '[["1",1,100,0.25,"multi-node"],["2.3",1,1,0.0025,null]]'
  same "$(rows acct --by host --job 1)" '[["n2",1,90],["n1",1,10]]'
  same "$(tac acct | picked '.total | [.jobs, .total_seconds, .efficiency]' --job 1)" '[1,100,0.25]'
}

@test "Grid Engine: qacct's unmarked tasks join their job, and a rerun does not" {
  for start in 12:00:05 12:00:09 12:00:00 13:00:00; do
    printf '%s\n' ===== 'qname        q' 'jobnumber    1' 'granted_pe   mpi' \
      "start_time   Thu Jan  1 $start 2026" "end_time     Thu Jan  1 ${start:0:3}30:00 2026" 'cpu          2.5s'
  done >listing
  same "$(totals listing)" '[2,null,null,10,10]'
}

@test "a job number that has wrapped is another job" {
  { grid 1 1 0 1 && owner=bob grid 1 2 0 2 && submitted=$((noon - 500)) grid 1 4 0 4; } >acct
  same "$(rows acct --by job)" '[["1",1,4],["1",1,2],["1",1,1]]'
}

@test "public test data gives the totals that were computed apart from us" {
  local data=${CPUTALLY_DATA:-$BATS_TEST_DIRNAME/../../../shared/data} checked=0
  [[ -f $data/expected.tsv ]] || skip "no test data in $data"
  local -A list=([sonar]=S1 [apel]=S3 [reportseff]=S4)
  while IFS='|' read -r file scheduler jobs user system total note; do
    [[ $scheduler != scheduler && $scheduler != cgroupfs ]] || continue
    local source=${file#*/} fields=()
    if [[ $scheduler == slurm && -n ${list[${source%/*}]:-} ]]; then
      fields=(--fields "$(grep "^- ${list[${source%/*}]} " "$data/README.md" | cut -d'`' -f2)")
    fi
    [[ ! $note =~ R\ separately:\ ([0-9]+) ]] || ((jobs += BASH_REMATCH[1]))
    same "$file $(picked '[(.total | .jobs, .user_seconds, .system_seconds, .total_seconds), .unreadable_lines]' \
      "${fields[@]}" "$data/$file")" "$file [$jobs,${user:-null},${system:-null},${total:-null},0]"
    ((++checked))
  done < <(tr '\t' '|' <"$data/expected.tsv")
  ((checked >= 14))
}

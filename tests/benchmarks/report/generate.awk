# Prints the accounting records of a made-up cluster: awk -v format=NAME -v jobs=COUNT -f generate.awk

function clock(seconds) {
  return sprintf("%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

function slurm_time(seconds) {
  if (seconds >= 86400) return int(seconds / 86400) "-" clock(seconds % 86400)
  if (seconds >= 3600) return clock(seconds)
  return sprintf("%02d:%02d.%03d", seconds / 60, seconds % 60, seconds * 1000 % 1000)
}

# Twelve months of 28 days from the start of 2026, which is near enough.
function iso(epoch,    day) {
  day = int((epoch - 1767225600) / 86400)
  return sprintf("2026-%02d-%02dT%s", day / 28 + 1, day % 28 + 1, clock(epoch % 86400))
}

function gridengine() {
  printf "%s:%s:%s:%s:%s:%d:sge:0:%d:%d:%d:0:0:%d:%f:%f:%d.000000:0:0:0:0:%d:%d:0:%d.000000:%d:0:0:0:%d:%d:",
    queue, host, group, user, name, id, start - 30, start, end, wall, usr, sys, rand() * 4e6,
    rand() * 1e6, rand() * 99, rand() * 1e4, rand() * 1e4, rand() * 1e5, rand() * 1e4
  printf "NONE:defaultdepartment:%s:%d:0:%f:%f:%f:-q %s:0.000000:NONE:%d.000000:0:0\n",
    (cores > 1 ? "smp" : "NONE"), cores, usr + sys, rand() * 999, rand(), queue, rand() * 2e9
}

function pbs(    stamp, what) {
  stamp = iso(end)
  stamp = substr(stamp, 6, 2) "/" substr(stamp, 9, 2) "/2026 " substr(stamp, 12)
  what = sprintf("user=%s group=%s project=_pbs_project_default jobname=%s queue=%s ctime=%d " \
    "qtime=%d etime=%d start=%d exec_host=%s/0*%d exec_vnode=(%s:ncpus=%d:mem=4194304kb) " \
    "Resource_List.mem=4gb Resource_List.ncpus=%d Resource_List.nodect=1 Resource_List.place=pack " \
    "Resource_List.select=1:ncpus=%d:mem=4gb Resource_List.walltime=24:00:00", user, group, name,
    queue, start - 30, start - 30, start - 30, start, host, cores, host, cores, cores, cores)
  printf "%s;Q;%d.server;queue=%s\n", stamp, id, queue
  printf "%s;S;%d.server;%s resource_assigned.ncpus=%d\n", stamp, id, what, cores
  printf "%s;E;%d.server;%s session=%d end=%d Exit_status=0 resources_used.cpupercent=%d " \
    "resources_used.cput=%s resources_used.mem=%dkb resources_used.ncpus=%d " \
    "resources_used.vmem=%dkb resources_used.walltime=%s run_count=1\n", stamp, id, what,
    rand() * 1e5, end, 100 * usr / wall, clock(usr + sys), rand() * 4e6, cores, rand() * 8e6, clock(wall)
}

function slurm(    middle, times) {
  if (id == 1) print "JobID|JobName|User|Group|Account|Partition|State|Start|End|Elapsed|AllocCPUS|NNodes|NodeList|TotalCPU|UserCPU|SystemCPU"
  middle = "COMPLETED|" iso(start) "|" iso(end) "|" clock(wall) "|" cores "|1|" host
  times = slurm_time(usr + sys) "|" slurm_time(usr) "|" slurm_time(sys)
  print id "|" name "|" user "|" group "|" group "|" queue "|" middle "|" times
  print id ".batch|batch|||" group "||" middle "|" times
  print id ".extern|extern|||" group "||" middle "|00:00.001|00:00:00|00:00.001"
}

function htcondor(    i) {
  printf "ClusterId = %d\nProcId = 0\nOwner = \"%s\"\nAcctGroup = \"%s\"\nCmd = \"/home/%s/%s\"\n",
    id, user, group, user, name
  for (i = 1; i <= others; i++) printf "%s = %d\n", other[i], rand() ^ 8 * 1e7
  print "Requirements = (TARGET.Arch == \"X86_64\") && (TARGET.OpSys == \"LINUX\") && (TARGET.Disk >= RequestDisk) && (TARGET.Memory >= RequestMemory)"
  printf "JobStatus = 4\nQDate = %d\nJobStartDate = %d\nCompletionDate = %d\nNumJobStarts = 1\n",
    start - 30, start, end
  printf "RequestCpus = %d\nLastRemoteHost = \"slot1_1@%s\"\nRemoteWallClockTime = %d.0\n", cores, host, wall
  printf "RemoteUserCpu = %d.0\nRemoteSysCpu = %d.0\n", usr, sys
  printf "CumulativeRemoteUserCpu = %d.0\nCumulativeRemoteSysCpu = %d.0\n", usr, sys
  printf "*** ClusterId = %d ProcId = 0 Owner = \"%s\" CompletionDate = %d\n", id, user, end
}

function journal() {
  printf "{\"cputally\":1,\"scheduler\":\"slurm\",\"job\":\"%d\",\"step\":\"batch\",\"run\":\"0\"," \
    "\"host\":\"%s\",\"user\":\"%s\",\"group\":\"%s\",\"account\":null,\"queue\":\"%s\"," \
    "\"name\":\"%s\",\"cores\":%d,\"nodes\":1,\"start\":\"%s.000Z\",\"end\":\"%s.250Z\"," \
    "\"user_seconds\":%.3f,\"system_seconds\":%.3f,\"total_seconds\":%.3f,\"quality\":\"final\"," \
    "\"gap\":null,\"scheduler_user_seconds\":null,\"scheduler_system_seconds\":null," \
    "\"scheduler_total_seconds\":%.3f,\"cpu_factor\":null,\"recorded\":true}\n", id, host, user,
    group, queue, name, cores, iso(start), iso(end), usr, sys, usr + sys, id % 9 ? usr + sys : 0
}

BEGIN {
  others = split("BlockReadKbytes BlockReads BlockWriteKbytes BlockWrites BytesRecvd BytesSent " \
    "CommittedSlotTime CommittedSuspensionTime CoreSize CumulativeSlotTime CumulativeSuspensionTime " \
    "CurrentHosts DiskProvisioned DiskUsage DiskUsage_RAW ExecutableSize ExecutableSize_RAW ExitCode " \
    "ExitStatus ImageSize ImageSize_RAW JobCurrentStartExecutingDate JobFinishedHookDone " \
    "JobLeaseDuration JobNotification JobPrio JobRunCount JobUniverse LastJobLeaseRenewal " \
    "LastJobStatus LastMatchTime LastSuspensionTime MachineAttrCpus0 MachineAttrSlotWeight0 " \
    "MemoryProvisioned MinHosts NumCkpts NumCkpts_RAW NumJobCompletions NumJobMatches NumRestarts " \
    "NumShadowStarts NumSystemHolds OrigMaxHosts Rank RecentBlockReads RecentBlockWrites " \
    "RecentStatsLifetimeStarter RequestDisk RequestMemory ResidentSetSize ResidentSetSize_RAW " \
    "ScratchDirFileCount StatsLifetimeStarter TotalSubmitProcs TotalSuspensions TransferInputSizeMB " \
    "TransferInFinished TransferInStarted TransferOutFinished TransferOutStarted", other, " ")
  srand(1)
  for (id = 1; id <= jobs; id++) {
    person = int(rand() ^ 2 * 400)
    user = "user" person
    group = "group" person % 23
    host = "node" int(rand() * 500)
    queue = rand() < 0.7 ? "short" : "long"
    name = "job_" int(rand() * 1e4)
    cores = rand() < 0.6 ? 1 : 2 ^ int(1 + rand() * 5)
    wall = 1 + int(rand() ^ 4 * 80000)
    end = 1767225600 + 86400 + int(id / jobs * 334 * 86400)
    start = end - wall
    usr = int(wall * cores * (0.2 + rand() * 0.65) * 1000) / 1000
    sys = int(usr * rand() * (person == 7 ? 0.9 : 0.12) * 1000) / 1000
    if (format == "gridengine") gridengine()
    else if (format == "pbs") pbs()
    else if (format == "slurm") slurm()
    else if (format == "htcondor") htcondor()
    else journal()
  }
}

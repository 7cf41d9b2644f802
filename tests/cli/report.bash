# shellcheck shell=bash
# Records of every format, built from the few values that a test cares about.

setup() {
  bats_require_minimum_version 1.5.0
  export TZ=UTC
  cd "$BATS_TEST_TMPDIR" || return
}

report() { "$CPUTALLY_BUILD/bin/cputally" report "$@"; }

same() {
  [[ $1 == "$2" ]] && return
  printf 'expected: %s\n     got: %s\n' "$2" "$1" >&2
  return 1
}

# picked FILTER ARGUMENT...
picked() { report --format json "${@:2}" | jq -c "$1"; }
# Jobs, then user, system, total and unsplit seconds.
totals() { picked '.total | [.jobs, .user_seconds, .system_seconds, .total_seconds, .unsplit_seconds]' "$@"; }
rows() { picked '[.rows[] | [.key, .jobs, .total_seconds]]' "$@"; }

noon=1767268800 # 2026-01-01T12:00:00Z

# pbs TYPE JOB ATTRIBUTE...: later attributes replace the defaults.
pbs() {
  echo "01/01/2026 12:00:00;$1;$2;user=${owner:-alice} group=lab jobname=x queue=q" \
    "start=$((noon - 100)) exec_host=n1/0 end=$noon ${*:3} resources_used.walltime=${wall:-00:01:40}"
}

# grid JOB USER_TIME SYSTEM_TIME CPU; the variables below say the rest.
grid() {
  local took=${wall:-100} ended=${end:-$noon}
  echo "${queue:-q}:${host:-n1}:lab:${owner:-alice}:${name:-x}:$1:${account:-sge}:0:${submitted:-$((noon - 999))}:$((ended - took)):$ended:0:0:$took:$2:$3:0.0:0:0:0:0:0:0:0:0.0:0:0:0:0:0:0:NONE:dept:${pe:-NONE}:${slots:-1}:${task:-0}:$4:0.0:0.0:${category:--q q}:0.000000:${pe_task:-NONE}:0.000000:0:0"
}

# journal JOB STEP HOST USER_TIME SYSTEM_TIME [JSON to merge in]
journal() {
  jq -nc --arg job "$1" --arg step "$2" --arg host "$3" --argjson user "$4" --argjson system "$5" \
    --argjson more "${6:-null}" '{
      cputally: 1, scheduler: "slurm", job: $job, step: $step, run: "0", host: $host, user: "alice",
      group: "lab", account: null, queue: "q", name: "x", cores: 2, nodes: 1,
      start: "2026-01-01T11:58:20.000Z", end: "2026-01-01T12:00:00.000Z", user_seconds: $user,
      system_seconds: $system, total_seconds: ($user + $system), quality: "final", gap: null,
      scheduler_total_seconds: null, cpu_factor: null, recorded: true} + $more'
}

# ad CLUSTER 'NAME = VALUE'...
ad() {
  printf '%s\n' "ClusterId = $1" 'ProcId = 0' 'Owner = "alice"' 'JobStatus = 4' \
    "CompletionDate = $noon" 'RequestCpus = 1' 'LastRemoteHost = "slot1@n1"' "${@:2}" ''
}

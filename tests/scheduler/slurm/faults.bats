#!/usr/bin/env bats
# cluster: CLUSTER_SLURM_CONF=JobAcctGatherFrequency=0 --nodes 2
# mostly waits
# Whatever goes wrong with us, the job does not notice, and the record is right or Slurm's own.
# Polls are off, so that Slurm's own figure for these jobs is always next to nothing.

load slurm

# The job never waits for its workload, and says when it starts and ends.
start_job() {
  name=fault$BATS_TEST_NUMBER
  mark_log 1
  submit "$name" "date +%s.%N >$name.began; echo out; echo err >&2
    ($1 &) | cat; date +%s.%N >$name.ended; exit 3" \
    --nodelist node1
}

our_log_lines() { log_since_mark 1 | grep 'cputally:' || true; }

# assert_unharmed PATTERN: PATTERN is in the one line that we logged; without it there is none.
assert_unharmed() {
  await_job "$name"
  assert_equal "$(<"$name.out")" $'out\nerr'
  assert_equal "$(account_of "$name" State,ExitCode -X)" 'FAILED|3:0'
  assert_equal "$(sinfo --noheader --dead --format %N)$(sinfo --noheader --list-reasons)" ''
  our_log_lines >&2
  assert_equal "$(our_log_lines | wc -l)" $(($# ? 1 : 0))
  (($# == 0)) || our_log_lines | grep -Eq -- "$1"
  assert_that "$(delay_of "$name") < 2 + 1.5 * ${CPUTALLY_PATIENCE:-1}"
}

# Seconds in which slurmd had the job and its script was not running.
delay_of() {
  local launched finished
  launched=$(log_since_mark 1 | grep -m 1 'Launching batch' | cut -c 2-24)
  finished=$(log_since_mark 1 | grep -m 1 'done with' | cut -c 2-24)
  echo "($(date -d "${finished:?}" +%s.%N) - $(<"$1.ended")) +" \
    "($(<"$1.began") - $(date -d "${launched:?}" +%s.%N))"
}

# under FAULT exact|left_to_slurm [PATTERN]
under() {
  inject_fault "$1"
  start_job 'burn plain 0.05 0.25'
  assert_unharmed "${@:3}"
  "assert_$2" "$name"
}

# midway FAULT exact|left_to_slurm [PATTERN]
midway() {
  start_job 'burn halves 0.05 0.25'
  await_ready "$name"
  inject_fault "$1"
  let_go "$name"
  assert_unharmed "${@:3}"
  "assert_$2" "$name"
}

fault_none() { :; }

@test "with no fault, nothing is logged" { under none exact; }

@test "the library is missing" { under library-missing left_to_slurm 'libcputally.so.1: cannot open'; }
@test "the library has another ABI" { under library-wrong-abi left_to_slurm 'ABI version 2'; }
@test "the library throws" { under library-throwing left_to_slurm 'threw an exception'; }
@test "the library hangs" { under library-hanging left_to_slurm 'did not answer'; }

# Each thread's first fchmodat, which Slurm never calls, takes longer than the module will wait.
fault_cgroup_making_slow() {
  cluster-call cluster_spawn delayer strace --follow-forks --attach "$(node-daemon pid 1)" \
    --output /dev/null --trace fchmodat --inject fchmodat:delay_enter=2s:when=1
  on_heal kill "$(</run/cluster/delayer.pid)"
  wait_until 30 grep -q 'TracerPid:.[1-9]' "/proc/$(node-daemon pid 1)/status"
}

@test "a step that we gave up on before it began is not shown as using nothing" {
  inject_fault cgroup-making-slow
  start_job 'burn halves 0.05 0.25'
  await_ready "$name"
  wait_until 30 is_tidy 1
  assert_equal "$(cputally jobs --format json | jq length)" 0
  let_go "$name"
  assert_left_to_slurm "$name"
  our_log_lines | grep -q 'did not answer'
}

@test "the configuration is unreadable" { under config-unreadable left_to_slurm cputally.yaml; }
@test "the configuration is malformed" { under config-malformed left_to_slurm 'cputally.yaml:[0-9]'; }
@test "the configuration has an unknown key" { under config-unknown-key left_to_slurm 'yaml:1: .*intervall'; }
@test "the configuration is enormous" { under config-enormous left_to_slurm cputally.yaml; }
@test "the configuration is an alias bomb" { under config-alias-bomb left_to_slurm cputally.yaml; }

@test "no cgroups are mounted" { under cgroups-unmounted left_to_slurm cgroup; }
@test "cgroups are read-only" { under cgroups-read-only left_to_slurm 'Read-only'; }
@test "mkdir of a cgroup is refused" { under cgroup-mkdir-refused left_to_slurm cgroup; }
@test "the cgroup is removed midway" { midway cgroup-removed left_to_slurm removed; }
@test "a control file is empty" { midway counter-empty left_to_slurm cpu.stat; }
@test "a control file is cut short" { midway counter-cut-short left_to_slurm cpu.stat; }

fault_step_counter_reset() {
  echo 0 >"$(find /sys/fs/cgroup -path "*/slurm-$(id_of "$name")/step-batch/cpuacct.usage")"
}

@test "the step's v1 counter is reset midway" {
  configure_cputally <<<'hierarchy: v1'
  midway step-counter-reset exact
}

@test "every v1 counter is reset midway, and Slurm's own figure gives it away" {
  configure_cputally <<<'hierarchy: v1'
  submit reset 'burn halves 0.1 0.5' --nodelist node1
  await_ready reset
  inject_fault counter-reset
  let_go reset
  assert_exact reset
  journal_lines "$(id_of reset)" | jq -e '.quality == "partial" and (.recorded | not)'
}

@test "the state's disk is full" { under state-full exact 'No space'; }
@test "the state's disk is read-only" { under state-read-only exact 'Read-only'; }
@test "the state file is corrupted midway" { midway state-corrupt exact /run/cputally; }
@test "the state file is a newer version's" { midway state-newer exact 'newer cputally'; }
@test "the state file is from before a reboot" { midway state-from-another-boot exact; }
@test "the journal's disk is full" { under journal-full exact 'No space'; }
@test "the journal's disk is read-only" { under journal-read-only exact 'Read-only'; }
@test "a write to the journal never returns" { under journal-hanging exact 'took no line'; }
@test "the journal is a pipe" { under journal-fifo exact 'not a plain file'; }

# Lists a module that misbehaves before ours.
meddle() {
  [[ -z ${CLUSTER_SLURM_MODULE:-} ]] || skip "the meddling module is built for this host's Slurm"
  set_aside /etc/slurm/plugstack.conf
  echo "optional $CPUTALLY_BUILD/lib/standins/slurm-meddler.so $1" >/etc/slurm/plugstack.conf
  cputally setup slurm >/dev/null
}
fault_record_altered() { meddle alter-record; }
fault_descriptors_exhausted() { meddle exhaust-descriptors; }

@test "the record cannot be identified, and the journal still has the figure" {
  under record-altered left_to_slurm 'cannot identify'
  assert_journal_matches_ledger "$(id_of "$name")" "$name.ledger" 1
}

@test "descriptors are exhausted" { under descriptors-exhausted left_to_slurm 'Too many open files'; }

fault_uninstalled() { set_aside "$(dirname "$(module_file spank_cputally.so)")"; }

@test "the files are removed without setup --remove" {
  under uninstalled left_to_slurm
  assert_equal "$(as-user srun echo quiet 2>&1)" quiet
}

@test "one node of two lacks cputally, and gives Slurm's own figure for its share" {
  node=2 mount_on_node -t tmpfs tmpfs "$(dirname "$(module_file spank_cputally.so)")"
  # shellcheck disable=SC2016
  submit lacking 'srun sh -c "[ \$SLURMD_NODENAME = node1 ] && exec burn unwaited 0.3 0
    exec burn plain 0 0.5"' --nodes 2
  assert_exact lacking
  assert_equal "$(account_of lacking State -X)$(<lacking.out)" COMPLETED
  assert_equal "$(journal_lines "$(id_of lacking)" 2)" ''
}

@test "a waited-for child that leaves the cgroup keeps Slurm's figure" {
  submit escape 'burn halves 0.6 0.1; exit 3' --nodelist node1
  await_ready escape
  for mount in $(findmnt -nl -t cgroup,cgroup2 -o TARGET); do
    cat escape.ledger.ready >"$mount/cgroup.procs"
  done
  let_go escape
  assert_exact escape
  assert_equal "$(account_of escape ExitCode -X)" 3:0
  journal_lines "$(id_of escape)" | jq -e '.quality == "partial" and (.recorded | not)'
}

#!/usr/bin/env bats
bats_require_minimum_version 1.5.0
load ../support/private_node
load ../../scripts/lib/packages.sh

setup() { cd "$BATS_TEST_TMPDIR" && mkdir fs; }
teardown() { stop_node; }

# value PATTERN: of the series on standard input whose line holds PATTERN.
value() { grep -v '^#' | grep -F -- "$1" | awk '{ print $NF }'; }

need_prometheus() {
  ((EUID == 0)) || skip "needs root to unpack Prometheus"
  prometheus=$(unpack_packages "$(host_suite)" prometheus prometheus-node-exporter)/usr/bin ||
    skip "could not download Prometheus"
}

@test "each job has a user and a system counter, and the node has non-job time" {
  v2_group fs 100 20
  v2_group fs/slurmstepd.scope 60 10
  v2_group fs/slurmstepd.scope/job_7 30 5
  echo 0-3 >fs/slurmstepd.scope/job_7/cpuset.cpus
  run -0 cputally metrics --cgroup-root fs
  assert_equal "$(value 'jobid="7",mode="user"' <<<"$output")" 30
  assert_equal "$(value 'jobid="7",mode="system"' <<<"$output")" 5
  assert_equal "$(value cputally_job_cores <<<"$output")" 4
  assert_equal "$(value cputally_non_job_cpu_seconds_total <<<"$output")" 50
}

@test "what is unknown has no series" {
  mkdir -p fs/slurmstepd.scope/job_7
  run -0 --separate-stderr cputally metrics --cgroup-root fs
  [[ $output != *seconds_total* && $output == *'jobid="7",quality="unknown"} 1'* ]]
}

@test "non-job time is unknown while a job runs outside every counter" {
  v1_group fs/cpuacct 900000000000 80000 10000
  assert_equal "$(cputally metrics --cgroup-root fs | value cputally_non_job)" 900
  mkdir -p fs/freezer/slurm/uid_1000/job_7
  assert_equal "$(cputally metrics --cgroup-root fs | value cputally_non_job)" ''
  cputally top --cgroup-root fs -n 1 -d 0.1 | grep -E '^Non-job +- cores'
}

@test "no counter in the file falls when v1's tick ratio moves" {
  v1_group fs/cpuacct/torque/1.s 10000000000 1 0
  cputally metrics --cgroup-root fs --output m.prom
  v1_group fs/cpuacct/torque/1.s 11000000000 1 1
  cputally metrics --cgroup-root fs --output m.prom
  assert_equal "$(value mode= <m.prom | xargs)" '10 1'
}

@test "the file is replaced whole, readable by all, and alone in its directory" {
  v2_group fs/jobid/1.s 1 1
  mkdir out
  echo old >out/m.prom
  exec 7<out/m.prom
  (umask 077 && cputally metrics --cgroup-root fs --output out/m.prom)
  assert_equal "$(cat <&7) $(ls -A out) $(stat -c %a out/m.prom)" 'old m.prom 644'
  assert_equal "$(value cputally_jobs <out/m.prom)" 1
}

@test "a failure leaves the old file, and nothing but a plain file is replaced" {
  echo old >m.prom
  run -1 cputally metrics --cgroup-root nowhere --output m.prom
  run -1 cputally metrics --cgroup-root fs --output nowhere/m.prom
  [[ $output == *nowhere/m.prom* ]]
  ln -s m.prom link
  run -1 cputally metrics --cgroup-root fs --output link
  [[ -L link && $(<m.prom) == old ]]
}

@test "promtool accepts it, whatever the names, with two slots of one name" {
  need_prometheus
  v2_group fs 100 20
  v2_group fs/cputally 9 9
  v2_group 'fs/cputally/pbs-a%22b%5c%0a%ff%1b}' 1 1
  v2_group fs/htcondor 9 9
  v2_group fs/htcondor/condor_a_slot1@h 1 1
  v2_group fs/htcondor/condor_b_slot1@h 2 1
  cputally metrics --cgroup-root fs --output m.prom
  "$prometheus/promtool" check metrics <m.prom
  assert_equal "$(grep -F 'mode="user"' m.prom | sed 's/ [0-9.]*$//' | sort -u | wc -l)" 3
}

@test "a real job's time reaches Prometheus through node_exporter" {
  need_prometheus
  start_node v2 || skip "needs root and cgroup2"
  start_job slurmstepd.scope/job_7/step_batch/user/task_0 65534 cputally-workload ledger stay 0.4 0.2
  cat >"$(node_file /run/work/prometheus.yml)" <<EOF
scrape_configs: [{job_name: node, scrape_interval: 1s, static_configs: [{targets: ["127.0.0.1:9100"]}]}]
EOF
  wait_until 60 is_ready "$(node_file /run/work/ledger)"
  inside cputally metrics --output cputally.prom
  start_job monitor 0 "$prometheus/prometheus-node-exporter" --web.listen-address=127.0.0.1:9100 \
    --collector.disable-defaults --collector.textfile --collector.textfile.directory=/run/work
  start_job monitor 0 "$prometheus/prometheus" --web.listen-address=127.0.0.1:9090 \
    --config.file=prometheus.yml --storage.tsdb.path=/run/work/data
  query() {
    inside "$prometheus/promtool" query instant -o json http://127.0.0.1:9090 "$1" 2>/dev/null |
      jq -er '.[0].value[1] // empty' | grep .
  }
  local series='cputally_job_cpu_seconds_total{jobid="7",user="nobody",mode='
  wait_until 90 query "$series\"user\"}"
  assert_matches_ledger "$(node_file /run/work/ledger)" \
    "$(query "$series\"user\"}")" "$(query "$series\"system\"}")" 15
  assert_equal "$(query node_textfile_scrape_error)" 0
  assert_that "$(query cputally_non_job_cpu_seconds_total) > 0"
}

@test "the service runs the command of the prefix it was installed in" {
  cmake --install "$CPUTALLY_BUILD/cli" --prefix "$PWD/p" --component command >/dev/null
  grep -Fq "ExecStart=\"$PWD/p/bin/cputally\" metrics" p/lib/systemd/system/cputally-metrics.service
  command -v systemd-analyze >/dev/null || skip "needs systemd-analyze"
  run -0 systemd-analyze verify --man=no "$PWD"/p/lib/systemd/system/cputally-metrics.{service,timer}
  [[ $output != *cputally-metrics* ]]
}

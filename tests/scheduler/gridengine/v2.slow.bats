#!/usr/bin/env bats
# cluster: --cgroups v2

load gridengine

@test "with cgroup v2 alone, a job is exact and its queue has load" { assert_measured_and_sensed; }

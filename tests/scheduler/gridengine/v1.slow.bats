#!/usr/bin/env bats
# cluster: --cgroups v1

load gridengine

@test "with cgroup v1 alone, a job is exact and its queue has load" { assert_measured_and_sensed; }

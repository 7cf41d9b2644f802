#!/usr/bin/env bats
# cluster: --cgroups v1
load pool

@test "on a v1 host that lacks the hierarchies HTCondor wants, jobs get cgroups of ours" {
  enter_job_directory
  submit unwaited node1 'burn unwaited 0.5 0'
  assert_figure recorded unwaited
}

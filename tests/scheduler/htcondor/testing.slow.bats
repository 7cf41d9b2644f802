#!/usr/bin/env bats
# cluster: CLUSTER_HTCONDOR_NO_CGROUPS=node2 --nodes 2 --cgroups v2 --suite forky
load pool

@test "every quick test passes on Debian testing's HTCondor too" {
  [[ $(condor_config_val CONDOR_VERSION) != 23.* ]]
  "$BATS_ROOT/bin/bats" --tap "$BATS_TEST_DIRNAME"/{accuracy,faults,setup,transparency}.bats 3>&-
}

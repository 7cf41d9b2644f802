cputally_test(census_test unit cli)

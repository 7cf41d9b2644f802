cputally_test(admin_test unit admin)

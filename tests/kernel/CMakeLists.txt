cputally_test(kernel_test kernel node cgroupv1 nlohmann_json::nlohmann_json)

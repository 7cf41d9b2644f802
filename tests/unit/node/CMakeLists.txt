cputally_test(node_test unit node cgroupv1 cgroupv2 nlohmann_json::nlohmann_json)

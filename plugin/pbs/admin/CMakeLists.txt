cputally_adapter(pbs nlohmann_json::nlohmann_json)

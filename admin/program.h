// Running a scheduler's client programs. No shell is involved.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "core/result.h"

namespace cputally::admin {

struct Invocation {
  std::vector<std::string> arguments;  // the first is the program, looked up on PATH
  std::string input;
  std::vector<std::string> environment;  // NAME=VALUE, over our own
  std::chrono::milliseconds deadline = std::chrono::seconds(60);
};

struct Outcome {
  int status;  // 128 + N after signal N
  std::string output;
  std::string errors;
};

// Fails only if the program cannot be started (ENOENT if there is none), or overruns its deadline
// (ETIMEDOUT), when it is killed with its process group.
Result<Outcome> run_program(const Invocation& invocation);

// The output of a program that must succeed; else an error that quotes its complaint.
Result<std::string> output_of(const Invocation& invocation);

// Where `name` is in the first of `folders` that has it, else on PATH.
std::optional<std::string> find_program(const std::string& name,
                                        std::vector<std::string> folders = {});

// `word` as a shell must be given it, for commands that we print.
std::string shell_quoted(std::string_view word);

}  // namespace cputally::admin

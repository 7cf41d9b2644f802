// A node whose jobs start in a scratch cgroup, with state and journal in a scratch folder.
#pragma once

#include <nlohmann/json.hpp>

#include "cgroupv1/groups.h"
#include "node/job.h"
#include "node/proc.h"
#include "tests/kernel/burner.h"
#include "tests/support/printers.h"
#include "tests/support/tree.h"

namespace cputally::test {

// The parameter is the configuration's `hierarchy`.
class RealCgroups : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (::geteuid() != 0) GTEST_SKIP() << "needs root, to make cgroups";
    tree_.write("config", concat("hierarchy: ", GetParam(), "\njournal: ", tree_.path("journal")));
    Node& first = new_node();
    const auto chosen = first.cgroups().for_own_groups(first.config().hierarchy);
    if (!chosen) GTEST_SKIP() << chosen.error().message;
    if (is_v1(**chosen) && !cgroupv1::can_make_groups()) GTEST_SKIP() << "built without libcgroup";
    if (::faccessat((*chosen)->root(), "memory.limit_in_bytes", F_OK, 0) == 0 &&
        std::getenv("CPUTALLY_VM") == nullptr) {
      GTEST_SKIP() << "cpuacct is mounted with memory, which is not ours to change";
    }
    hierarchy_ = *chosen;
    origin_ = child_path(cgroup_of(0), concat("scratch-", ::getpid()));
    ASSERT_EQ(error_of(hierarchy_->create(origin_)), "");
  }

  void TearDown() override {
    burners_.clear();
    if (hierarchy_ == nullptr) return;
    EXPECT_EQ(error_of(release_own_group(*hierarchy_, {.path = origin_, .origin = cgroup_of(0)})),
              "");
  }

  static bool is_v1(const Hierarchy& hierarchy) { return hierarchy.version() == CgroupVersion::v1; }

  // As a new process would have.
  Node& new_node(const std::string& name = "") {
    return *nodes_.emplace_back(
        Node::open({.config_path = tree_.path("config"),
                    .name = name,
                    .log = [this](LogLevel, const std::string& line) { log_.push_back(line); },
                    .state_directory = tree_.path("run")})
            .value());
  }

  Job& open(JobSpec spec = {}, const std::string& node_name = "") {
    if (spec.info.scheduler.empty()) spec.info.scheduler = "test";
    if (spec.info.id.empty()) spec.info.id = concat(::getpid());
    return *jobs_.emplace_back(Job::open(new_node(node_name), std::move(spec)).value());
  }

  // In the scratch cgroup, or in `below` it.
  Burner& new_burner(const std::string& below = "") {
    Burner& burner = *burners_.emplace_back(std::make_unique<Burner>());
    const std::string path = below.empty() ? origin_ : child_path(origin_, below);
    EXPECT_EQ(error_of(hierarchy_->create(path)), "");
    EXPECT_EQ(error_of(hierarchy_->attach(path, burner.pid())), "");
    burner.forget_the_past();
    return burner;
  }

  Burner& attached_to(Job& job, const std::string& below = "") {
    Burner& burner = new_burner(below);
    EXPECT_EQ(error_of(job.attach(burner.pid())), "");
    return burner;
  }

  std::string cgroup_of(pid_t pid) {
    return nodes_[0]->cgroups().path_of(*hierarchy_, read_proc(pid, "cgroup").value()).value();
  }

  std::vector<std::string> children(const std::string& below) {
    return list_directory(child_path(origin_, below), EntryKind::directory, hierarchy_->root())
        .value();
  }

  std::vector<std::string> state_files() { return nodes_[0]->store()->names().value(); }

  std::vector<nlohmann::json> journal_lines() {
    std::vector<nlohmann::json> lines;
    const std::string text = tree_.read("journal");
    for (std::string_view rest = text; !rest.empty();) {
      lines.push_back(nlohmann::json::parse(take_until(rest, '\n')));
    }
    return lines;
  }

  // The total within 50 ms + 1%, and each part within 50 ms + 5% of the total.
  static testing::AssertionResult agrees(const CpuTime& ours, const CpuTime& truth) {
    const char* emulated = std::getenv("CPUTALLY_SLACK");
    const double slack = parse_number<double>(emulated != nullptr ? emulated : "").value_or(0.05);
    const double total = to_seconds(truth.total());
    if (std::abs(to_seconds(ours.total()) - total) <= slack + total / 100 &&
        std::abs(to_seconds(ours.user - truth.user)) <= slack + total / 20 &&
        std::abs(to_seconds(ours.system - truth.system)) <= slack + total / 20) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << testing::PrintToString(ours) << ", but the truth is "
                                       << testing::PrintToString(truth);
  }

  Tree tree_;
  std::vector<std::string> log_;
  std::vector<std::unique_ptr<Node>> nodes_;
  std::vector<std::unique_ptr<Job>> jobs_;
  std::vector<std::unique_ptr<Burner>> burners_;
  const Hierarchy* hierarchy_ = nullptr;
  std::string origin_;
};

}  // namespace cputally::test

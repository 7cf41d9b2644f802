// A throwaway directory whose files a test declares in a few lines.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

namespace cputally::test {

class Tree {
 public:
  Tree() : root_(std::filesystem::temp_directory_path() / "cputally-test-XXXXXX") {
    if (::mkdtemp(root_.data()) == nullptr) throw std::runtime_error("cannot create " + root_);
  }
  Tree(std::initializer_list<std::pair<std::string, std::string>> files) : Tree() {
    for (const auto& [name, content] : files) write(name, content);
  }
  Tree(const Tree&) = delete;
  ~Tree() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  const std::string& root() const { return root_; }
  std::string path(const std::string& name) const { return root_ + "/" + name; }

  // Rewrites in place, as the kernel does, so that held descriptors see the change.
  void write(const std::string& name, const std::string& content) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << content;
  }

  std::string read(const std::string& name) const {
    std::ostringstream content;
    content << std::ifstream(path(name), std::ios::binary).rdbuf();
    return content.str();
  }

 private:
  std::string root_;
};

}  // namespace cputally::test

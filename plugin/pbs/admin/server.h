// Questions and orders for the PBS server, through its own commands.
#pragma once

#include <vector>

#include "plugin/pbs/admin/site.h"

namespace cputally::pbs {

using Listing = std::map<std::string, Attributes, std::less<>>;  // by the object's name

// What `qmgr -c 'list KIND'` prints.
Listing parse_listing(std::string_view text);

// Whether a comma-separated attribute has `item`.
bool lists(std::string_view attribute, std::string_view item);

enum class Content { script, config };

// The directive that gives `hook` that content, with the content inside it.
std::string import_directive(std::string_view hook, Content kind, std::string_view content);

class Server {
 public:
  explicit Server(Site site) : site_(std::move(site)) {}

  Result<Listing> list(const std::string& kind) const;
  Result<std::string> content(const std::string& hook, Content kind) const;
  Status order(const std::string& directives) const;

  // The output of one of PBS_EXEC/bin.
  Result<std::string> ask(std::vector<std::string> command, std::string input = "") const;

 private:
  Site site_;
};

}  // namespace cputally::pbs

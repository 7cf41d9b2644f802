#include "plugin/pbs/admin/server.h"

#include "admin/program.h"

namespace cputally::pbs {
namespace {

const char* media_type(Content kind) {
  return kind == Content::script ? "application/x-python" : "application/x-config";
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    unsigned bits = 0;
    for (size_t i = 0; i < group.size(); ++i) {
      bits |= unsigned{static_cast<unsigned char>(group[i])} << (16 - 8 * i);
    }
    for (size_t i = 0; i < 4; ++i) {
      text += i <= group.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
    }
  }
  return text;
}

}  // namespace

Listing parse_listing(std::string_view text) {
  Listing listing;
  Attributes* object = nullptr;
  std::string* value = nullptr;
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    if (trim(line).empty() || line.starts_with('#')) continue;
    if (line.starts_with('\t')) {
      if (value != nullptr) *value += trim(line);
    } else if (!line.starts_with(' ')) {
      take_until(line, ' ');
      object = &listing[std::string(trim(line))];
    } else if (object != nullptr) {
      value = &(*object)[std::string(trim(take_until(line, '=')))];
      *value = trim(line);
    }
  }
  return listing;
}

bool lists(std::string_view attribute, std::string_view item) {
  while (!attribute.empty()) {
    if (trim(take_until(attribute, ',')) == item) return true;
  }
  return false;
}

std::string import_directive(std::string_view hook, Content kind, std::string_view content) {
  return concat("import hook ", hook, ' ', media_type(kind), " base64 -\n", base64(content),
                "\n\n");
}

Result<Listing> Server::list(const std::string& kind) const {
  const auto outcome = admin::run_program({{site_.exec + "/bin/qmgr", "-c", "list " + kind}});
  if (!outcome) return pass(outcome);
  // A refusal to show hooks comes with status 0.
  if ((outcome->output + outcome->errors).find("is unauthorized") != std::string::npos) {
    return fail("PBS lets only root on its server's host manage hooks: run this as root on ",
                site_.server);
  }
  if (outcome->status != 0) {
    std::string_view errors = outcome->errors;
    return fail("qmgr cannot list ", kind, " on ", site_.server, ": ", take_until(errors, '\n'));
  }
  return parse_listing(outcome->output);
}

Result<std::string> Server::content(const std::string& hook, Content kind) const {
  return ask({"qmgr", "-c", concat("export hook ", hook, ' ', media_type(kind), " default")});
}

Status Server::order(const std::string& directives) const {
  const auto done = ask({"qmgr", "-a"}, directives);
  if (!done) return pass(done);
  return {};
}

Result<std::string> Server::ask(std::vector<std::string> command, std::string input) const {
  command.front() = concat(site_.exec, "/bin/", command.front());
  return admin::output_of({std::move(command), std::move(input)});
}

}  // namespace cputally::pbs

#include "core/yaml_entries.h"

#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>

namespace cputally {
namespace {

// Events rather than YAML::Load: yaml-cpp 0.6 has no limit on depth.
class EntryCollector final : public YAML::EventHandler {
 public:
  std::vector<YamlEntry> entries;

  void OnDocumentStart(const YAML::Mark& mark) override {
    // On a stray comma yaml-cpp reports empty documents for ever.
    if (++documents_ > 8) refuse(mark, kExpected);
  }
  void OnDocumentEnd() override {}

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {
    if (expect_ == Expect::key) refuse(mark, kExpected);
    if (expect_ != Expect::document) refuse_nesting(mark);
    expect_ = Expect::key;
  }
  void OnMapEnd() override { expect_ = Expect::document; }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/,
                       YAML::anchor_t /*anchor*/, YAML::EmitterStyle::value /*style*/) override {
    if (expect_ == Expect::item) refuse_nesting(mark);
    if (expect_ != Expect::value) refuse(mark, kExpected);
    entries.back().is_list = true;
    expect_ = Expect::item;
  }
  void OnSequenceEnd() override { expect_ = Expect::key; }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& text) override {
    if (expect_ == Expect::document) refuse(mark, kExpected);
    if (expect_ == Expect::key) {
      entries.push_back({.key = text, .line = mark.line + 1});
      expect_ = Expect::value;
      return;
    }
    entries.back().values.push_back(text);
    if (expect_ == Expect::value) expect_ = Expect::key;
  }

  void OnNull(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override {
    if (expect_ == Expect::key) refuse(mark, kExpected);
    if (expect_ == Expect::value) expect_ = Expect::key;
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override {
    refuse(mark, "YAML aliases are not allowed; write the value out");
  }

 private:
  enum class Expect { document, key, value, item };
  static constexpr const char* kExpected =
      R"(expected "key: value", with a space after the colon; start a title with #)";

  [[noreturn]] static void refuse(const YAML::Mark& mark, const std::string& why) {
    throw YAML::ParserException(mark, why);
  }
  [[noreturn]] void refuse_nesting(const YAML::Mark& mark) const {
    refuse(mark, concat("nothing can be nested under \"", entries.back().key,
                        "\"; every key starts at the left margin"));
  }

  Expect expect_ = Expect::document;
  int documents_ = 0;
};

// yaml-cpp knows neither a carriage return alone as a line end, nor the no-break space that comes
// with text pasted from a web page.
std::string with_plain_blanks(std::string text) {
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  for (size_t at = 0; (at = text.find("\u00a0", at)) != std::string::npos;)
    text.replace(at, 2, " ");
  return text;
}

// yaml-cpp's own words for these mistakes do not name them.
std::string explain_mistake(const std::string& message) {
  if (message == YAML::ErrorMsg::MAP_VALUE) {
    return R"(this line or the one above is not "key: value" at the left margin; start a title with #)";
  }
  if (message == YAML::ErrorMsg::UNKNOWN_TOKEN) {
    return "a character that YAML does not allow there, such as the ` of a Markdown fence, or a "
           "tab";
  }
  return message;
}

}  // namespace

Result<std::vector<YamlEntry>> read_yaml_entries(std::string_view text, std::string_view origin) {
  std::istringstream stream(with_plain_blanks(std::string(text)));
  EntryCollector collector;
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(collector)) {
    }
  } catch (const YAML::Exception& error) {
    return fail(origin, ':', error.mark.line + 1, ": ", explain_mistake(error.msg));
  }
  return std::move(collector.entries);
}

}  // namespace cputally

// HTCondor's history files, and the output of condor_history with -long, -json or -jsonl.
#include "report/json_members.h"
#include "report/readers/htcondor_ad.h"

namespace cputally::report {
namespace {

// The name in "NAME = VALUE", if the line is that.
[[gnu::always_inline]] inline std::string_view attribute_name(std::string_view line,
                                                              size_t equals) {
  if (equals == std::string_view::npos || !is_word_character(line[0])) return {};
  return unpadded({line.data(), equals});
}

// A history file ends each ad with a "***" banner, and -long with a blank line.
class AdsReader final : public Reader {
 public:
  explicit AdsReader(ReaderOutput& output) : output_(output) {}

  void read(const Line& line) override {
    const std::string_view text(line.text.data(), line.text.size());
    const size_t equals = text.find('=');
    if (const std::string_view name = attribute_name(text, equals); !name.empty()) {
      const AdKey key = kAdKeys[name];
      if (key != AdKey::other) set(key, unpadded(text.substr(equals + 1)), line);
      if (!line.ended) end_of_input(line, /*broken=*/banners_);
    } else if (text.starts_with("***")) {
      banners_ = true;
      end_paragraph();
      deliver();
    } else if (unpadded(text).empty()) {
      if (!banners_) end_paragraph();
    } else if (line.ended) {
      output_.unreadable(line.number, "not NAME = VALUE");
    } else {
      end_of_input(line, /*broken=*/true);
    }
  }

  void finish() override {
    end_paragraph();
    deliver();
  }

 private:
  void set(AdKey key, std::string_view value, const Line& line) {
    if (value.size() >= 2 && value.front() == '"' && value.back() == '"') {
      value = value.substr(1, value.size() - 2);
    } else if (equal_in_any_case(value, "undefined")) {
      return;
    } else if (!line.ended && value.starts_with('"')) {
      cut_ = true;
    }
    // HTCondor writes CPU times with a decimal point.
    if (!line.ended && key >= AdKey::last_user && value.find('.') == value.npos) cut_ = true;
    paragraph_.set(key, value, line.number);
  }

  // A stray blank line must not make two jobs of one: a new ad repeats something of the last.
  void end_paragraph() {
    if ((paragraph_.present() & ad_.present()) != 0) deliver();
    if (ad_.present() == 0) {
      std::swap(ad_, paragraph_);
    } else {
      ad_.absorb(paragraph_);
    }
    paragraph_.clear();
  }

  void deliver() {
    if (ad_.present() != 0) previous_ = ad_.present();
    ad_.deliver(output_);
  }

  void end_of_input(const Line& line, bool broken) {
    constexpr uint64_t kVital = Ad::bit(AdKey::cluster) | Ad::bit(AdKey::owner) |
                                Ad::bit(AdKey::last_user) | Ad::bit(AdKey::last_system);
    if (paragraph_.present() == 0) {
      if (broken) output_.unreadable(line.number, kCutShort);
      return;
    }
    end_paragraph();
    if (!broken && !cut_ && (previous_ & kVital & ~ad_.present()) == 0) return;
    output_.unreadable(line.number, kCutShort);
    ad_.clear();
  }

  ReaderOutput& output_;
  Ad ad_;
  Ad paragraph_;
  uint64_t previous_ = 0;
  bool banners_ = false;
  bool cut_ = false;
};

class JsonAdsReader final : public Reader {
 public:
  explicit JsonAdsReader(ReaderOutput& output) : output_(output) {}

  void read(const Line& line) override {
    const bool between_ads = json_.depth() == 0;
    const bool understood = json_.feed(
        line.text,
        [&](std::string_view name, std::string_view value) {
          const AdKey key = kAdKeys[name];
          if (key != AdKey::other && json_.depth() == 1) ad_.set(key, value, line.number);
        },
        [&] {
          if (ad_.present() == 0)
            output_.unreadable(line.number,
                               "not an HTCondor job ad, and other JSON has one record a line");
          ad_.deliver(output_);
        });
    last_line_ = line.number;
    // With -jsonl an ad that is still open at the end of its line never closes.
    const bool torn = between_ads && json_.depth() > 0 && ad_.present() != 0 &&
                      line.text.starts_with('{') && !line.text.ends_with(',');
    if (understood && !torn) return;
    if (!line.ended && json_.depth() > 0) return;
    output_.unreadable(line.number, "not JSON");
    if (between_ads || json_.depth() < 0) {
      json_.reset();
      ad_.clear();
    }
  }

  void finish() override {
    if (json_.depth() > 0) output_.unreadable(last_line_, kCutShort);
  }

 private:
  ReaderOutput& output_;
  JsonMembers json_;
  Ad ad_;
  uint64_t last_line_ = 0;
};

bool begins_ads(std::string_view line, const ReaderOptions& /*options*/) {
  const size_t equals = line.find(" = ");
  const std::string_view name = attribute_name(line, equals);
  return !name.empty() && std::ranges::all_of(name, is_word_character) &&
         kAdKeys[name] != AdKey::other;
}

bool begins_json_ads(std::string_view line, const ReaderOptions& /*options*/) {
  return line == "[" || line == "[]" || line == "{" || line == "[{" ||
         ((line.starts_with('{') || line.starts_with('[')) && has_member(line, "\"ClusterId\""));
}

}  // namespace

// The lines above the first attribute that we know are attributes that we do not need.
constinit const Format kCondorAds{"htcondor", begins_ads, open_reader<AdsReader>, true};
constinit const Format kCondorJson{"htcondor", begins_json_ads, open_reader<JsonAdsReader>};

}  // namespace cputally::report

#include "framework/case/node.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

namespace kc::cases {
namespace {

using Json = nlohmann::json;

std::string member_place(const std::string& parent, std::string_view key) {
  return fmt::format("{}{}{}", parent, parent.empty() ? "" : ".", key);
}

std::string shortened(std::string_view text, std::size_t most) {
  return text.size() <= most ? std::string(text) : fmt::format("{}...", text.substr(0, most));
}

/// Finds what the parser proper would let pass: it keeps the last of two equal keys, and takes
/// nesting of any depth.
class StructureCheck : public Json::json_sax_t {
 public:
  bool null() override { return advance(); }
  bool boolean(bool) override { return advance(); }
  bool number_integer(number_integer_t) override { return advance(); }
  bool number_unsigned(number_unsigned_t) override { return advance(); }
  bool number_float(number_float_t, const string_t&) override { return advance(); }
  bool string(string_t&) override { return advance(); }
  bool binary(binary_t&) override { return advance(); }
  bool start_object(std::size_t) override { return enter(); }
  bool start_array(std::size_t) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(string_t& name) override {
    Level& level = levels_.back();
    level.key = name;
    if (!level.keys.insert(name).second) fail("{}: this key is given twice; keep one", place());
    return true;
  }

  bool parse_error(std::size_t, const std::string&, const Json::exception& error) override {
    std::string_view message = error.what();
    message.remove_prefix(message.find(' ') + 1);  // The library's own code for the error.
    fail(
        "{}\nA case is JSON in UTF-8, without comments or trailing commas, and with \"nan\" and "
        "\"inf\" in quotes.",
        shortened(message, 300));
  }

 private:
  struct Level {
    std::set<std::string> keys;
    std::string key;
    std::size_t index = 0;
  };

  bool advance() {
    if (!levels_.empty()) ++levels_.back().index;
    return true;
  }

  bool enter() {
    if (levels_.size() == Node::kMaxDepth) {
      fail("lists and objects are nested more than {} deep", Node::kMaxDepth);
    }
    levels_.emplace_back();
    return true;
  }

  bool leave() {
    levels_.pop_back();
    return advance();
  }

  std::string place() const {
    std::string place;
    for (const Level& level : levels_) {
      place = level.keys.empty() ? fmt::format("{}[{}]", place, level.index)
                                 : member_place(place, level.key);
    }
    return place;
  }

  std::vector<Level> levels_;
};

/// Levenshtein's, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view wrong, const Names& names) {
  constexpr std::size_t kCompared = 64;
  const auto distance = [&](std::string_view name) {
    const bool is_cut_short = wrong.size() > 2 && (name.starts_with(wrong) ||
                                                   (name.size() > 2 && wrong.starts_with(name)));
    return is_cut_short ? 1 : edit_distance(wrong.substr(0, kCompared), name.substr(0, kCompared));
  };
  std::string list = shortened(fmt::format("choose from {}", fmt::join(names, ", ")), 300);
  const auto nearest = std::ranges::min_element(names, {}, distance);
  if (nearest == names.end() || distance(*nearest) > (wrong.size() > 3 ? 2 : 1)) return list;
  return fmt::format("did you mean \"{}\"?", *nearest);
}

Node Node::parse(std::string_view text) {
  // The parser would take it for the end of the text.
  if (const std::size_t nul = text.find('\0'); nul != text.npos) {
    fail("byte {} is zero, as in UTF-16 or a binary file; save the case as JSON in UTF-8", nul);
  }
  StructureCheck check;
  Json::sax_parse(text, &check);
  return {std::make_shared<const Json>(Json::parse(text)), ""};
}

bool Node::is_null() const { return value_->is_null(); }
bool Node::is_boolean() const { return value_->is_boolean(); }
bool Node::is_number() const { return value_->is_number(); }
bool Node::is_string() const { return value_->is_string(); }
bool Node::is_list() const { return value_->is_array(); }
bool Node::is_object() const { return value_->is_object(); }
bool Node::same_as(const Node& other) const { return *value_ == *other.value_; }

void Node::expected(std::string_view what) const {
  refuse("expected {}, but found {}", what, shortened(value_->dump(-1, ' ', true), 60));
}

std::vector<std::string> Node::keys() const {
  if (!is_object()) expected("an object");
  std::vector<std::string> names;
  for (const auto& member : value_->items()) names.push_back(member.key());
  return names;
}

void Node::allow_only(const Names& allowed) const {
  for (const std::string& key : keys()) {
    if (std::ranges::find(allowed, key) != allowed.end()) continue;
    fail("{}: unknown key; {}", member_place(place_, shortened(key, 60)), suggestion(key, allowed));
  }
}

std::optional<Node> Node::find(std::string_view key) const {
  if (!is_object()) expected("an object");
  const auto found = value_->find(key);
  if (found == value_->end()) return std::nullopt;
  return Node({value_, &*found}, member_place(place_, key));
}

Node Node::at(std::string_view key, std::string_view meaning) const {
  std::optional<Node> member = find(key);
  if (!member) fail("{}: missing; give {}", member_place(place_, key), meaning);
  return *std::move(member);
}

std::size_t Node::size() const {
  if (!is_list()) expected("a list");
  return value_->size();
}

Node Node::operator[](std::size_t index) const {
  return {{value_, &value_->at(index)}, fmt::format("{}[{}]", place_, index)};
}

std::vector<Node> Node::items() const {
  std::vector<Node> all;
  all.reserve(size());
  for (std::size_t i = 0; i < size(); ++i) all.push_back((*this)[i]);
  return all;
}

bool Node::boolean() const {
  if (!is_boolean()) expected("true or false");
  return value_->get<bool>();
}

std::string Node::text() const {
  if (!is_string()) expected("a string");
  std::string text = value_->get<std::string>();
  if (text.find('\0') != text.npos) expected("a string without \\u0000");
  return text;
}

std::size_t Node::one_of(const Names& names) const {
  const std::string name = text();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    refuse("\"{}\" is unknown; {}", shortened(name, 60), suggestion(name, names));
  }
  return found - names.begin();
}

long double Node::number() const {
  if (!is_number()) expected("a number");
  return value_->get<long double>();
}

bool Node::is_whole_number() const {
  if (!value_->is_number_float()) return is_number();
  return std::trunc(number()) == number() && std::abs(number()) < 0x1p53L;
}

std::int64_t Node::integer(std::int64_t least, std::int64_t most) const {
  if (is_whole_number() && number() >= least && number() <= most) {
    return static_cast<std::int64_t>(number());
  }
  if (most != INT64_MAX) expected(fmt::format("a whole number from {} to {}", least, most));
  if (least != INT64_MIN) expected(fmt::format("a whole number from {} to 2^63 - 1", least));
  expected("a whole number of 64 bits");
}

}  // namespace kc::cases

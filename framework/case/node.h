#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framework/core/fail.h"

namespace kc::cases {

using Names = std::vector<std::string_view>;

/// A value in a case file, with its place, such as `args[1].shape`. Whatever is not as asked for
/// throws `Error`, which starts with the place.
class Node {
 public:
  static constexpr std::size_t kMaxDepth = 128;

  /// Refuses duplicate keys too.
  static Node parse(std::string_view text);

  const std::string& place() const { return place_; }
  bool is_null() const;
  bool is_boolean() const;
  bool is_number() const;
  bool is_string() const;
  bool is_list() const;
  bool is_object() const;
  /// Whether the two are written alike, wherever they are.
  bool same_as(const Node& other) const;

  void allow_only(const Names& allowed) const;
  std::vector<std::string> keys() const;
  std::optional<Node> find(std::string_view key) const;
  bool has(std::string_view key) const { return find(key).has_value(); }
  /// `meaning` tells the user what to write when the key is missing.
  Node at(std::string_view key, std::string_view meaning) const;

  std::size_t size() const;
  Node operator[](std::size_t index) const;
  std::vector<Node> items() const;

  bool boolean() const;
  std::string text() const;
  /// The index of this string among `names`.
  std::size_t one_of(const Names& names) const;
  /// Exact for every 64-bit integer.
  long double number() const;
  /// False also for one that is written as a float and is too large to be sure of.
  bool is_whole_number() const;
  std::int64_t integer(std::int64_t least = INT64_MIN, std::int64_t most = INT64_MAX) const;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    fail("{}{}{}", place_, place_.empty() ? "" : ": ",
         fmt::format(format, std::forward<Args>(args)...));
  }
  [[noreturn]] void expected(std::string_view what) const;

  /// Puts the place before the message of any error from `work`.
  template <class Work>
  auto blame(const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      refuse("{}", error.what());
    }
  }

 private:
  Node(std::shared_ptr<const nlohmann::json> value, std::string place)
      : value_(std::move(value)), place_(std::move(place)) {}

  std::shared_ptr<const nlohmann::json> value_;  ///< Shares ownership of the whole document.
  std::string place_;
};

/// "did you mean ...?" if one of `names` is close to `wrong`, else the list of them.
std::string suggestion(std::string_view wrong, const Names& names);

}  // namespace kc::cases

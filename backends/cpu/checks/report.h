#pragma once

#include <kernelcheck/finding.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "backends/cpu/checks/names.h"

namespace kc::cpu {

/// The findings of one launch. A bug that many threads hit is one finding, with a count.
class Report {
 public:
  /// What makes two occurrences the same bug.
  struct Key {
    FindingKind kind;
    std::uint32_t site;
    std::uint32_t other_site = kNoSite;
    std::uint64_t detail = 0;  ///< Usually `id_of` the array.

    auto operator<=>(const Key&) const = default;
  };
  static constexpr std::uint32_t kNoSite = UINT32_MAX;

  static std::uint64_t id_of(const Array* array) {
    return array == nullptr ? 0 : window_of(array->space) + array->address;
  }

  explicit Report(const Names& names) : names_(names) {}

  const Names& names() const { return names_; }
  bool is_empty() const { return findings_.empty(); }

  /// `describe` gives the message, less its place. It is called only for a new finding.
  /// Of a race between a plain read and an atomic, `read_site` is the read's.
  template <class Describe>
  void add(const Key& key, std::uint64_t count, Describe describe,
           std::uint32_t read_site = kNoSite) {
    Key unordered = key;
    if (key.kind == FindingKind::data_race && key.other_site < key.site) {
      std::swap(unordered.site, unordered.other_site);
    }
    const auto [known, is_new] = index_.emplace(unordered, Entry{findings_.size(), read_site});
    if (is_new) findings_.push_back(make_finding(key, describe()));
    Entry& entry = known->second;
    findings_[entry.place].count += count;
    if (entry.read_site != read_site) entry.read_site = kNoSite;
  }

  /// Those findings in which every occurrence was between that plain read and an atomic.
  void withdraw_races_of_guess(std::uint32_t read_site, std::uint64_t array) {
    for (const auto& [key, entry] : index_) {
      if (entry.read_site == read_site && key.detail == array) findings_[entry.place].count = 0;
    }
  }

  std::vector<Finding> take() && {
    std::erase_if(findings_, [](const Finding& finding) { return finding.count == 0; });
    return std::move(findings_);
  }

 private:
  struct Entry {
    std::size_t place;  ///< In `findings_`.
    std::uint32_t read_site;
  };

  Finding make_finding(const Key& key, const std::string& text) const {
    std::vector<std::uint32_t> sites{key.site};
    if (key.other_site != kNoSite) sites.push_back(key.other_site);
    return {.kind = key.kind,
            .message = names_.place(key.site) + ": " + text,
            .locations = names_.locations(sites),
            .count = 0};
  }

  const Names& names_;
  std::map<Key, Entry> index_;
  std::vector<Finding> findings_;
};

}  // namespace kc::cpu

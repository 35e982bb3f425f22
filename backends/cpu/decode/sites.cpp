#include "backends/cpu/decode/sites.h"

#include <algorithm>
#include <filesystem>

namespace kc::cpu {
namespace {

constexpr int kMaxInlineDepth = 256;

std::string normal(const std::string& path) {
  return std::filesystem::path(path).lexically_normal().string();
}

using ExactSites = std::vector<std::optional<std::uint32_t>>;

// A block with no line of its own follows on from a branch to it, not from the text above it.
void inherit_from_branches(const ptx::Function& function, ExactSites& exact) {
  std::optional<std::uint32_t> latest;
  ExactSites inherited(exact.size());
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const ptx::Instruction& instruction = function.body[i];
    latest = exact[i] ? exact[i] : inherited[i] ? inherited[i] : latest;
    if (!instruction.opcode.starts_with("bra") || instruction.operands.empty()) continue;
    const auto& labels = function.scopes[instruction.scope].labels;
    const auto label = labels.find(instruction.operands[0].name);
    if (label != labels.end() && label->second < exact.size()) inherited[label->second] = latest;
  }
  for (std::size_t i = 0; i < exact.size(); ++i) {
    if (!exact[i]) exact[i] = inherited[i];
  }
}

}  // namespace

SiteTable::SiteTable(const ptx::Module& module, std::string ptx_path,
                     const std::vector<std::string>& system_folders, std::vector<Site>& sites)
    : module_(module), ptx_path_(std::move(ptx_path)), sites_(sites) {
  for (const auto& [number, spelling] : module.files) {
    const std::string path = normal(spelling);
    files_[number] = {path, std::ranges::none_of(system_folders, [&](const std::string& folder) {
                        return path.starts_with(normal(folder + "/"));
                      })};
  }
}

std::uint32_t SiteTable::intern(Site site) {
  std::vector<std::pair<std::string, int>> key;
  key.reserve(site.lines.size());
  for (const Location& line : site.lines) key.emplace_back(line.file, line.line);
  // A function with no source lines has those of the PTX, under the user's path.
  if (!site.is_users) key.emplace_back();
  const auto [known, is_new] = known_.emplace(std::move(key), sites_.size());
  if (is_new) sites_.push_back(std::move(site));
  return known->second;
}

std::optional<std::uint32_t> SiteTable::site_of(int source_line) {
  Site site;
  std::optional<Location> library_line;
  for (int depth = 0; source_line >= 0 && depth < kMaxInlineDepth; ++depth) {
    const ptx::SourceLine& line = module_.source_lines[source_line];
    source_line = line.inlined_at;
    const auto file = files_.find(line.file);
    if (file == files_.end() || line.line == 0) continue;
    if (file->second.is_users) {
      site.lines.push_back({file->second.path, line.line});
    } else {
      library_line = {file->second.path, line.line};
    }
  }
  if (site.lines.empty() && library_line) site = {{*library_line}, false};
  if (site.lines.empty()) return std::nullopt;
  return intern(std::move(site));
}

std::vector<std::uint32_t> SiteTable::sites_of(const ptx::Function& function) {
  ExactSites exact;
  for (int previous = -1; const ptx::Instruction& instruction : function.body) {
    const bool is_same =
        std::exchange(previous, instruction.source_line) == instruction.source_line;
    exact.push_back(is_same && !exact.empty() ? exact.back() : site_of(instruction.source_line));
  }

  inherit_from_branches(function, exact);

  const auto first = std::ranges::find_if(exact, [](const auto& site) { return site.has_value(); });
  const auto in_ptx = [&](int line) { return intern({{{ptx_path_, line}}, files_.empty()}); };
  std::vector<std::uint32_t> sites;
  std::uint32_t nearby = first != exact.end() ? **first : in_ptx(function.line);
  for (std::size_t i = 0; i < exact.size(); ++i) {
    nearby = first == exact.end() ? in_ptx(function.body[i].line) : exact[i].value_or(nearby);
    sites.push_back(nearby);
  }
  sites.push_back(nearby);
  return sites;
}

}  // namespace kc::cpu

#pragma once

#include <map>
#include <string>
#include <vector>

#include "backends/cpu/machine/code.h"
#include "framework/ptx/syntax.h"

namespace kc::cpu {

/// Turns PTX's line information into the user's lines.
class SiteTable {
 public:
  /// Instructions with no line information get their line in the PTX, at `ptx_path`.
  SiteTable(const ptx::Module& module, std::string ptx_path,
            const std::vector<std::string>& system_folders, std::vector<Site>& sites);

  /// One for each instruction of the body, and one more for its end.
  std::vector<std::uint32_t> sites_of(const ptx::Function& function);

 private:
  struct File {
    std::string path;
    bool is_users;
  };

  /// Nothing where the optimiser has merged lines, and left none.
  std::optional<std::uint32_t> site_of(int source_line);
  std::uint32_t intern(Site site);

  const ptx::Module& module_;
  std::string ptx_path_;
  std::vector<Site>& sites_;
  std::map<int, File> files_;
  std::map<std::vector<std::pair<std::string, int>>, std::uint32_t> known_;
};

}  // namespace kc::cpu

#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "framework/compile/unit.h"

namespace kc {

/// An entry of the disk cache: a unit, and what must still hold for it to be used.
struct StoredUnit {
  Unit unit;
  std::vector<std::string> folders;  ///< The program's `search_folders`, where it was compiled.
  /// Digests by path. An empty one is of a place where a new header would hide one that was read.
  std::map<std::string, std::string> user_files;
  std::map<std::string, std::string> system_files;  ///< Each one's `installed_version`.
};

/// What `kernelcheck embed` puts into a program.
struct EmbeddedKernel {
  std::string key;  ///< The program's `portable_key`.
  StoredUnit stored;
  std::map<std::string, std::string> files;  ///< The contents of the user's files, by path.
  std::string folder;                        ///< Where the paths of its item in `KERNELS` start.
  std::string item;
};

std::string serialize(StoredUnit stored);
std::string serialize(EmbeddedKernel kernel);
/// `bytes` came from `serialize`, of this version of the front ends.
StoredUnit deserialize(std::string_view bytes);
EmbeddedKernel deserialize_embedded(std::string_view bytes);

/// Rewrites the user's paths, for the same program in other `folders`.
void relocate(StoredUnit& stored, const std::vector<std::string>& folders);

}  // namespace kc

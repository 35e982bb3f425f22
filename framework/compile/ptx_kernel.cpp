#include "framework/compile/ptx_kernel.h"

#include <fmt/format.h>
#include <kernelcheck/error.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "framework/compile/entry_points.h"
#include "framework/compile/load_unit.h"
#include "framework/compile/opencl_refusals.h"
#include "framework/compile/opencl_types.h"

namespace kc {
namespace {

// What this process knows of one unit. Threads that want different units do not wait for each
// other.
struct Memo {
  std::mutex mutex;
  std::optional<LoadedUnit> loaded;
  std::shared_ptr<const std::string> ptx;
  std::unordered_map<std::string, std::shared_ptr<const PtxKernel>> by_entry;

  const Unit& current_unit(const Program& program) {
    if (!loaded || !loaded->is_current()) {
      loaded = load_unit(program);
      ptx = std::make_shared<const std::string>(std::move(loaded->unit.ptx));
      by_entry.clear();
    }
    return loaded->unit;
  }
};

Memo& memo_for(const Program& program) {
  static std::mutex mutex;
  static std::unordered_map<std::string, Memo> memos;
  const std::string key = unit_identity(program) + lookup_environment();
  const std::scoped_lock lock(mutex);
  return memos[key];
}

PtxKernel select_kernel(const Unit& unit, const std::shared_ptr<const std::string>& ptx,
                        const Program& program) {
  const UnitKernel& kernel = find_kernel(unit, program);
  if (program.language == Language::opencl_c) require_passable(program, kernel.signature);
  if (program.language == Language::opencl_c && !kernel.missing_functions.empty()) {
    throw Unsupported(fmt::format("{} in {} {}", program.entry, program.name(),
                                  why_refused(kernel.missing_functions)));
  }
  return {program.language, *ptx, kernel.symbol, kernel.signature, unit.system_folders, ptx};
}

}  // namespace

std::shared_ptr<const PtxKernel> compile_to_ptx(const Program& program) {
  Memo& memo = memo_for(program);
  const std::scoped_lock lock(memo.mutex);
  const Unit& unit = memo.current_unit(program);
  std::shared_ptr<const PtxKernel>& kernel = memo.by_entry[program.entry];
  if (!kernel) kernel = std::make_shared<PtxKernel>(select_kernel(unit, memo.ptx, program));
  return kernel;
}

KernelList find_kernels(const Program& program) {
  Memo& memo = memo_for(program);
  const std::scoped_lock lock(memo.mutex);
  const Unit& unit = memo.current_unit(program);
  if (!program.entry.empty()) return {{{program.entry, find_kernel(unit, program).signature}}};
  if (unit.kernels.empty()) {
    throw Error(
        fmt::format("{} has no kernel to list; {}", program.name(), list_kernels(unit, program)));
  }
  KernelList list;
  for (const UnitKernel& kernel : unit.kernels) {
    const std::string& name = kernel.signature.name;
    const auto shares_name = [&](const UnitKernel& other) { return other.signature.name == name; };
    const bool is_plain =
        !name.ends_with('>') && std::ranges::count_if(unit.kernels, shares_name) == 1;
    list.kernels.push_back({is_plain ? name : kernel.symbol, kernel.signature});
  }
  if (program.language == Language::cuda) list.templates = template_names(program);
  return list;
}

}  // namespace kc

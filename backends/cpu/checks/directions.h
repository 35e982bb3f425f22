#pragma once

#include <vector>

#include "backends/cpu/checks/byte_set.h"
#include "backends/cpu/checks/report.h"

namespace kc::cpu {

/// Holds a kernel to its arguments' directions: it leaves inputs and the outside of views alone,
/// and writes all of each output.
class DirectionCheck : public Observer {
 public:
  DirectionCheck(const Machine& machine, Report& report);

  void on_access(Warp& warp, const Access& access) override;
  void on_completion() override;

 private:
  struct Buffer {
    bool is_all_writable = false;
    ByteSet writable;  ///< Unset when all of it is, or it is only an input.
    ByteSet readable;  ///< The `in` regions, where `writable` is set.
    ByteSet written;   ///< Set only when it has an `out` region.
    std::optional<std::uint32_t> store_site;
  };

  void report_stray_store(const Warp& warp, const Access& access, const Buffer& buffer);
  void require_written(const Region& region);

  const Machine& machine_;
  Report& report_;
  const Names& names_;
  std::size_t first_buffer_;
  std::vector<Buffer> buffers_;
};

}  // namespace kc::cpu

#include <kernelcheck/finding.h>
#include <kernelcheck/reference.h>
#include <kernelcheck/result.h>

#include <algorithm>
#include <ostream>

#include "framework/core/byte_ranges.h"
#include "framework/core/fail.h"

namespace kc {
namespace {

bool outputs_cover(const Result& result, std::size_t buffer, std::size_t size) {
  ByteRanges written;
  for (const Output& output : result.outputs) {
    if (output.buffer != buffer) continue;
    const ByteRanges bytes = bytes_of(output.tensor.layout, output.tensor.type);
    written.insert(written.end(), bytes.begin(), bytes.end());
  }
  return total_size(merged(std::move(written))) == size;
}

}  // namespace

const AnyTensor& Result::output(std::string_view name) const {
  std::vector<std::string_view> names;
  for (const Output& each : outputs) {
    if (each.name == name) return each.tensor;
    names.push_back(each.name);
  }
  if (names.empty())
    fail("{} has no output '{}': it was given no kc::out or kc::inout", kernel, name);
  fail("{} has no output '{}'; its outputs are {}", kernel, name, fmt::join(names, ", "));
}

const Result& Result::of_stage(std::string_view name) const {
  std::vector<std::string_view> names;
  for (const Result& each : stages) {
    if (each.stage == name) return each;
    names.push_back(each.stage);
  }
  fail("{} has no stage '{}'; {}", kernel, name,
       names.empty() ? "it is no pipeline"
                     : fmt::format("its stages are {}", fmt::join(names, ", ")));
}

void write_back(const Call& call, const Result& result) {
  Operand::end_loans();
  for (const Output& output : result.outputs) {
    if (output.buffer >= call.buffers.size() ||
        call.buffers[output.buffer].contents->size() != output.tensor.storage->size()) {
      fail("the output '{}' of {} comes from another call than the one it is written back to",
           output.name, result.kernel);
    }
    const std::shared_ptr<Storage>& origin = call.buffers[output.buffer].origin;
    if (!origin) continue;
    AnyTensor{output.tensor.type, output.tensor.layout, origin}.assign(output.tensor);
    if (origin->began_empty && outputs_cover(result, output.buffer, origin->size())) {
      origin->began_empty = false;
    }
  }
}

std::ostream& operator<<(std::ostream& stream, const Result& result) {
  stream << result.kernel;
  if (!result.sources.empty()) stream << fmt::format(" ({})", fmt::join(result.sources, ", "));
  stream << " on " << result.backend;
  if (!result.device.empty()) stream << " (" << result.device << ")";
  const std::size_t count = result.findings.size();
  stream << ": " << (count == 0 ? "no" : std::to_string(count))
         << (count == 1 ? " finding" : " findings");
  for (const Finding& finding : result.findings) stream << '\n' << finding;
  const auto has = [&](FindingKind kind) {
    return std::ranges::count(result.findings, kind, &Finding::kind) > 0;
  };
  if (has(FindingKind::data_race) && has(FindingKind::uninitialized_read))
    stream << "\nfix the races first: one can make a read come before its write";
  if (!result.error.empty()) stream << "\nincomplete: " << result.error;
  for (const AllowedFinding& allowed : result.unused_allowances) {
    stream << "\nallowing " << allowed << " removed no finding";
    if (allowed.kind == FindingKind::data_race) stream << "; a race needs both its lines allowed";
  }
  for (const std::string& reason : result.not_run) stream << "\nnot run: " << reason;
  return stream;
}

}  // namespace kc

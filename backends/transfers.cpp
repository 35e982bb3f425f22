#include "backends/transfers.h"

#include "framework/core/poison.h"

namespace kc {
namespace {

// What an earlier launch left in an output must not pass for this one's result.
void poison_outputs(Storage& contents, std::size_t buffer, const Call& call,
                    const Invocation& invocation) {
  const ByteRanges defined = defined_bytes(call, invocation, buffer);
  for (const Region& region : invocation.regions) {
    if (region.buffer != buffer || region.direction != Direction::out) continue;
    for (const auto& [begin, end] : subtract(bytes_of(region.layout, region.type), defined)) {
      const std::size_t size = region.type.size;
      const std::size_t first = (begin + size - 1) / size * size;
      const std::size_t last = end / size * size;
      if (first < last)
        fill_with_poison(contents.bytes().subspan(first, last - first), region.type.dtype);
    }
  }
}

}  // namespace

std::vector<std::shared_ptr<Storage>> initial_outputs(const Call& call,
                                                      const Invocation& invocation) {
  std::vector<std::shared_ptr<Storage>> outputs(call.buffers.size());
  for (std::size_t buffer = 0; buffer < outputs.size(); ++buffer) {
    if (!invocation.writes(buffer)) continue;
    outputs[buffer] = std::make_shared<Storage>(call.buffers[buffer].contents->bytes());
  }
  return outputs;
}

void upload_buffers(
    const Call& call, const Invocation& invocation, BufferAddresses addresses,
    const std::function<void(std::size_t buffer, std::span<const std::byte>)>& upload) {
  for (std::size_t buffer = 0; buffer < call.buffers.size(); ++buffer) {
    const std::span<const std::byte> contents = call.buffers[buffer].contents->bytes();
    if (contents.empty() || !invocation.uses(buffer)) continue;
    if (invocation.writes(buffer) || holds_pointers(invocation, buffer)) {
      Storage prepared(contents);
      poison_outputs(prepared, buffer, call, invocation);
      relocate_stored_pointers(prepared.bytes(), buffer, invocation, addresses);
      upload(buffer, prepared.bytes());
    } else {
      upload(buffer, contents);
    }
  }
}

void download_buffers(
    const Call& call, const Invocation& invocation, BufferAddresses addresses,
    std::span<const std::shared_ptr<Storage>> outputs,
    const std::function<void(std::size_t buffer, std::span<std::byte>)>& download) {
  for (std::size_t buffer = 0; buffer < outputs.size(); ++buffer) {
    if (!outputs[buffer] || outputs[buffer]->size() == 0) continue;
    download(buffer, outputs[buffer]->bytes());
    restore_stored_pointers(outputs[buffer]->bytes(), buffer, call, invocation, addresses);
  }
}

}  // namespace kc

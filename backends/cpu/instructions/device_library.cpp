#include "backends/cpu/instructions/device_library.h"

#include <fmt/printf.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "backends/cpu/instructions/addressing.h"

namespace kc::cpu {
namespace {

constexpr std::size_t kMaxStringBytes = 1 << 16;
constexpr int kMaxFieldWidth = 1 << 10;
constexpr std::uint64_t kCostPerCall = 200;

// One thread's view of memory. What it cannot read is reported, and reads as zero.
class ThreadMemory {
 public:
  ThreadMemory(const Op& op, Warp& warp, int lane) : op_(op), warp_(warp), lane_(lane) {}

  template <class T>
  T read(std::uint64_t address) {
    const Target target = resolve(*warp_.block, Space::generic, address);
    T value{};
    if (target.holds(sizeof value)) {
      const std::uint64_t copy = std::uint64_t{target.array->thread_stride} * warp_.thread(lane_);
      std::memcpy(&value, target.array->data + copy + target.offset(), sizeof value);
    } else {
      const StrayAccess stray{&op_, lane_bit(lane_), target.space, target.address, target.array};
      warp_.machine->notify<&Observer::on_stray_access>(warp_, stray);
    }
    return value;
  }

  std::string read_string(std::uint64_t address, std::size_t limit = kMaxStringBytes) {
    std::string text;
    while (text.size() < limit) {
      const char next = read<char>(address + text.size());
      if (next == '\0') break;
      text += next;
    }
    warp_.work += text.size();
    return text;
  }

 private:
  const Op& op_;
  Warp& warp_;
  int lane_;
};

class Formatter {
 public:
  Formatter(ThreadMemory& memory, std::string format, std::uint64_t arguments)
      : memory_(memory), format_(std::move(format)), arguments_(arguments) {}

  std::string format() {
    std::string text;
    while (position_ < format_.size()) {
      const char next = format_[position_++];
      text += next == '%' ? convert() : std::string(1, next);
    }
    return text;
  }
  std::uint32_t arguments_read() const { return arguments_read_; }

 private:
  template <class T>
  T next_argument() {
    arguments_ = (arguments_ + sizeof(T) - 1) / sizeof(T) * sizeof(T) + sizeof(T);
    ++arguments_read_;
    return memory_.read<T>(arguments_ - sizeof(T));
  }

  std::string take_any_of(std::string_view characters) {
    const std::size_t end =
        std::min(format_.find_first_not_of(characters, position_), format_.size());
    const std::size_t begin = std::exchange(position_, end);
    return format_.substr(begin, end - begin);
  }

  int take_number() {
    if (!take_any_of("*").empty()) {
      return std::clamp(next_argument<std::int32_t>(), -kMaxFieldWidth, kMaxFieldWidth);
    }
    int number = 0;
    for (const char digit : take_any_of("0123456789")) {
      number = std::min(number * 10 + (digit - '0'), kMaxFieldWidth);
    }
    return number;
  }

  std::string convert() {
    const std::size_t begin = position_ - 1;
    std::string spec = fmt::format("%{}", take_any_of("-+ #0"));
    if (const int width = take_number(); width != 0) spec += std::to_string(width);
    const int precision = take_any_of(".").empty() ? -1 : take_number();
    if (precision >= 0) spec += fmt::format(".{}", precision);
    const std::string length = take_any_of("hlzjt");
    const char conversion = position_ < format_.size() ? format_[position_++] : '\0';
    const auto is_one_of = [&](std::string_view set) { return set.find(conversion) != set.npos; };

    if (conversion == '%') return "%";
    if (conversion == 'p') return fmt::format("{:#x}", next_argument<std::uint64_t>());
    if (conversion == 'c')
      return fmt::sprintf(spec + 's', std::string(1, static_cast<char>(next_argument<int>())));
    if (conversion == 's') {
      const auto address = next_argument<std::uint64_t>();
      const std::size_t limit = precision >= 0 ? precision : kMaxStringBytes;
      return fmt::sprintf(spec + 's',
                          address == 0 ? "(null)" : memory_.read_string(address, limit));
    }
    if (is_one_of("aAeEfFgG")) return fmt::sprintf(spec + conversion, next_argument<double>());
    if (!is_one_of("diouxX")) return format_.substr(begin, position_ - begin);
    if (length.empty() || length[0] == 'h') {
      return fmt::sprintf(spec + length.substr(0, length == "hh" ? 2 : 1) + conversion,
                          next_argument<std::int32_t>());
    }
    return fmt::sprintf(spec + "ll" + conversion, next_argument<std::int64_t>());
  }

  ThreadMemory& memory_;
  std::string format_;
  std::size_t position_ = 0;
  std::uint64_t arguments_;
  std::uint32_t arguments_read_ = 0;
};

}  // namespace

const Op* print_formatted(const Op& op, Warp& warp) {
  for (const int lane : EachLane(warp.active)) {
    ThreadMemory memory(op, warp, lane);
    Formatter formatter(memory, memory.read_string(warp.value(op.info->inputs[0], lane)),
                        warp.value(op.info->inputs[1], lane));
    warp.machine->print(formatter.format());
    warp.lanes<std::uint32_t>(op.slots[0])[lane] = formatter.arguments_read();
    warp.work += kCostPerCall;
  }
  return &op + 1;
}

const Op* fail_assertion(const Op& op, Warp& warp) {
  const int lane = first_lane(warp.active);
  throw Halt{Halt::Reason::failed_assertion, &warp, &op, warp.active,
             ThreadMemory(op, warp, lane).read_string(warp.value(op.info->inputs[0], lane))};
}

}  // namespace kc::cpu

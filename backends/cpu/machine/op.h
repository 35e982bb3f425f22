#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "backends/cpu/machine/address_space.h"

namespace kc::cpu {

struct MatrixProduct;
struct Op;
struct Permutation;
struct Warp;

/// Executes `op` for the warp's active lanes. Returns the next op, or null once it has parked
/// those lanes or they have exited. If the op is `for_gangs`, the warp's followers execute it too.
using Handler = const Op* (*)(const Op& op, Warp& warp);

/// Applies an atomic to global memory, for one lane.
using Update = void (*)(std::byte* at, std::uint64_t operand);

/// Each register holds all 32 lanes. Values of up to 32 bits, predicates too, take 32 bits a lane.
struct Register {
  std::uint32_t slot = 0;  ///< A byte offset in the register file. While decoding, a number.
  std::uint8_t bits = 32;  ///< How many of a lane's low bits this use reads or writes.

  bool is_wide() const { return bits > 32; }
};

using Registers = boost::container::small_vector<Register, 4>;

/// What an op is, to those who reorder it or watch it. A memory op's first input is its address,
/// and a collective's last is its member mask.
enum class Role : std::uint8_t {
  compute,   ///< A pure function of each lane's inputs.
  divide,    ///< The same, but undefined where the last input is zero.
  undefine,  ///< Stands for a register that may be read before it is written.
  query,     ///< Reads the machine's state.
  load,
  store,
  atomic,
  fence,
  shuffle,
  ballot,
  reduce,   ///< Any other collective with a result.
  product,  ///< Of matrices. Like the next, it runs for all 32 lanes.
  permute,
  warp_barrier,
  barrier,
  call,
  control,
  print,
};

/// How the bits of a computed result depend on the bits of its inputs.
enum class Flow : std::uint8_t {
  mixes,        ///< Any bit on any.
  halves,       ///< Each 16-bit half on the same half.
  pairs,        ///< The upper half on the first input, and the lower on the second.
  moves,        ///< Bits of the first input move as the other inputs say.
  moves_two,    ///< Likewise, of the first two.
  bitwise,      ///< Each bit on the same bit.
  bitwise_and,  ///< Likewise, but a zero decides.
  bitwise_or,   ///< Likewise, but a one decides.
  adds,         ///< Each bit on the same and lower bits.
  multiplies,   ///< Likewise, but a zero among the first two inputs decides their product.
  equality,     ///< Any bit that differs decides.
  selects,      ///< The third input picks the first or the second.
};

enum class Scope : std::uint8_t { block, device };

/// A memory op's or a fence's part in PTX's memory model.
struct Ordering {
  enum class Strength : std::uint8_t { weak, is_volatile, atomic };

  Strength strength = Strength::weak;
  Scope scope = Scope::device;
  bool acquires = false;
  bool releases = false;

  bool is_strong() const { return strength != Strength::weak; }
};

/// The part of an op that executing it seldom needs.
struct OpInfo {
  Role role = Role::compute;
  Flow flow = Flow::mixes;
  Ordering ordering;
  bool sign_extends = false;  ///< Of a load.
  bool is_async = false;      ///< Of a load or store: it is one side of `cp.async`.
  bool is_mbarrier = false;   ///< Of a load or an atomic: it tests one, or arrives at one.
  bool is_fragment = false;   ///< Of a load or store: it is one part of a `wmma` transfer.
  bool is_branch = false;     ///< Of a control op: the PTX has a conditional branch here.
  bool is_reduction = false;  ///< Of an atomic: nothing uses the old value.
  bool adds_floats = false;   ///< Of an atomic.
  bool commutes = false;      ///< Of an atomic: its updates leave the same value in any order.
  /// Of a strong read: its value is compared with something, or passed where we lose sight of it.
  bool is_tested = false;
  bool is_awaited = false;        ///< Likewise, but the comparison decides whether a loop goes on.
  bool is_aligned = false;        ///< Of a barrier: all its threads must execute this very one.
  bool is_counted = false;        ///< Of a barrier: it may be for some warps only.
  bool is_for_all_lanes = false;  ///< Of a collective: its member mask is always full.
  bool only_arrives = false;      ///< Of a barrier.
  bool in_library = false;        ///< Its site is not one of the user's lines.
  std::uint32_t site = 0;         ///< Index into `Code::sites`.
  Handler inner = nullptr;        ///< What a wrapping handler runs.
  Update update = nullptr;        ///< Of an atomic with one operand.
  std::shared_ptr<const MatrixProduct> product;
  std::shared_ptr<const Permutation> permutation;
  Registers outputs;
  Registers inputs;
  /// Of a jump through a table, as distances from the op. While decoding, block numbers.
  std::vector<std::int32_t> targets;
};

struct alignas(64) Op {
  enum class Form : std::uint8_t {
    for_one_warp,
    for_gangs,
    plain_barrier,  ///< Barrier 0, for the whole block and with no vote.
  };

  Handler run = nullptr;
  const OpInfo* info = nullptr;
  /// The slots of the outputs and then of the inputs, as far as they fit.
  std::array<std::uint32_t, 6> slots{};
  std::int64_t immediate = 0;  ///< A memory op's offset, a rounding mode, or a count of groups.
  std::array<std::int32_t, 2> targets{};  ///< The first two of `OpInfo::targets`.
  /// Of the op that ends a basic block: what the whole block takes from the instruction budget.
  std::uint32_t cost = 0;
  Space space = Space::generic;
  std::uint8_t size = 0;  ///< Of each lane's access, in bytes.
  bool wide_address = false;
  Form form = Form::for_one_warp;

  /// Points at `source`, and copies from it what handlers read directly.
  void bind(const OpInfo& source);
};

inline void Op::bind(const OpInfo& source) {
  info = &source;
  std::size_t next = 0;
  for (const Registers* registers : {&source.outputs, &source.inputs}) {
    for (const Register& operand : *registers) {
      if (next < slots.size()) slots[next++] = operand.slot;
    }
  }
  for (std::size_t i = 0; i < targets.size() && i < source.targets.size(); ++i) {
    targets[i] = source.targets[i];
  }
}

}  // namespace kc::cpu

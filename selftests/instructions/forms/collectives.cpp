#include <algorithm>

#include "selftests/instructions/families.h"

namespace kc::isa {
namespace {

constexpr Bits kAllLanes = 0xFFFFFFFF;

// `e` splits the warp in two. Each part takes part with its own member mask, `%r1`.
const std::string kSplit =
    "shr.u32 %r1, e, %lane; and.b32 %r1, %r1, 1; sub.u32 %r1, %r1, 1; xor.b32 %r1, %r1, e; ";

bool contains(Bits lanes, int lane) { return (lanes >> lane & 1) != 0; }

Bits members(const Query& q) {
  return contains(q.bits('e'), q.lane) ? q.bits('e') : q.bits('e') ^ kAllLanes;
}

// The members whose `a` is `value`.
Bits members_with(const Query& q, Bits value) {
  Bits lanes = 0;
  for (int lane = 0; lane < kLanes; ++lane) lanes |= Bits{q.of_lane('a', lane) == value} << lane;
  return lanes & members(q);
}

Expected shfl(const Query& q) {
  const auto offset = static_cast<int>(q.bits('b') % 32);
  const auto clamp = static_cast<int>(q.bits('c') % 32);
  const auto segment = static_cast<int>(q.bits('c') / 256 % 32);
  const int limit = (q.lane & segment) | (clamp & ~segment);
  int source = (q.lane & segment) | (offset & ~segment);
  if (q.has("up")) source = q.lane - offset;
  if (q.has("down")) source = q.lane + offset;
  if (q.has("bfly")) source = q.lane ^ offset;
  const bool in_range = q.has("up") ? source >= limit : source <= limit;
  return q.result == 'p' ? in_range : q.of_lane('a', in_range ? source : q.lane);
}

Expected vote(const Query& q) {
  const Bits ayes = members_with(q, q.form.code.find("!a") == std::string::npos ? 1 : 0);
  if (q.has("ballot")) return ayes;
  if (q.has("any")) return ayes != 0;
  return ayes == members(q) || (q.has("uni") && ayes == 0);
}

Expected match(const Query& q) {
  const Bits peers = members_with(q, q.bits('a'));
  if (q.has("any")) return peers;
  if (peers != members(q)) return 0;
  return q.result == 'p' ? 1 : peers;
}

Expected redux(const Query& q) {
  Int total = q.integer('a');
  for (int lane = 0; lane < kLanes; ++lane) {
    if (lane == q.lane || !contains(members(q), lane)) continue;
    const Int value = q.type('a').integer(q.of_lane('a', lane));
    if (q.has("add")) total += value;
    if (q.has("min")) total = std::min(total, value);
    if (q.has("max")) total = std::max(total, value);
    if (q.has("and")) total &= value;
    if (q.has("or")) total |= value;
    if (q.has("xor")) total ^= value;
  }
  return total;
}

// The block is one warp.
Expected barrier_reduction(const Query& q) {
  int count = 0;
  for (int lane = 0; lane < kLanes; ++lane) count += static_cast<int>(q.of_lane('a', lane));
  if (q.has("popc")) return count;
  return q.has("and") ? count == kLanes : count != 0;
}

}  // namespace

void add_collectives(Table& table) {
  for (const std::string& values : expand("a<|~few>")) {
    table.add({"redux.sync.<add|min|max>.<u32|s32>", "d " + values + " e:b32~uniform", redux, 80,
               kSplit + "$op d, a, %r1;"});
    table.add({"redux.sync.<and|or|xor>.b32", "d " + values + " e~uniform", redux, 80,
               kSplit + "$op d, a, %r1;"});
  }
  for (const std::string& code : expand(kSplit + "$op d, <|!>a, %r1;")) {
    table.add({"vote.sync.<all.pred|any.pred|uni.pred|ballot.b32>", "d a:pred~few e:b32~uniform",
               vote, 80, code});
  }
  for (const std::string& controls : expand("<b c|b~lane c|b~uniform c~uniform|b~uniform c~31>")) {
    table.add({"shfl.sync.<up|down|bfly|idx>.b32", "d p:pred a~matrix " + controls, shfl, 80,
               "$op d|p, a, b, c, -1;"});
  }
  table.add({
      {"shfl.sync.<up|down|bfly|idx>.b32", "d a~matrix b c", shfl, 80, "$op d, a, b, c, -1;"},
      {"match.<any|all>.sync.<b32|b64>", "d:b32 a~few e:b32~uniform", match, 80,
       kSplit + "$op d, a, %r1;"},
      {"match.all.sync.<b32|b64>", "d:b32 p:pred a~few e:b32~uniform", match, 80,
       kSplit + "$op d|p, a, %r1;"},
      {"<bar|barrier>.red.<popc.u32|and.pred|or.pred>", "d a:pred~few", barrier_reduction, 80,
       "$op d, 0, a;"},
      {"activemask.b32", "d a:pred~few e~4294967295",
       [](const Query& q) { return q.bits('a') != 0 ? members_with(q, 1) : 0; }, 80,
       "mov.b32 d, 0; bar.warp.sync -1; @a $op d;"},
      // Any member may be elected, but it must be one, and the one that all are told of.
      {"elect.sync", "p:pred e:b32~uniform", [](const Query&) { return 1; }, 90,
       kSplit + "$op %r2|%p1, %r1; vote.sync.ballot.b32 %r3, %p1, %r1; shl.b32 %r2, 1, %r2; "
                "setp.eq.b32 p, %r2, %r3;"},
  });
}

}  // namespace kc::isa

#include "selftests/races/features.h"

#include <iterator>

namespace kc::race_test {
namespace {

void note_access(const Step& step, std::map<std::string, bool>& has) {
  has["global"] |= step.place.memory == Memory::global;
  has["shared"] |= step.place.memory == Memory::shared;
  for (const int size : {1, 2, 4, 8, 16}) has["size " + std::to_string(size)] |= step.size == size;
  has["uniform"] |= step.place.wrap == 1;
  has["contiguous"] |= step.place.stride == 1 && step.place.wrap >= 32;
  has["strided"] |= step.place.stride > 1;
  has["colliding"] |= step.place.wrap > 1 && step.place.wrap < 32;
  has["generic address"] |= step.generic_address;
  has["equal values"] |= step.operation == Operation::store && !step.value_varies;
  has["different values"] |= step.operation == Operation::store && step.value_varies;
  has["volatile"] |= step.strength == Strength::volatile_;
  has["block atomic"] |= step.strength == Strength::relaxed && step.scope == Scope::block;
  has["device atomic"] |= step.strength == Strength::relaxed && step.scope == Scope::device;
  has["flag reset"] |= step.place.is_flag();
}

}  // namespace

std::map<std::string, bool> features_of(const Sketch& sketch) {
  std::map<std::string, bool> has{{"any", true},
                                  {"several blocks", sketch.blocks > 1},
                                  {"partial warp", sketch.block_size % 32 != 0}};
  for (int number = 0; number < std::ssize(sketch.steps); ++number) {
    if (sketch.threads_of(number).empty()) continue;
    const Step& step = sketch.steps[number];
    if (step.action == Action::access) note_access(step, has);
    has["reduction"] |= step.operation == Operation::reduction;
    has["tested atomic"] |= step.operation == Operation::tested_atomic;
    has["block barrier"] |= step.action == Action::block_barrier;
    has["named barrier"] |= step.action == Action::named_barrier;
    has["arrival"] |= step.arriving_warps != 0;
    has["full warp barrier"] |= step.action == Action::warp_barrier && step.who.lanes == kAll;
    has["partial warp barrier"] |= step.action == Action::warp_barrier && step.who.lanes != kAll;
    has["exit"] |= step.action == Action::exit;
    has["block fence"] |= step.action == Action::fence && step.scope == Scope::block;
    has["device fence"] |= step.action == Action::fence && step.scope == Scope::device;
    has["release"] |= step.strength == Strength::release;
    has["acquire"] |= step.strength == Strength::acquire;
    has["hand-off"] |= step.action == Action::await;
    has["volatile flag"] |= step.action == Action::await && step.strength == Strength::volatile_;
    has["lock"] |= step.action == Action::lock;
    has["copy"] |= step.action == Action::copy;
    has["wait that leaves groups"] |= step.action == Action::wait_group && step.pending_groups > 0;
    has["wait for all"] |= step.action == Action::wait_all;
  }
  return has;
}

}  // namespace kc::race_test

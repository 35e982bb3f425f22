#pragma once

#include <kernelcheck/call.h>
#include <kernelcheck/result.h>

#include <span>

#include "selftests/instructions/trial.h"

namespace kc::isa {

/// Forms that share a kernel, since a driver takes long to load thousands.
using Batch = std::span<const Form>;

std::vector<Batch> batches_of(std::span<const Form> forms);

/// A module whose kernel, `forms`, runs each form once in each thread.
std::string ptx_of(Batch batch);

/// The trials of a batch, as one launch.
class BatchRun {
 public:
  explicit BatchRun(Batch batch);

  const std::vector<Trial>& trials() const { return trials_; }
  const Call& call() const { return call_; }
  /// For each trial.
  std::vector<std::vector<Bits>> answers_in(const Result& result) const;

 private:
  std::vector<Trial> trials_;
  Call call_;
};

}  // namespace kc::isa

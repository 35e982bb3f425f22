#pragma once

#include <kernelcheck/arguments.h>
#include <kernelcheck/call.h>

#include <span>
#include <vector>

namespace kc {

/// An invocation without its program. Each storage that `buffers` lacks is snapshotted into it.
Invocation bind_arguments(std::vector<Buffer>& buffers, const Launch& launch,
                          std::span<const Value> arguments);

/// Makes `tensor` stand for the variable `name`, and gives it that name unless it has one.
void bind_variable(std::vector<Buffer>& buffers, Invocation& invocation, const std::string& name,
                   Pointer tensor);

/// Puts the outputs of `invocation` in the order of those of `model`, so that results compare by
/// index. Throws if they are not the same outputs.
void align_outputs(Invocation& invocation, const Invocation& model);

}  // namespace kc

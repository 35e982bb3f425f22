#pragma once

#include <kernelcheck/signature.h>

#include <map>
#include <optional>
#include <span>

#include "backends/opencl/executable.h"

namespace kc::opencl {

/// What the device lacks for one of the invocation's images, naming the argument.
std::optional<std::string> why_images_fail(const Session& session, const Invocation& invocation,
                                           const Signature& signature);

/// One launch's images and samplers on the device. `session` and `invocation` must outlive it.
class Images {
 public:
  /// Sets those of the kernel's arguments that are images and samplers.
  Images(const Session& session, cl::Kernel& kernel, const Call& call, const Invocation& invocation,
         const Signature& signature);

  /// Writes only the pixels, so it comes after any download of whole buffers.
  void download(std::span<const std::shared_ptr<Storage>> outputs) const;

 private:
  cl::Memory make_image(const Argument& argument, const Parameter& parameter,
                        std::span<const std::byte> buffer);

  const Session& session_;
  const Invocation& invocation_;
  std::vector<cl::Buffer> buffers_;  ///< Those behind buffer images.
  std::map<const Argument*, cl::Memory> images_;
  std::vector<cl::Sampler> samplers_;
};

}  // namespace kc::opencl

#pragma once

#include <kernelcheck/error.h>

#include <string>
#include <vector>

#include "backends/opencl/api.h"

namespace kc::benchmarks {

namespace cl = opencl::cl;

/// A kernel built on PoCL with nothing but the OpenCL bindings, as a test without kernelcheck
/// would.
struct PlainOpenCl {
  PlainOpenCl(const std::string& source, const std::string& entry,
              const std::string& options = {}) {
    const cl::Program program(context, source);
    program.build(options.c_str());
    kernel = cl::Kernel(program, entry.c_str());
  }

  static cl::Device pocl() {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    for (const cl::Platform& platform : platforms) {
      if (platform.getInfo<CL_PLATFORM_NAME>() != "Portable Computing Language") continue;
      std::vector<cl::Device> devices;
      platform.getDevices(CL_DEVICE_TYPE_CPU, &devices);
      return devices.at(0);
    }
    throw Unavailable("this benchmark needs PoCL; install pocl-opencl-icd");
  }

  cl::Buffer buffer_of(const void* bytes, std::size_t size) const {
    return {context, CL_MEM_COPY_HOST_PTR, size, const_cast<void*>(bytes)};
  }

  cl::Context context{pocl()};
  cl::CommandQueue queue{context};
  cl::Kernel kernel;
};

}  // namespace kc::benchmarks

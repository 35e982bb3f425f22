// A backend from outside kernelcheck. It compiles simple OpenCL C with the host's C++ compiler, and
// runs it natively. Registering it is enough for every KernelTest to run on it.

#include <dlfcn.h>
#include <kernelcheck/conformance.h>
#include <kernelcheck/devices.h>
#include <kernelcheck/error.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <regex>
#include <sstream>

namespace {

using Ids = std::array<long, 3>;

std::string contents_of(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

// kernelcheck checks each call against this, so a wrong argument never reaches the kernel.
kc::Signature read_signature(const std::string& text, const std::string& entry) {
  std::smatch head;
  if (!std::regex_search(text, head, std::regex("void " + entry + R"(\(([^)]*)\))"))) {
    throw kc::Error("there is no kernel " + entry);
  }
  kc::Signature signature{.name = entry};
  const std::regex form(R"(\s*(global )?(const )?(int|float)(\*?) (\w+)\s*)");
  std::istringstream list(head[1]);
  for (std::string declaration; std::getline(list, declaration, ',');) {
    std::smatch parts;
    if (!std::regex_match(declaration, parts, form)) {
      throw kc::Unavailable("host takes only ints, floats and pointers to them, not" + declaration);
    }
    const bool is_pointer = parts[4] == "*";
    signature.parameters.push_back(
        {.kind = is_pointer ? kc::Parameter::Kind::pointer : kc::Parameter::Kind::value,
         .name = parts[5],
         .type_name = parts[3].str() + parts[4].str(),
         .size = is_pointer ? sizeof(void*) : 4,
         .element = kc::ElementType::of(parts[3] == "int" ? kc::i32 : kc::f32),
         .points_to_const = parts[2].matched});
  }
  return signature;
}

class HostKernel : public kc::Executable {
 public:
  HostKernel(const std::string& text, const std::string& entry)
      : signature_(read_signature(text, entry)) {
    std::string folder = std::filesystem::temp_directory_path() / "host-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) throw kc::Error("cannot make " + folder);
    std::ofstream source(folder + "/k.cpp");
    source << "#include \"" PRELUDE "\"\n"
           << text
           << "\nextern \"C\" void launch(const host::Ids& grid, const host::Ids& block, void* "
              "const* at) {"
              "host::run_grid(grid, block, [=] { "
           << entry << '(';
    for (std::size_t i = 0; i < signature_.parameters.size(); ++i) {
      source << (i > 0 ? ", " : "") << "host::Argument{at[" << i << "]}";
    }
    source << "); }); }\n" << std::flush;
    const std::string command =
        "cd '" + folder + "' && '" HOST_COMPILER "' -std=c++20 -shared -fPIC k.cpp -o k.so 2>log";
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    void* const library = status == 0 ? dlopen((folder + "/k.so").c_str(), RTLD_NOW) : nullptr;
    const std::string log = contents_of(folder + "/log");
    std::filesystem::remove_all(folder);
    if (library == nullptr) throw kc::Error(entry + " does not compile:\n" + log);
    launch_ = reinterpret_cast<decltype(launch_)>(dlsym(library, "launch"));
  }

  const kc::Signature& signature() const override { return signature_; }

  kc::Execution launch(const kc::Call& call, const kc::Invocation& invocation) const {
    kc::Execution execution;
    for (std::size_t buffer = 0; buffer < call.buffers.size(); ++buffer) {
      const kc::Storage& contents = *call.buffers[buffer].contents;
      execution.buffers.push_back(invocation.uses(buffer) ? contents.clone() : nullptr);
      execution.memory_bytes += invocation.uses(buffer) ? contents.size() : 0;
    }
    std::vector<kc::Argument> arguments = invocation.arguments;
    std::vector<void*> places;
    for (kc::Argument& argument : arguments) {
      for (const auto& [at, region, offset] : argument.relocations) {
        const std::byte* const address =
            execution.buffers[invocation.regions[region].buffer]->data() + offset;
        std::copy_n(reinterpret_cast<const std::byte*>(&address), sizeof address,
                    &argument.bytes[at]);
      }
      places.push_back(argument.bytes.data());
    }
    const auto ids = [](const kc::Dim3& extents) { return Ids{extents.x, extents.y, extents.z}; };
    const auto start = std::chrono::steady_clock::now();
    launch_(ids(invocation.launch.grid), ids(invocation.launch.block), places.data());
    execution.timings.kernel_ms =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    return execution;
  }

 private:
  kc::Signature signature_;
  void (*launch_)(const Ids& grid, const Ids& block, void* const* arguments) = nullptr;
};

class HostDevice : public kc::Device {
 public:
  const kc::DeviceInfo& info() const override { return info_; }

  std::shared_ptr<const kc::Executable> load(const kc::Program& program) override {
    std::string text;
    for (const auto& [name, value] : program.options.defines)
      text.append("#define " + name + ' ').append(value + '\n');
    for (const kc::SourceFile& file : program.files)
      text += file.text ? *file.text : contents_of(file.path);
    const std::scoped_lock lock(mutex_);
    auto& kernel = kernels_[{text, program.entry}];
    if (!kernel) kernel = std::make_shared<HostKernel>(text, program.entry);
    return kernel;
  }

  std::vector<kc::Execution> run(std::span<const kc::Step> steps,
                                 const kc::RunOptions& options) override {
    const std::scoped_lock lock(mutex_);
    return kc::run_one_by_one(steps, options, [](const kc::Step& step, const kc::Call& call) {
      return static_cast<const HostKernel&>(*step.executable).launch(call, step.invocation);
    });
  }

 private:
  kc::DeviceInfo info_{.backend = "host",
                       .name = "this processor",
                       .languages = {kc::Language::opencl_c},
                       .limits = {.threads_per_block = 256,
                                  .block = {256, 256, 256},
                                  .grid = {1 << 20, 1 << 20, 1 << 20},
                                  .shared_bytes = 1 << 16,
                                  .buffer_bytes = 1 << 30},
                       .kind = kc::DeviceInfo::Kind::cpu,
                       .version = __VERSION__};
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<HostKernel>> kernels_;
};

std::vector<std::unique_ptr<kc::Device>> open_devices() {
  std::vector<std::unique_ptr<kc::Device>> devices;
  devices.push_back(std::make_unique<HostDevice>());
  return devices;
}

const bool kIsRegistered = kc::register_backend({"host", open_devices});

}  // namespace

#include "selftests/backends/stand_in/driver.h"

#include <bit>
#include <cstdio>

namespace kc::cuda::stand_in {
namespace {

constexpr Status kInvalidValue = 1;
constexpr int kSharedByDefault = 48 << 10;
constexpr int kSharedByOptIn = 163 << 10;

State the;
thread_local int contexts_on_this_thread = 0;

enum class Needs { nothing, init, context, working_context };

Status misuse(const std::string& what) {
  the.misuses.push_back(the.calls.back() + ": " + what);
  return kInvalidValue;
}

template <class Body>
Status call(const char* function, Needs needs, Body body) {
  the.calls.emplace_back(function);
  if (needs >= Needs::init && !the.initialized) return misuse("before cuInit");
  if (needs >= Needs::context && contexts_on_this_thread == 0) return misuse("with no context");
  if (needs >= Needs::context && the.kernel_status == kNotReady) return misuse("blocks for ever");
  if (needs == Needs::working_context && the.kernel_status != kSuccess) return the.kernel_status;
  if (const Status status = the.intercept ? the.intercept(function) : kSuccess) return status;
  return body();
}

template <class T, class Value>
Status answer(T* result, Value value) {
  *result = value;
  return kSuccess;
}

// Far apart, and never a host address.
Address new_handle() { return the.last_handle += Address{1} << 40; }

template <class Handle>
Address key(Handle handle) {
  return std::bit_cast<Address>(handle);
}

Status erase(auto& held, Address handle) {
  return held.erase(handle) == 1 ? kSuccess : misuse("no such handle");
}

Status copy(void* to, const void* from, std::size_t size) {
  if (to == nullptr || from == nullptr) return kInvalidValue;
  std::memcpy(to, from, size);
  return kSuccess;
}

Status start(FunctionHandle function, Launch launch) {
  if (launch.stream != 0) {
    if (!the.streams.contains(launch.stream)) return misuse("no such stream");
    if (the.streams[launch.stream].copies_awaited == 0) return misuse("ahead of its copies");
    launch.priority = the.streams[launch.stream].priority;
  }
  if (!the.modules.contains(key(function))) return misuse("no such function");
  const unsigned limit = the.dynamic_shared_limit != 0
                             ? the.dynamic_shared_limit
                             : kSharedByDefault - the.function_static_shared;
  if (launch.shared_bytes > limit) return misuse("more shared memory than it opted in to");
  if (the.kernel) the.kernel_status = the.kernel(launch);
  return kSuccess;
}

}  // namespace

State& state() { return the; }

std::vector<std::string> State::leaks() const {
  std::vector<std::string> held;
  const auto note = [&](auto count, const char* what) {
    if (count != 0) held.push_back(std::to_string(count) + " " + what);
  };
  note(allocations.size(), "allocations");
  note(events.size(), "events");
  note(streams.size(), "streams");
  note(modules.size(), "modules");
  note(pushes, "current contexts");
  note(retains, "retained contexts");
  return held;
}

std::byte* State::host_pointer(Address address, std::size_t size) {
  if (auto next = memory.upper_bound(address); next != memory.begin()) {
    auto& [start, bytes] = *--next;
    if (address - start + size <= bytes.size()) return bytes.data() + (address - start);
  }
  misuse("outside device memory");
  return nullptr;
}

extern "C" {

Status cuGetErrorName(Status status, const char** name) {
#define KC_NAME(ours, theirs, value)                                      \
  if (status == (ours) && std::string_view(#theirs).starts_with("CUDA_")) \
    return answer(name, #theirs);
  KC_CUDA_CONSTANTS(KC_NAME)
  return kInvalidValue;
}

Status cuGetErrorString(Status, const char** text) { return answer(text, "as the test asked"); }

Status cuInit(unsigned flags) {
  return call(__func__, Needs::nothing,
              [&] { return flags == 0 ? answer(&the.initialized, true) : misuse("flags"); });
}

Status cuDriverGetVersion(int* version) {
  return call(__func__, Needs::nothing, [&] { return answer(version, 12040); });
}

Status cuDeviceGetCount(int* count) {
  return call(__func__, Needs::init, [&] { return answer(count, the.device_count); });
}

Status cuDeviceGet(int* device, int ordinal) {
  return call(__func__, Needs::init, [&] {
    return ordinal < the.device_count ? answer(device, ordinal) : misuse("no such device");
  });
}

Status cuDeviceGetName(char* name, int size, int device) {
  return call(__func__, Needs::init, [&] {
    std::snprintf(name, size, "Stand-in %d", device);
    return kSuccess;
  });
}

Status cuDeviceGetAttribute(int* value, int attribute, int) {
  const std::map<int, int> attributes{{kMaxThreadsPerBlock, 1024},
                                      {kMaxBlockX, 1024},
                                      {kMaxBlockY, 1024},
                                      {kMaxBlockZ, 64},
                                      {kMaxGridX, 0x7fffffff},
                                      {kMaxGridY, 65535},
                                      {kMaxGridZ, 65535},
                                      {kMaxShared, kSharedByDefault},
                                      {kMaxSharedOptIn, kSharedByOptIn},
                                      {kIntegrated, 0},
                                      {kHasStreamPriorities, 1},
                                      {kCapabilityMajor, the.capability / 10},
                                      {kCapabilityMinor, the.capability % 10}};
  return call(__func__, Needs::init, [&] { return answer(value, attributes.at(attribute)); });
}

Status cuDeviceTotalMem_v2(std::size_t* bytes, int) {
  return call(__func__, Needs::init, [&] { return answer(bytes, std::size_t{8} << 30); });
}

Status cuDevicePrimaryCtxRetain(ContextHandle* context, int) {
  return call(__func__, Needs::init, [&] {
    ++the.retains;
    return answer(context, reinterpret_cast<ContextHandle>(&the));
  });
}

Status cuDevicePrimaryCtxRelease_v2(int) {
  return call(__func__, Needs::init, [&] {
    if (the.kernel_status == kNotReady) return misuse("blocks for ever");
    return --the.retains < 0 ? misuse("not retained") : kSuccess;
  });
}

Status cuCtxPushCurrent_v2(ContextHandle context) {
  return call(__func__, Needs::init, [&] {
    if (the.retains == 0 || key(context) != key(&the)) return misuse("not a retained context");
    ++the.pushes;
    return answer(&contexts_on_this_thread, contexts_on_this_thread + 1);
  });
}

Status cuCtxPopCurrent_v2(ContextHandle* context) {
  return call(__func__, Needs::init, [&] {
    if (contexts_on_this_thread == 0) return misuse("with no context");
    --contexts_on_this_thread;
    --the.pushes;
    return answer(context, reinterpret_cast<ContextHandle>(&the));
  });
}

Status cuModuleLoadDataEx(ModuleHandle* module, const void* image, unsigned count, int* options,
                          void** values) {
  const Status status = call(__func__, Needs::working_context, [&] {
    const Address handle = new_handle();
    the.modules[handle] = the.loaded_ptx.emplace_back(static_cast<const char*>(image));
    for (const auto& [name, initial] : the.variables) {
      the.memory[the.variable_addresses[name] = new_handle()] = initial;
    }
    return answer(module, std::bit_cast<ModuleHandle>(handle));
  });
  std::map<int, void*> given;
  for (unsigned i = 0; i < count; ++i) given[options[i]] = values[i];
  if (status != kSuccess && given.contains(kJitErrorLog)) {
    std::snprintf(static_cast<char*>(given[kJitErrorLog]), key(given[kJitErrorLogSize]), "%s",
                  the.jit_log.c_str());
  }
  return status;
}

Status cuModuleUnload(ModuleHandle module) {
  return call(__func__, Needs::context, [&] { return erase(the.modules, key(module)); });
}

Status cuModuleGetFunction(FunctionHandle* function, ModuleHandle module, const char* name) {
  return call(__func__, Needs::working_context, [&] {
    if (!the.modules.contains(key(module))) return misuse("no such module");
    const std::string entry = std::string(".entry ") + name + "(";
    if (the.modules[key(module)].find(entry) == std::string::npos) return kNotFound;
    return answer(function, reinterpret_cast<FunctionHandle>(module));
  });
}

Status cuModuleGetGlobal_v2(Address* address, std::size_t* size, ModuleHandle module,
                            const char* name) {
  return call(__func__, Needs::working_context, [&] {
    if (!the.modules.contains(key(module))) return misuse("no such module");
    if (!the.variables.contains(name)) return kNotFound;
    *size = the.variables[name].size();
    return answer(address, the.variable_addresses[name]);
  });
}

Status cuFuncGetAttribute(int* value, int attribute, FunctionHandle function) {
  const std::map<int, int> attributes{{kFunctionMaxThreads, the.function_max_threads},
                                      {kFunctionRegisters, 24},
                                      {kFunctionStaticShared, the.function_static_shared}};
  return call(__func__, Needs::working_context, [&] {
    if (!the.modules.contains(key(function))) return misuse("no such function");
    return answer(value, attributes.at(attribute));
  });
}

Status cuFuncSetAttribute(FunctionHandle function, int attribute, int value) {
  return call(__func__, Needs::working_context, [&] {
    if (!the.modules.contains(key(function))) return misuse("no such function");
    if (attribute != kFunctionMaxDynamicShared) return misuse("attribute");
    if (value + the.function_static_shared > kSharedByOptIn) return misuse("too much");
    return answer(&the.dynamic_shared_limit, value);
  });
}

Status cuMemAlloc_v2(Address* address, std::size_t size) {
  return call(__func__, Needs::working_context, [&] {
    if (size == 0) return misuse("of no bytes");
    the.allocations.insert(*address = new_handle());
    the.memory[*address] = Bytes(size, std::byte{0xA5});
    return kSuccess;
  });
}

Status cuMemFree_v2(Address address) {
  return call(__func__, Needs::context, [&] {
    the.memory.erase(address);
    return erase(the.allocations, address);
  });
}

Status cuMemcpyHtoD_v2(Address to, const void* from, std::size_t size) {
  return call(__func__, Needs::working_context, [&] {
    ++the.copies_to_device;
    return copy(the.host_pointer(to, size), from, size);
  });
}

Status cuMemcpyDtoH_v2(void* to, Address from, std::size_t size) {
  return call(__func__, Needs::working_context,
              [&] { return copy(to, the.host_pointer(from, size), size); });
}

Status cuMemcpyDtoD_v2(Address to, Address from, std::size_t size) {
  return call(__func__, Needs::working_context, [&] {
    ++the.copies_to_device;
    return stand_in::copy(the.host_pointer(to, size), the.host_pointer(from, size), size);
  });
}

Status cuStreamCreateWithPriority(StreamHandle* stream, unsigned flags, int priority) {
  return call(__func__, Needs::working_context, [&] {
    if (flags != kNonBlockingStream) return misuse("each copy would wait for it");
    *stream = std::bit_cast<StreamHandle>(new_handle());
    return answer(&the.streams[key(*stream)].priority, priority);
  });
}

Status cuStreamDestroy_v2(StreamHandle stream) {
  return call(__func__, Needs::context, [&] { return erase(the.streams, key(stream)); });
}

Status cuStreamWaitEvent(StreamHandle stream, EventHandle event, unsigned flags) {
  return call(__func__, Needs::working_context, [&] {
    if (flags != 0 || the.events.at(key(event)) != the.copies_to_device) {
      return misuse("not after every copy");
    }
    return answer(&the.streams.at(key(stream)).copies_awaited, the.copies_to_device);
  });
}

Status cuEventCreate(EventHandle* event, unsigned) {
  return call(__func__, Needs::working_context, [&] {
    *event = std::bit_cast<EventHandle>(new_handle());
    return answer(&the.events[key(*event)], std::nullopt);
  });
}

Status cuEventDestroy_v2(EventHandle event) {
  return call(__func__, Needs::context, [&] { return erase(the.events, key(event)); });
}

// These two do not wait for a running kernel.

Status cuEventRecord(EventHandle event, StreamHandle) {
  return call(__func__, the.kernel_status == kNotReady ? Needs::init : Needs::context, [&] {
    if (!the.events.contains(key(event))) return misuse("no such event");
    return answer(&the.events[key(event)], the.copies_to_device);
  });
}

Status cuEventQuery(EventHandle event) {
  return call(__func__, Needs::init, [&] {
    return the.events.at(key(event)) ? the.kernel_status : misuse("not recorded");
  });
}

Status cuEventSynchronize(EventHandle event) {
  return call(__func__, Needs::working_context,
              [&] { return the.events.at(key(event)) ? kSuccess : misuse("not recorded"); });
}

Status cuEventElapsedTime(float* milliseconds, EventHandle start, EventHandle end) {
  return call(__func__, Needs::working_context, [&] {
    if (!the.events.at(key(start)) || !the.events.at(key(end))) return misuse("not recorded");
    return answer(milliseconds, 1.5F);
  });
}

Status cuLaunchKernel(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                      StreamHandle stream, void** parameters, void** extra) {
  return call(__func__, Needs::working_context, [&] {
    if (extra != nullptr) return misuse("extra");
    return start(function, {{grid_x, grid_y, grid_z},
                            {block_x, block_y, block_z},
                            shared_bytes,
                            parameters,
                            key(stream)});
  });
}

Status cuLaunchCooperativeKernel(FunctionHandle function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, StreamHandle stream,
                                 void** parameters) {
  return call(__func__, Needs::working_context, [&] {
    return start(function, {{grid_x, grid_y, grid_z},
                            {block_x, block_y, block_z},
                            shared_bytes,
                            parameters,
                            key(stream)});
  });
}

}  // extern "C"

}  // namespace kc::cuda::stand_in

#include "backends/worker/channel.h"

#include <kernelcheck/storage.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "backends/stopwatch.h"
#include "framework/core/parts.h"

namespace kc::worker {
namespace {

constexpr std::size_t kHeaderBytes = std::size_t{64} << 10;  // The largest page in common use.
constexpr std::size_t kFirstBodyBytes = std::size_t{1} << 20;
constexpr std::size_t kKeptBodyBytes = std::size_t{256} << 20;
constexpr double kSpinMs = 0.15;

static_assert(sizeof(Progress) <= kHeaderBytes);

std::size_t padding_after(std::size_t size) { return -size % Storage::kAlignment; }

std::size_t size_of(const Descriptor& file) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0) fail_with_errno("fstat");
  return status.st_size;
}

// Pages that nobody touches cost nothing.
void make_room(const Descriptor& file, std::size_t body_bytes) {
  const std::size_t size = kHeaderBytes + body_bytes;
  if (size_of(file) < size && ftruncate(file.get(), static_cast<off_t>(size)) != 0) {
    fail_with_errno("ftruncate");
  }
}

}  // namespace

Channel::Channel(Descriptor socket, Descriptor memory)
    : socket_(std::move(socket)),
      memory_(std::move(memory)),
      header_(memory_, 0, kHeaderBytes),
      body_(memory_, kHeaderBytes, kFirstBodyBytes) {
  make_room(memory_, kFirstBodyBytes);
}

Progress& Channel::progress() const { return *reinterpret_cast<Progress*>(header_.bytes().data()); }

void Channel::begin_message() { size_ = position_ = 0; }

void Channel::append(const void* bytes, std::size_t size) {
  if (size_ + size > body_.bytes().size()) {
    const std::size_t room = size_ + size + body_.bytes().size();
    make_room(memory_, room);
    body_.resize(room);
  }
  copy_bytes(body_.bytes().data() + size_, static_cast<const std::byte*>(bytes), size);
  size_ += size;
}

void Channel::append_aligned(std::span<const std::byte> bytes) {
  size_ += padding_after(size_);
  append(bytes.data(), bytes.size());
}

void Channel::send() { TEMP_FAILURE_RETRY(::send(socket(), &size_, sizeof size_, MSG_NOSIGNAL)); }

bool Channel::receive() {
  position_ = 0;
  if (TEMP_FAILURE_RETRY(recv(socket(), &size_, sizeof size_, MSG_WAITALL)) != sizeof size_) {
    return false;
  }
  if (size_ > body_.bytes().size()) body_.resize(size_of(memory_) - kHeaderBytes);
  if (size_ > body_.bytes().size()) throw Garbled{};
  return true;
}

std::span<const std::byte> Channel::take(std::size_t size) {
  if (size > unread()) throw Garbled{};
  position_ += size;
  return body_.bytes().subspan(position_ - size, size);
}

std::span<const std::byte> Channel::take_aligned(std::size_t size) {
  take(padding_after(position_));
  return take(size);
}

void Channel::trim() {
  const std::span<std::byte> body = body_.bytes();
  if (body.size() <= kKeptBodyBytes) return;
  madvise(body.data() + kKeptBodyBytes, body.size() - kKeptBodyBytes, MADV_REMOVE);
  body_.resize(kKeptBodyBytes);
}

void spin_briefly(std::span<pollfd> events) {
  const Stopwatch spinning;
  while (poll(events.data(), events.size(), 0) == 0 && spinning.elapsed_ms() < kSpinMs) {
    sched_yield();
  }
}

}  // namespace kc::worker

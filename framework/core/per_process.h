#pragma once

#include <pthread.h>

namespace kc {

/// The process's one `T`. It is never destroyed, since threads and static objects may outlive
/// `main`. A forked child gets a new one: it has none of the threads, and may find a lock held.
template <class T>
T& per_process() {
  static T* current = [] {
    pthread_atfork(nullptr, nullptr, [] { current = new T; });
    return new T;
  }();
  return *current;
}

}  // namespace kc

// Giving CUDA's resources back, where no exception may leave.
#pragma once

#include <exception>

#include "cuda/runtime/check.hpp"
#include "cuda/runtime/runtime.hpp"

namespace tamis::cuda {

/// Calls `destroy`, which returns a status, with `device` current. A failure cannot be helped, so it is cleared.
/// In a forked child nothing is called: the resource is the parent's.
template <class Destroy>
void release(Device device, const Destroy& destroy) noexcept {
  if (!is_started()) return;
  try {
    const Selection selection(device);
    succeeded(destroy());
  } catch (const std::exception&) {
    // The driver is shutting down, and frees everything itself.
  }
}

}  // namespace tamis::cuda

// What a kernel may offer besides `Kernel`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "plan/engine.hpp"

namespace tamis {

/// A kernel that can write over its input as it goes, once it has put aside the seams that its threads share.
class InPlaceKernel {
 public:
  virtual ~InPlaceKernel() = default;

  /// The memory that takes for the whole of `array`; nothing if it cannot work on that.
  [[nodiscard]] virtual std::optional<std::int64_t> seam_bytes(const Window& array) const = 0;

  /// It gives the bits that `Kernel::run` does.
  virtual void run_in_place(const Window& array, std::byte* seams, const Queue& queue) const = 0;
};

}  // namespace tamis

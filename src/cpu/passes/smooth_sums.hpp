// A long, smooth filter across rows, by the moments of blocks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "cpu/rows/row_kernels.hpp"
#include "plan/steps/step.hpp"

namespace tamis::cpu {

/// Scratch in which a pass keeps what its next outputs can use again.
struct Carried {
  std::byte* data = nullptr;
  /// Whether these outputs follow, in the same columns, those that it was last used for.
  bool continues = false;
};

class SmoothSums {
 public:
  /// For a filter along `slot` of an array with those extents. Null if it is too rough, or the plain sum is quicker.
  static std::shared_ptr<const SmoothSums> of(const Filter& filter, DType work_type, const Extents& extents, Slot slot);

  virtual ~SmoothSums() = default;

  [[nodiscard]] virtual std::int64_t block() const = 0;
  /// For a width of whole vectors.
  [[nodiscard]] virtual std::int64_t carried_bytes(std::int64_t width) const = 0;
  /// The rows are of the working type.
  virtual void apply(Interval outputs, RowTable in, Rows out, std::int64_t width, Carried carried) const = 0;
};

}  // namespace tamis::cpu

// The filters that prepare a chunk's samples for its compressor.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "io/metadata/json.hpp"
#include "tamis/description.hpp"

namespace tamis::io::zarr {

/// What NumPy spells as "<u2".
struct StoredType {
  DType dtype = DType::uint8;
  std::endian order = std::endian::little;
};

StoredType read_numpy_type(const Json& stated);

struct Filter {
  enum class Kind {
    /// The first bytes of all elements come first, then their second bytes, and so on.
    shuffle,
    /// Each element is replaced by its difference from the one before.
    delta,
  };

  /// What it makes of `bytes`, which are whole elements.
  [[nodiscard]] std::int64_t filtered_bytes(std::int64_t bytes) const {
    return kind == Kind::delta ? bytes / element_bytes * size_of(differences.dtype) : bytes;
  }
  void undo(const std::byte* filtered, std::span<std::byte> into) const;

  Kind kind = Kind::shuffle;
  std::int64_t element_bytes = 1;
  /// These two are for `delta`.
  StoredType elements{};
  StoredType differences{};
};

/// By numcodecs' name for it. Empty if that is no filter that Tamis knows.
std::optional<Filter> read_filter(std::string_view name, const Json& settings);

}  // namespace tamis::io::zarr

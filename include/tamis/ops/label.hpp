#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tamis/pipeline.hpp"

namespace tamis {

/// uint32 labels for the connected objects of equal samples that are neither 0 nor NaN, numbered from 1 in the order
/// of their first samples.
struct Label {
  static constexpr std::string_view name = "label";

  /// The most axes along which two neighbours differ: 1 for faces, 2 for edges too, 3 for corners too.
  int connectivity = 1;
  /// In samples.
  std::optional<std::int64_t> min_size{};
  std::optional<std::int64_t> max_size{};
  bool drop_edge = false;
};

/// The uint8 mask of the objects, and of the background that they cut off from the image's edge.
struct FillHoles {
  static constexpr std::string_view name = "fill-holes";
};

inline void label(const ConstView& in, const View& out, const Label& options = {}, const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array label(const ConstView& in, const Label& options = {}, const Context& context = {}) {
  return apply(in, {options}, context);
}

inline void fill_holes(const ConstView& in, const View& out, const FillHoles& options = {},
                       const Context& context = {}) {
  apply(in, out, {options}, context);
}

inline Array fill_holes(const ConstView& in, const FillHoles& options = {}, const Context& context = {}) {
  return apply(in, {options}, context);
}

}  // namespace tamis

// A point spread function on an image's grid.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "plan/builder.hpp"
#include "tamis/ops/deconvolve.hpp"

namespace tamis {

/// For the slots z, y and x.
template <class T>
using PerSpatialSlot = std::array<T, 3>;

struct Psf {
  /// Its centre is at index size / 2.
  PerSpatialSlot<std::int64_t> size{1, 1, 1};
  /// The root mean square distance from the centre, in samples.
  PerSpatialSlot<double> width{};
  /// Dense, and they sum to 1. A Gaussian has none, and its widths are its sigmas.
  std::vector<double> weights{};
};

/// Checks the options that give it.
Psf psf_of(const Builder& builder, const Deconvolve& options);

}  // namespace tamis

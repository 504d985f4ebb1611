// Distances by trying every sample of a line, and the watershed by a priority queue.
#pragma once

#include <vector>

#include "reference/reference.hpp"

namespace tamis::reference {

/// The smallest spacing along the spatial axes that are longer than 1.
double finest_spacing(const Description& image);

/// In steps of the finest axis. Each product and sum is rounded to `precision`.
std::vector<double> squared_distances(const Image& mask, DType precision);

/// NaN is a wall. Walls, and what no seed reaches, get 0.
std::vector<double> flooded(const Shape& shape, const std::vector<double>& heights, const std::vector<double>& seeds);

}  // namespace tamis::reference

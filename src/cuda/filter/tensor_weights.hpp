// The weights of tensor_pass.hpp, as tiles of halves that lie lane by lane.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cuda/filter/tensor_pass.hpp"

namespace tamis::cuda::tensor {

/// For each diagonal, the high halves and then the low ones. Those that the filter lacks are 0.
std::vector<std::uint16_t> direct_weights(const Filter& filter, int diagonals, Factor factor);

/// The same filter with one product for most diagonals, if that keeps within a fifth of the error bound.
///
/// Across a tile the weights of a wide filter are a polynomial, so eight moments stand for a line's 16 inputs. Only the
/// first four are large enough to need three products. So all fit in one row of a factor: at 2 t the high halves of
/// moments t and t + 4, and at 2 t + 8 the low and the high half of moment t. The ends of the window take the inputs
/// themselves. Those of the first diagonal weigh so little that high halves do.
///
/// The table has the last two diagonals as above. One tile each follows for the polynomials, as a right factor, for the
/// first diagonal, and for those between.
std::optional<std::vector<std::uint16_t>> moment_weights(const Filter& filter, Factor factor);

}  // namespace tamis::cuda::tensor

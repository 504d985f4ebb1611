#include "cuda/filter/tensor_weights.hpp"

#include <cuda_fp16.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace tamis::cuda::tensor {

namespace {

constexpr int orders = 8;
/// The moments that have low halves.
constexpr int split_orders = 4;
constexpr double half_precision = 0x1p-11;
constexpr double allowed_error = 4e-6 / 5;

using Row = std::array<double, side>;
/// Outputs by inputs.
using Tile = std::array<Row, side>;

double high_half(double value) { return __half2float(__double2half(value)); }
double low_half(double value) { return value - high_half(value); }

Tile diagonal_tile(const Filter& filter, int diagonal) {
  const double scale = weight_scale(filter);
  Tile tile{};
  for (int output = 0; output < side; ++output) {
    for (int input = 0; input < side; ++input) {
      const int tap = diagonal * side + input - output;
      if (0 <= tap && tap < std::ssize(filter.weights)) tile[output][input] = filter.weights[tap] * scale;
    }
  }
  return tile;
}

/// A lane has a pair of entries in each quarter of the tile.
void append(std::vector<std::uint16_t>& table, const Tile& tile, Factor factor, double (*half)(double) = high_half) {
  for (int i = 0; i < side * side; ++i) {
    const int lane = i / 8;
    const int quarter = i / 2 % 4;
    const int output = lane / 4 + 8 * (factor == Factor::left ? quarter % 2 : quarter / 2);
    const int input = lane % 4 * 2 + i % 2 + 8 * (factor == Factor::left ? quarter / 2 : quarter % 2);
    table.push_back(__half_as_ushort(__double2half(half(tile[output][input]))));
  }
}

void append_diagonal(std::vector<std::uint16_t>& table, const Filter& filter, int diagonal, Factor factor) {
  const Tile tile = diagonal_tile(filter, diagonal);
  append(table, tile, factor, high_half);
  append(table, tile, factor, low_half);
}

constexpr int place_of(int order) { return order % split_orders * 2 + order / split_orders; }

/// The polynomials that are orthogonal on a row, each at the place of its moment. They are small integers over a power
/// of two, so halves hold them exactly, and no moment exceeds the largest input.
Tile polynomials() {
  Tile rows{};
  std::array<std::int64_t, side> previous{};
  std::array<std::int64_t, side> current{};
  current.fill(1);
  for (std::int64_t n = 0; n < orders; ++n) {
    std::int64_t divisor = 0;
    std::uint64_t sum = 0;
    for (const std::int64_t value : current) {
      divisor = std::gcd(divisor, value);
      sum += std::abs(value);
    }
    const auto scale = static_cast<double>(divisor * std::bit_ceil(sum / divisor));
    for (int i = 0; i < side; ++i) {
      rows[place_of(static_cast<int>(n))][i] = static_cast<double>(current[i]) / scale;
      const std::int64_t rising = (2 * n + 1) * (2 * i + 1 - side) * current[i];
      previous[i] = (rising - n * (side - n) * (side + n) * previous[i]) / (n + 1);
    }
    std::swap(previous, current);
  }
  return rows;
}

/// Turns the weights of the inputs into those of their moments, and gives the most that this misses by.
double fit(Row& row, const Tile& basis) {
  Row rest = row;
  double error = 0;
  for (int order = 0; order < orders; ++order) {
    const Row& polynomial = basis[place_of(order)];
    const auto product = [&](const Row& other) {
      return std::inner_product(polynomial.begin(), polynomial.end(), other.begin(), 0.0);
    };
    const double weight = product(rest) / product(polynomial);
    for (int i = 0; i < side; ++i) rest[i] -= weight * polynomial[i];
    row[place_of(order)] = weight;
    if (order < split_orders) {
      row[orders + 2 * order] = weight;
      row[orders + 2 * order + 1] = low_half(weight);
    } else {
      error += std::abs(weight) * half_precision + std::abs(low_half(weight));
    }
  }
  for (const double each : rest) error += std::abs(each);
  return error;
}

}  // namespace

std::vector<std::uint16_t> direct_weights(const Filter& filter, int diagonals, Factor factor) {
  std::vector<std::uint16_t> table;
  for (int diagonal = 0; diagonal < diagonals; ++diagonal) append_diagonal(table, filter, diagonal, factor);
  return table;
}

std::optional<std::vector<std::uint16_t>> moment_weights(const Filter& filter, Factor factor) {
  static const Tile basis = polynomials();
  const int diagonals = diagonals_of(std::ssize(filter.weights));
  const double allowed = allowed_error * absolute_gain(filter.weights) * weight_scale(filter);
  const Tile first = diagonal_tile(filter, 0);
  Row errors{};
  for (int output = 0; output < side; ++output) {
    for (const double weight : first[output])
      errors[output] += std::abs(weight) * half_precision + std::abs(low_half(weight));
  }
  if (std::ranges::max(errors) > allowed) return std::nullopt;

  std::vector<std::uint16_t> table;
  append_diagonal(table, filter, diagonals - 2, factor);
  append_diagonal(table, filter, diagonals - 1, factor);
  append(table, basis, Factor::right);
  append(table, first, factor);
  for (int diagonal = 1; diagonal < diagonals - 2; ++diagonal) {
    Tile tile = diagonal_tile(filter, diagonal);
    for (int output = 0; output < side; ++output) errors[output] += fit(tile[output], basis);
    append(table, tile, factor);
  }
  return std::ranges::max(errors) <= allowed ? std::optional(table) : std::nullopt;
}

}  // namespace tamis::cuda::tensor

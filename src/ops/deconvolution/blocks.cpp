#include "ops/deconvolution/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/arithmetic.hpp"

namespace tamis {

namespace {

/// How far a block reaches past its core. Each iteration carries the error at a cut two radii further, so that much is
/// exact. But the error spreads as light diffuses: past the second bound, it stayed below 2e-4 of the maximum for
/// Gaussian, flat, skewed and long-tailed PSFs, in up to 100 iterations. Errors of several sweeps would add up, so
/// those are exact.
std::int64_t halo_along(const LucyJob& job, std::size_t axis, std::int64_t iterations) {
  const std::int64_t radius = job.optics.psf.size[axis] / 2;
  const auto count = static_cast<double>(iterations);
  const double exact = 2 * static_cast<double>(radius) * count;
  const double spread = job.optics.psf.width[axis] * 3 * std::sqrt(2 * count);
  const double halo =
      iterations < job.iterations ? exact : std::min(exact, static_cast<double>(radius) + std::ceil(spread));
  return static_cast<std::int64_t>(std::min(halo, static_cast<double>(job.extents[slot_z + axis])));
}

/// It cuts the axis whose core is longest beside its halo, until the blocks fit.
LucyBlocks shrunk_to_fit(const LucyJob& job, std::int64_t iterations, std::int64_t room, bool in_place) {
  const PerSpatialSlot<std::int64_t> lengths{job.extents[slot_z], job.extents[slot_y], job.extents[slot_x]};
  LucyBlocks blocks{lengths, lengths, iterations, in_place};
  PerSpatialSlot<std::int64_t> parts{1, 1, 1};
  while (block_bytes(job, blocks) > room) {
    std::optional<std::size_t> longest;
    double most = 0.5;
    for (std::size_t axis = 0; axis < parts.size(); ++axis) {
      const std::int64_t core = ceil_div(lengths[axis], parts[axis]);
      const double ratio = static_cast<double>(core) / (static_cast<double>(halo_along(job, axis, iterations)) + 0.01);
      if (core == 1 || ratio <= most) continue;
      longest = axis;
      most = ratio;
    }
    if (!longest) break;
    const std::size_t axis = *longest;
    parts[axis] += ceil_div(parts[axis], 8);
    const std::int64_t core = ceil_div(lengths[axis], parts[axis]);
    blocks.size[axis] = std::min(core + 2 * halo_along(job, axis, iterations), lengths[axis]);
    blocks.core[axis] = blocks.size[axis] < lengths[axis] ? core : lengths[axis];
  }
  return blocks;
}

/// For each sample of the volume, in iterations.
double work_of(const LucyJob& job, const LucyBlocks& blocks) {
  constexpr double spooling = 2;
  double work = static_cast<double>(job.iterations) +
                spooling * static_cast<double>(ceil_div(job.iterations, blocks.sweep_iterations));
  for (std::size_t axis = 0; axis < blocks.size.size(); ++axis) {
    const std::int64_t length = job.extents[slot_z + axis];
    work *= static_cast<double>(ceil_div(length, blocks.core[axis]) * blocks.size[axis]) / static_cast<double>(length);
  }
  return work;
}

}  // namespace

std::vector<Region> LucyBlocks::cores(const Region& volume) const {
  std::vector boxes{volume};
  for (std::size_t axis = 0; axis < core.size(); ++axis) {
    const std::int64_t length = volume[slot_z + axis].end;
    std::vector<Region> cut;
    for (Region box : boxes) {
      for (std::int64_t begin = 0; begin < length; begin += core[axis]) {
        box[slot_z + axis] = {begin, std::min(begin + core[axis], length)};
        cut.push_back(box);
      }
    }
    boxes = std::move(cut);
  }
  return boxes;
}

Region LucyBlocks::around(const Region& box, const LucyJob& job) const {
  Region block = box;
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    std::int64_t begin = box[slot_z + axis].begin - (size[axis] - core[axis]) / 2;
    if (job.optics.border[axis] != Border::wrap)
      begin = std::clamp<std::int64_t>(begin, 0, job.extents[slot_z + axis] - size[axis]);
    block[slot_z + axis] = {begin, begin + size[axis]};
  }
  return block;
}

std::int64_t block_bytes(const LucyJob& job, const LucyBlocks& blocks) {
  // The data and the estimate, and perhaps their history and a piece of a block that wraps around.
  const bool wraps = blocks.size != blocks.core && std::ranges::count(job.optics.border, Border::wrap) > 0;
  const std::int64_t arrays = 2 + (job.accelerated ? 2 : 0) + (wraps ? 1 : 0);
  const auto [depth, height, width] = blocks.size;
  return arrays * depth * height * width * size_of(job.optics.precision) +
         blur_bytes(job.optics, blocks.size, blocks.in_place);
}

LucyBlocks choose_blocks(const LucyJob& job, std::int64_t room, bool in_place) {
  LucyBlocks best = shrunk_to_fit(job, 1, room, in_place);
  // Each momentum comes from sums over the whole volume.
  if (job.accelerated && best.size != best.core) return best;
  for (std::int64_t iterations = 1; iterations < job.iterations;) {
    iterations = std::min(2 * iterations, job.iterations);
    const LucyBlocks other = shrunk_to_fit(job, iterations, room, in_place);
    if (block_bytes(job, other) <= room && work_of(job, other) < work_of(job, best)) best = other;
  }
  return best;
}

}  // namespace tamis

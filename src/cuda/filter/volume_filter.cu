// Short filters along z, y and x, or a combination of them, in one trip through memory (volume_tile.cuh).
#include <algorithm>
#include <optional>

#include "cuda/filter/integer_volume_filter.hpp"
#include "cuda/filter/volume_tile.cuh"
#include "cuda/kernels.hpp"

namespace tamis::cuda {

namespace {

using namespace volume;

template <int xy_taps, int z_taps, Form form, Lack lack>
__global__ void __launch_bounds__(VolumeTile<form, xy_taps, z_taps>::threads, VolumeTile<form, xy_taps, z_taps>::blocks)
    volume_kernel(const __grid_constant__ VolumeWork work) {
  using Tile = VolumeTile<form, xy_taps, z_taps>;
  auto& shared = *shared_memory<Tile>();
  const VolumeThread me(work, shared);
  constexpr int rows_per_warp = Tile::rows_per_warp;
  std::byte* out = me.corner + me.warp_row * work.y.map.out_stride + me.lane * work.x.map.out_stride;
  const int rows = me.height - me.warp_row;
  const int rows_to_store[2] = {me.lane < me.width ? rows : 0, me.lane + warp_size < me.width ? rows : 0};
  const bool is_whole = me.width == tile_width && me.height == Tile::height && work.has_dense_rows;

  // A plane's results then go out while slower warps finish the next y pass. Several terms gain nothing by it.
  constexpr bool stores_late = form == Form::single;
  const auto store = [&] {
    __syncwarp();
    float results[2][rows_per_warp];
#pragma unroll
    for (int i = 0; i < Tile::run_length; ++i)
      results[i % 2][i / 2] = shared.results[me.warp_row + i / 2][me.lane + i % 2 * warp_size];
    with_type<float>(work.batch.out_type, [&](auto type) {
      const std::int64_t stride = work.y.map.out_stride;
      if (is_whole) {
        store_line_as<decltype(type)>(out, stride, results[0], rows_per_warp);
        return store_line_as<decltype(type)>(out + warp_size * sizeof(type), stride, results[1], rows_per_warp);
      }
      store_line_as<decltype(type)>(out, stride, results[0], rows_to_store[0]);
      store_line_as<decltype(type)>(out + warp_size * work.x.map.out_stride, stride, results[1], rows_to_store[1]);
    });
    out += work.z.map.out_stride;
  };

  PartialSums<form, xy_taps, z_taps, lack> sums;
  Prefetch<Tile::loads> next;
  const auto fetch = [&](int plane) {
    next.start({me.column.address + shared.planes.offsets[plane]}, shared.rows[me.piece].offsets, work.batch.in_type);
  };
  if (me.has_piece) fetch(0);

  for (int plane = 0; plane < me.plane_count; ++plane) {
    auto& after_y = shared.after_y[plane % 2];
    if (me.has_piece) {
      float values[Tile::loads];
      const bool is_constant = (shared.planes.constant[plane / warp_size] >> plane % warp_size & 1) != 0;
      next.take(values, work.loaded_type, is_constant ? ~0U : me.column.constant_bits, work.value);
#pragma unroll
      for (int term = 0; term < Tile::y_passes; ++term) {
        float filtered[Tile::piece_length] = {};
        convolve_term<form, xy_taps, lack == Lack::none>(values, work.y, term, filtered);
#pragma unroll
        for (int i = 0; i < Tile::piece_length; ++i)
          after_y[term][me.piece * Tile::piece_length + i][me.piece_x] = filtered[i];
      }
      if (plane + 1 < me.plane_count) fetch(plane + 1);
    }
    if (stores_late && plane >= work.z.taps) store();
    __syncthreads();

    sums.add(&after_y[0][me.run_row][me.run_x], &after_y[Tile::y_passes - 1][me.run_row][me.run_x], work);
    if (plane < work.z.taps - 1) continue;
    sums.write(&shared.results[me.run_row][me.run_x]);
    if (!stores_late) store();
  }
  if (stores_late) store();
}

template <int xy_taps, int z_taps, Form form, Lack lack>
VolumeLauncher<> launcher_of(const ShortFilter& filter) {
  return {volume_kernel<xy_taps, z_taps, form, lack>, std::type_identity<VolumeTile<form, xy_taps, z_taps>>{}, filter};
}

constexpr int most_combined_taps(Form form) {
  return form == Form::difference ? tuning::volume_xy_taps : tuning::volume_z_taps;
}

template <Form form>
VolumeLauncher<> combined(const ShortFilter& filter) {
  return with_taps<5, most_combined_taps(form)>(
      filter.taps(slot_x), [&](auto n) { return launcher_of<n, n, form, Lack::any_along_z>(filter); });
}

template <int taps = 5>
std::optional<VolumeLauncher<>> exact(const ShortFilter& filter) {
  if (filter.has_only(taps)) return launcher_of<taps, taps, Form::single, Lack::none>(filter);
  if constexpr (taps < tuning::volume_z_taps) return exact<taps + 2>(filter);
  return std::nullopt;
}

VolumeLauncher<> choose(const ShortFilter& filter) {
  if (filter.form() == Form::difference) return combined<Form::difference>(filter);
  if (filter.form() == Form::sum) return combined<Form::sum>(filter);
  if (filter.form() == Form::magnitude) return combined<Form::magnitude>(filter);
  if (const auto launcher = exact(filter)) return *launcher;
  return with_taps<5, tuning::volume_z_taps>(filter.taps(slot_z), [&](auto z) {
    return with_taps<5, tuning::volume_xy_taps>(
        filter.taps(slot_x), [&](auto xy) { return launcher_of<xy, decltype(z){}, Form::single, Lack::few>(filter); });
  });
}

class VolumeFilter final : public UnaryKernel {
 public:
  VolumeFilter(const Step& step, const ShortFilter& filter)
      : general_(choose(filter)), for_integers_(IntegerVolumeFilter::of(step, filter)) {}

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    if (!for_integers_ || !for_integers_->try_to_run(in, out, queue)) general_.run(in, out, queue);
  }

 private:
  VolumeLauncher<> general_;
  std::unique_ptr<const IntegerVolumeFilter> for_integers_;
};

bool takes(const Step& step) {
  const auto filter = ShortFilter::of(step);
  if (!filter || filter->slots() != std::vector{slot_z, slot_y, slot_x}) return false;
  const int xy_taps = unrolled_taps(filter->taps(slot_x));
  if (unrolled_taps(filter->taps(slot_y)) != xy_taps) return false;
  if (filter->terms() == 2) return filter->taps(slot_z) <= xy_taps && xy_taps <= most_combined_taps(filter->form());
  return filter->taps(slot_z) <= tuning::volume_z_taps && xy_taps <= tuning::volume_xy_taps;
}

std::unique_ptr<Kernel> prepare(const Step& step) {
  ShortFilter filter = *ShortFilter::of(step);
  filter.skip_conversion(slot_y, slot_x);
  return std::make_unique<VolumeFilter>(step, filter);
}

}  // namespace

const Family volume_filter{takes, prepare};

}  // namespace tamis::cuda

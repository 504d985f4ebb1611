// Short filters of volumes of unsigned integers. Every sample is finite, so the taps that a filter lacks can weigh 0.
#include <algorithm>
#include <cstdlib>
#include <limits>
#include <optional>

#include "cuda/filter/integer_march.cuh"
#include "cuda/filter/integer_volume_filter.hpp"

namespace tamis::cuda {

namespace {

using namespace volume;

template <class T, int xy_taps, int z_taps, Layout layout>
__global__ void __launch_bounds__(VolumeTile<Form::single, xy_taps, z_taps>::threads,
                                  VolumeTile<Form::single, xy_taps, z_taps>::blocks)
    integer_volume_kernel(const __grid_constant__ VolumeWork work) {
  auto& shared = *shared_memory<VolumeTile<Form::single, xy_taps, z_taps>>();
  // The weights make up for taking the bits as they are.
  march_integers<T, T, layout>(work, shared, VolumeThread(work, shared),
                               [](unsigned sample, int) { return __uint_as_float(sample); });
}

bool has_whole_vectors(const Window& out) {
  constexpr std::int64_t width = Vector<std::uint16_t>::width;
  return reinterpret_cast<std::uintptr_t>(out.data) % sizeof(Vector<std::uint16_t>) == 0 &&
         out.spans[slot_x].size() % width == 0 && std::ranges::all_of(all_slots, [&](Slot slot) {
           return slot == slot_x || out.spans[slot].size() == 1 || out.strides[slot] % width == 0;
         });
}

class Launchers final : public IntegerVolumeFilter {
 public:
  template <int xy_taps, int z_taps>
  Launchers(std::type_identity<VolumeTile<Form::single, xy_taps, z_taps>> tile, const ShortFilter& filter, DType dtype)
      : any_(dtype == DType::uint8 ? integer_volume_kernel<std::uint8_t, xy_taps, z_taps, Layout::dense>
                                   : integer_volume_kernel<std::uint16_t, xy_taps, z_taps, Layout::dense>,
             tile, filter) {
    if (dtype == DType::uint16)
      aligned_.emplace(integer_volume_kernel<std::uint16_t, xy_taps, z_taps, Layout::aligned>, tile, filter);
  }

  [[nodiscard]] bool try_to_run(const Window& in, const Window& out, const Queue& queue) const override {
    const std::int64_t plane_span = std::abs(in.strides[slot_y]) * in.spans[slot_y].size() * size_of(in.dtype);
    if (out.strides[slot_x] != 1 || plane_span > std::numeric_limits<int>::max()) return false;
    (aligned_ && has_whole_vectors(out) ? *aligned_ : any_).run(in, out, queue);
    return true;
  }

 private:
  VolumeLauncher<> any_;
  std::optional<VolumeLauncher<>> aligned_;
};

template <std::size_t i = 0>
std::unique_ptr<const IntegerVolumeFilter> choose(const ShortFilter& filter, DType dtype) {
  constexpr auto shape = tuning::integer_volume_shapes[i];
  const int xy_taps = std::max(filter.taps(slot_y), filter.taps(slot_x));
  if (xy_taps <= shape.xy_taps && filter.taps(slot_z) <= shape.z_taps) {
    if (2 * (shape.xy_taps - xy_taps) + shape.z_taps - filter.taps(slot_z) > tuning::most_idle_taps) return nullptr;
    return std::make_unique<Launchers>(std::type_identity<VolumeTile<Form::single, shape.xy_taps, shape.z_taps>>{},
                                       filter, dtype);
  }
  if constexpr (i + 1 < std::size(tuning::integer_volume_shapes)) return choose<i + 1>(filter, dtype);
  return nullptr;
}

}  // namespace

std::unique_ptr<const IntegerVolumeFilter> IntegerVolumeFilter::of(const Step& step, const ShortFilter& filter) {
  const bool is_unsigned = step.in_type == DType::uint8 || step.in_type == DType::uint16;
  if (!is_unsigned || step.out_type != step.in_type || filter.loaded_type() != DType::float32 ||
      filter.form() != Form::single || has_constant_border(std::get<Passes>(step.rule))) {
    return nullptr;
  }
  return choose(filter, step.in_type);
}

}  // namespace tamis::cuda

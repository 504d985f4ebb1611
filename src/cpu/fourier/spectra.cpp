// The passes along the columns.
#include "cpu/fourier/spectra.hpp"

#include <algorithm>
#include <cstring>

#include "plan/fourier/transform.hpp"

namespace tamis::cpu {
namespace {

/// Cuts or pads the middle of a column of n entries to m.
template <class T>
void resample(const T* from, std::int64_t n, T* to, std::int64_t m) {
  constexpr std::int64_t entry = BlockFft<T>::entry;
  for (std::int64_t k = 0; k < m; ++k) {
    const Sources sources = sources_of(k, n, m);
    std::array<T, entry> sum{};
    for (int s = 0; s < sources.count; ++s) {
      const T* const source = from + sources.index[s] * entry;
      for (std::int64_t i = 0; i < entry; ++i) sum[i] += source[i] * static_cast<T>(sources.weight);
    }
    std::memcpy(to + k * entry, sum.data(), sizeof sum);
  }
}

template <class T>
void copy_entries(const T* from, std::int64_t from_stride, T* to, std::int64_t to_stride, std::int64_t count) {
  for (std::int64_t k = 0; k < count; ++k)
    std::memcpy(to + k * to_stride, from + k * from_stride, BlockFft<T>::entry * sizeof(T));
}

}  // namespace

template <class T>
void Spectra<T>::share(std::int64_t count, const std::function<void(std::int64_t, T*)>& task) const {
  const std::int64_t batch = ceil_div(count, 16 * team_.workers);
  std::atomic<std::int64_t> next = 0;
  team_.pool.for_each(std::min<std::int64_t>(team_.workers, count), [&](std::int64_t worker) {
    T* const workspace = team_.workspaces + worker * team_.workspace_size;
    for (std::int64_t first = next.fetch_add(batch); first < count; first = next.fetch_add(batch)) {
      for (std::int64_t i = first; i < std::min(count, first + batch); ++i) task(i, workspace);
    }
  });
}

template <class T>
Interval Spectra<T>::wanted(std::size_t axis) const {
  const Slot slot = fft_.layout.slots[axis];
  const FftBlock first = fft_.layout.block(out_, 0);
  return {first.out[slot].begin - first.start[slot], first.out[slot].end - first.start[slot]};
}

template <class T>
void Spectra<T>::pass_columns(std::size_t axis, Interval across, bool forward, const Visit& change,
                              bool inverse) const {
  constexpr std::int64_t entry = BlockFft<T>::entry;
  const std::int64_t n = fft_.layout.lengths[axis];
  const std::int64_t m = fft_.layout.out_lengths[axis];
  const std::int64_t stride = (axis == 0 ? fft_.plane_rows : 1) * entry;
  share(fft_.strips * blocks_.size() * across.size(), [&](std::int64_t index, T* line) {
    T* const spare = line + room_for(fft_.longest[axis]) * entry;
    const std::int64_t place = across.begin + index % across.size();
    const std::int64_t block = index / across.size() % blocks_.size();
    const std::int64_t strip = index / across.size() / blocks_.size();
    T* const column = axis == 0 ? at(strip, block, 0, place) : at(strip, block, place, 0);

    // A column along y is in one piece, and is transformed where it lies.
    T* const home = axis == 1 ? column : line;
    if (home != column) copy_entries(column, stride, home, entry, n);
    T* result = forward ? fft_.forward[axis]->run(home, spare, fft_lanes<T>, true) : home;
    if (change) change({result, axis, place, strip});
    if (inverse && n != m) {
      T* const target = result == home ? spare : home;
      resample(result, n, target, m);
      result = target;
    }
    if (inverse) {
      if (result != home) copy_entries(result, entry, home, entry, m);
      result = fft_.inverse[axis]->run(home, spare, fft_lanes<T>, false);
    }
    if (result != column) copy_entries(result, entry, column, stride, inverse ? m : n);
  });
}

template <class T>
void Spectra<T>::transform(const Visit& visit) const {
  if (fft_.longest[0] == 1) return pass_columns(1, {0, 1}, true, visit, false);
  const Triple& lengths = fft_.layout.lengths;
  pass_columns(1, {0, lengths[0]}, true, {}, false);
  pass_columns(0, {0, lengths[1]}, true, visit, false);
}

template <class T>
void Spectra<T>::filter(const Visit& change) const {
  if (fft_.longest[0] == 1) return pass_columns(1, {0, 1}, true, change, true);
  const Triple& lengths = fft_.layout.lengths;
  pass_columns(1, {0, lengths[0]}, true, {}, false);
  pass_columns(0, {0, lengths[1]}, true, change, true);
  pass_columns(1, wanted(0), false, {}, true);
}

template class Spectra<float>;
template class Spectra<double>;

}  // namespace tamis::cpu

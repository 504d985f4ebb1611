// Peaks. Few samples pass the threshold, so a whole word of them is tested at once.
#include "plan/objects/peaks.hpp"

#include <algorithm>

#include "cpu/objects/marks.hpp"
#include "cpu/objects/toolkit.hpp"

namespace tamis::cpu {

namespace {

template <class T>
void search_peaks(const objects::PeakSearch<T>& given, ThreadPool& pool) {
  const std::uint32_t mask_size = given.mask.size();
  const std::uint32_t mask_words = ceil_div(mask_size, 64U);
  share_words(mask_words, shares_of(mask_words, pool, 1), pool,
              [&](std::int64_t, std::uint32_t begin, std::uint32_t end) {
                std::fill_n(given.mask.data + begin * 64, std::min(end * 64, mask_size) - begin * 64, std::byte{0});
              });
  const std::uint32_t size = given.response.size();
  const std::uint32_t words = ceil_div(size, 64U);
  share_words(words, shares_of(words, pool, 4), pool, [&](std::int64_t, std::uint32_t begin, std::uint32_t end) {
    const objects::PeakSearch<T> search = given;
    for (std::uint32_t first = begin * 64; first < end * 64; first += 64) {
      const T* const values = search.response.template as<T>() + first;
      const std::uint32_t length = std::min(size - first, 64U);
      if (length == 64) {
        int passing = 0;
        for (int i = 0; i < 64; ++i) passing += search.passes(values[i]) ? 1 : 0;
        if (passing == 0) continue;
      }
      for (std::uint32_t i = 0; i < length; ++i) {
        if (search.passes(values[i])) search.mark_if_peak(first + i);
      }
    }
  });
}

}  // namespace

void ObjectKernels::mark_peaks(const Window& response, const objects::PeakRule& rule, const Window& mask,
                               const Workspace& workspace) const {
  if (response.dtype == DType::float32) return search_peaks<float>({response, rule, mask}, workspace.queue().pool);
  search_peaks<double>({response, rule, mask}, workspace.queue().pool);
}

std::vector<objects::Peak> ObjectKernels::refine_peaks(const Window& response, const Window* labels,
                                                       std::span<const std::uint32_t> indices,
                                                       const Workspace& /*workspace*/) const {
  const objects::Grid searched(response);
  const objects::Grid within = objects::grid_of(labels);
  std::vector<objects::Peak> peaks(indices.size());
  std::ranges::transform(indices, peaks.begin(),
                         [&](std::uint32_t index) { return objects::refined_peak(searched, within, index); });
  return peaks;
}

}  // namespace tamis::cpu

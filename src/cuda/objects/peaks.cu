// Peaks. Few samples pass the threshold, so the search is a plain read of the response.
#include "cuda/objects/threads.cuh"
#include "cuda/objects/toolkit.hpp"
#include "plan/objects/peaks.hpp"

namespace tamis::cuda {

namespace {

template <class T>
__global__ void __launch_bounds__(tuning::object_threads)
    search_peaks_kernel(const __grid_constant__ objects::PeakSearch<T> search) {
  const std::uint32_t first = blockIdx.x * tuning::object_threads * tuning::object_loads + threadIdx.x;
  const std::uint32_t size = search.response.size();
  T values[tuning::object_loads];
#pragma unroll
  for (int i = 0; i < tuning::object_loads; ++i) {
    values[i] = __ldg(search.response.template as<T>() + min(first + i * tuning::object_threads, size - 1));
  }
  std::uint32_t passing = 0;
#pragma unroll
  for (int i = 0; i < tuning::object_loads; ++i) passing |= search.passes(values[i]) ? 1U << i : 0;
  for (; passing != 0; passing &= passing - 1) {
    const std::uint32_t index = first + objects::lowest_one(passing) * tuning::object_threads;
    if (index < size) search.mark_if_peak(index);
  }
}

__global__ void __launch_bounds__(tuning::object_threads)
    refine_peaks_kernel(const __grid_constant__ objects::Grid response, const __grid_constant__ objects::Grid labels,
                        const std::uint32_t* indices, std::uint32_t count, objects::Peak* peaks) {
  if (own_item() < count) peaks[own_item()] = objects::refined_peak(response, labels, indices[own_item()]);
}

template <class T>
void search_peaks(const objects::PeakSearch<T>& search, const Workspace& workspace) {
  clear_bytes(search.mask.data, search.mask.size(), workspace);
  launch_for_items(search_peaks_kernel<T>, ceil_div(search.response.size(), tuning::object_loads), workspace, search);
}

}  // namespace

void ObjectKernels::mark_peaks(const Window& response, const objects::PeakRule& rule, const Window& mask,
                               const Workspace& workspace) const {
  if (response.dtype == DType::float32) return search_peaks<float>({response, rule, mask}, workspace);
  search_peaks<double>({response, rule, mask}, workspace);
}

std::vector<objects::Peak> ObjectKernels::refine_peaks(const Window& response, const Window* labels,
                                                       std::span<const std::uint32_t> indices,
                                                       const Workspace& workspace) const {
  std::vector<objects::Peak> peaks(indices.size());
  if (peaks.empty()) return peaks;
  const std::int64_t count = std::ssize(indices);
  const std::int64_t peak_bytes = count * std::int64_t{sizeof(objects::Peak)};
  const Scratch storage = workspace.queue().allocate(peak_bytes + 4 * count);
  workspace.copy_to_device(indices.data(), storage.get() + peak_bytes, 4 * count);
  launch_for_items(refine_peaks_kernel, count, workspace, objects::Grid(response), objects::grid_of(labels),
                   reinterpret_cast<const std::uint32_t*>(storage.get() + peak_bytes),
                   static_cast<std::uint32_t>(count), reinterpret_cast<objects::Peak*>(storage.get()));
  workspace.copy_to_host(storage.get(), peaks.data(), peak_bytes);
  return peaks;
}

}  // namespace tamis::cuda

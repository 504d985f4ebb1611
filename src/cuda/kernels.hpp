// The kernels that the CUDA engine chooses among.
#pragma once

#include <memory>

#include "plan/engine.hpp"

namespace tamis::cuda {

/// A way to run steps of `Passes` or `Combination` in one trip through memory.
struct Family {
  bool (*takes)(const Step&);
  std::unique_ptr<Kernel> (*prepare)(const Step&);
};

/// Small boxes from bytes to bytes along y and x.
extern const Family small_box;
/// Boxes on 8- and 16-bit integers along y and x, by running sums.
extern const Family integer_box;
/// Wide boxes along y and x.
extern const Family plane_mean;
/// A flat-field correction of uint16, and then short filters along y, x and perhaps z.
extern const Family corrected_filter;
/// Short filters, or a combination of them, along z, y and x.
extern const Family volume_filter;
/// Smooth filters of short integers along one slow axis and x, for one channel, on the tensor cores.
extern const Family tensor_plane_filter;
/// One smooth filter of short integers, on the tensor cores.
extern const Family tensor_line_filter;
/// The longer of the short filters, along one slow axis and x, for one channel.
extern const Family wide_plane_filter;
/// Short filters, or a combination of them, along one slow axis and perhaps x.
extern const Family plane_filter;
/// One long filter that is smooth, in float32.
extern const Family smooth_filter;
/// Any one filter or mean.
extern const Family line_filter;
/// Shrinking along y and x in float32, by any method but the spline, and along z too if that has few taps.
extern const Family shrink_resample;
/// Enlarging along y and x in float32, by any method but the spline.
extern const Family enlarge_resample;
/// Short resampling in float32, along one slow axis, x, or both.
extern const Family banded_resample;
/// Any one resampling.
extern const Family general_resample;

/// Throws a DeviceError unless the build has code for the current GPU.
void require_kernels();

std::unique_ptr<Kernel> prepare_gather(const Step& step);

/// Whether the step's samples and arithmetic all fit float32.
bool is_narrow(const Step& step);

}  // namespace tamis::cuda

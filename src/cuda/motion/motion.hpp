// The kernels that measure motion.
#pragma once

namespace tamis {
class MotionToolkit;
}  // namespace tamis

namespace tamis::cuda {

const MotionToolkit& motion_toolkit();

}  // namespace tamis::cuda

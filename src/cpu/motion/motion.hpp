// The kernels that measure motion.
#pragma once

namespace tamis {
class MotionToolkit;
}  // namespace tamis

namespace tamis::cpu {

const MotionToolkit& motion_toolkit();

}  // namespace tamis::cpu

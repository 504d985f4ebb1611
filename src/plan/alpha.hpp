// Weighing colours by alpha, so that what cannot be seen does not tint its neighbours.
#pragma once

#include <functional>

#include "plan/builder.hpp"

namespace tamis {

bool has_alpha(const Description& image);

/// Calls `blend`, which appends steps whose weights sum to 1 along these `slots`, with `value` for constant borders.
/// If the image declares alpha and its channels are left apart, the colours are multiplied by alpha before that and
/// divided by it afterwards.
void blend_by_alpha(Builder& builder, const PerSlot<bool>& slots, double value, const std::function<void()>& blend);

/// The slots that have a pass.
PerSlot<bool> worked_slots(const Passes& passes);

}  // namespace tamis

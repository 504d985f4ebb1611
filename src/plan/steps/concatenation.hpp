// A Concatenation, for any engine: its Gather copies each input into that input's part of the output.
#pragma once

#include <cstddef>
#include <memory>

#include "plan/engine.hpp"

namespace tamis {

/// An input that has no part in `outputs` gives its very first sample, so that it is not read along with the others.
Interval concatenation_footprint(const Step& step, std::size_t input, Slot slot, const Region& outputs);

std::unique_ptr<Kernel> prepare_concatenation(const Step& step, const Engine& engine);

}  // namespace tamis

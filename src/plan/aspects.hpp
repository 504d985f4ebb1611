// What a step changes about an image, and what its description can then no longer say.
#pragma once

#include "plan/steps/step.hpp"
#include "tamis/description.hpp"

namespace tamis {

/// Whether an output along `slot` may stand somewhere else than the input of the same index.
bool moves_along(const Step& step, Slot slot);

/// As far as the rule shows it. Whether arithmetic gives the values another scale is for its operation to say.
Aspects aspects_of(const Step& step);

/// Whether its results mix several samples, and so are not labels.
bool blends(const Rule& rule);

/// The aspect that is the number and the places of the samples along `axis`.
Aspects aspects_along(Axis axis);

/// The names and the displays of channels are left to `follow_pick` and `follow_grid`.
void drop_falsified(Description& image, const Aspects& changed);

}  // namespace tamis

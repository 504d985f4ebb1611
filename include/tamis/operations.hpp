// Every operation. This is the one list of them: help and the reference page follow its order.
#pragma once

// Linear filters.
#include "tamis/ops/box.hpp"
#include "tamis/ops/convolve.hpp"
#include "tamis/ops/derivatives.hpp"
#include "tamis/ops/dog.hpp"
#include "tamis/ops/gaussian.hpp"
#include "tamis/ops/separable.hpp"

// Rank filters and morphology.
#include "tamis/ops/background.hpp"
#include "tamis/ops/median.hpp"
#include "tamis/ops/morphology.hpp"

// The frequency domain.
#include "tamis/ops/fftshift.hpp"
#include "tamis/ops/frequency.hpp"
#include "tamis/ops/spectrum.hpp"

// Motion and restoration.
#include "tamis/ops/deconvolve.hpp"
#include "tamis/ops/flow.hpp"
#include "tamis/ops/register.hpp"

// Resampling.
#include "tamis/ops/bin.hpp"
#include "tamis/ops/resize.hpp"

// Transforms.
#include "tamis/ops/affine.hpp"
#include "tamis/ops/deskew.hpp"
#include "tamis/ops/rotate.hpp"
#include "tamis/ops/shift.hpp"
#include "tamis/ops/warp.hpp"

// Axes and regions.
#include "tamis/ops/bounds.hpp"
#include "tamis/ops/crop.hpp"
#include "tamis/ops/flip.hpp"
#include "tamis/ops/join.hpp"
#include "tamis/ops/pad.hpp"
#include "tamis/ops/select.hpp"
#include "tamis/ops/transpose.hpp"

// Values.
#include "tamis/ops/arithmetic.hpp"
#include "tamis/ops/convert.hpp"
#include "tamis/ops/mask.hpp"

// Statistics.
#include "tamis/ops/normalize.hpp"
#include "tamis/ops/project.hpp"
#include "tamis/ops/stats.hpp"
#include "tamis/ops/threshold.hpp"

// Objects.
#include "tamis/ops/distance.hpp"
#include "tamis/ops/label.hpp"
#include "tamis/ops/measure.hpp"
#include "tamis/ops/split.hpp"
#include "tamis/ops/spots.hpp"
#include "tamis/ops/watershed.hpp"

// Chains.
#include "tamis/ops/save.hpp"

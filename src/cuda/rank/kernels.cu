// The rank kernels are one unit, since nvcc takes about as long over their headers as over any one of them.
#include "cuda/rank/box.cuh"
#include "cuda/rank/chords.cuh"
#include "cuda/rank/general.cuh"
#include "cuda/rank/parabola.cuh"
#include "cuda/rank/small_percentile.cuh"
#include "cuda/rank/sorted_tile.cuh"

// Rough times, for choosing a device and for sizing tiles.
#pragma once

#include <cstdint>

#include "cuda/runtime/runtime.hpp"
#include "plan/subgraph.hpp"

namespace tamis {

/// What the whole step takes on that many CPU threads.
double cpu_seconds(const Step& step, int threads);

/// Above those of any card, for an estimate that does not start CUDA.
inline constexpr cuda::Rates best_gpu_rates{100e12, 50e12};

/// Whether a GPU with those peak rates would finish sooner than the CPU, for data on the host. `main` is the program's
/// last trip.
bool gpu_is_faster(const Program& program, const Subgraph& main, int threads, const cuda::Rates& gpu,
                   bool is_cuda_started, bool is_file_to_file);

/// Where an image waits that several trips need.
enum class Keeping { nowhere, in_memory, in_spool };

/// Whether keeping the result of `graph` for that many trips is quicker than making it anew in each.
/// Each trip that makes it spends `read_seconds` on files.
Keeping best_keeping(const Subgraph& graph, int trips, double read_seconds, int threads, bool fits_in_memory);

/// What reading all of a source takes.
double read_seconds(const Source& source, int threads);

}  // namespace tamis

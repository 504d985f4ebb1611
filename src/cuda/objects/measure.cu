// Sums for each label. A thread goes down a column of a tile, and sums in registers until it meets another label. Its
// block gathers those sums in shared memory, so that even an object that fills the image costs few global atomics.
#include <algorithm>
#include <bit>

#include "cuda/objects/label_table.cuh"
#include "cuda/objects/threads.cuh"
#include "cuda/objects/toolkit.hpp"
#include "plan/objects/grid.hpp"

namespace tamis::cuda {

namespace {

using objects::Entry;
using TableWord = LabelTable::Word;

struct Measuring {
  /// The first sample of this block's tile.
  [[nodiscard]] __device__ objects::Point corner() const {
    const objects::Point tile = objects::point_at(blockIdx.x, tiles_down(), tiles_across());
    return {tile.z, tile.y * tuning::measured_rows, tile.x * tuning::object_threads};
  }
  [[nodiscard]] constexpr std::uint32_t tiles_down() const {
    return ceil_div(labels.lengths[1], tuning::measured_rows);
  }
  [[nodiscard]] constexpr std::uint32_t tiles_across() const {
    return ceil_div(labels.lengths[2], tuning::object_threads);
  }
  /// None for a thread beside the image.
  [[nodiscard]] __device__ std::uint32_t rows(objects::Point top) const {
    return top.x < labels.lengths[2] ? min(labels.lengths[1] - top.y, std::uint32_t{tuning::measured_rows}) : 0;
  }

  objects::Grid labels;
  objects::Grid values;
  objects::Foreground foreground;
  Entry entry;
  LabelTable table;
};

/// What a part of a tile has of a label, in the tile's coordinates. The fields before the extremes are added.
struct TileSums {
  enum Field {
    count,
    sum_y,
    sum_x,
    sum,
    /// The lowest 16 bits of the sum of the squares, and the others.
    low_squares,
    high_squares,
    inverted_top,
    bottom,
    inverted_left,
    right,
    inverted_least,
    greatest,
    size,
  };

  std::uint32_t fields[size];
};

__device__ __noinline__ void add_to_grid(const Measuring& job, TableWord label, const TileSums& sums) {
  TableWord* const record = job.table.record(label);
  if (record == nullptr) return;
  const auto field = [&](TileSums::Field name) { return TableWord{sums.fields[name]}; };
  const auto inverted = [&](TileSums::Field name) { return TableWord{~sums.fields[name]}; };
  const TableWord count = field(TileSums::count);
  const auto add_axis = [&](int axis, std::uint32_t corner, TableWord sum, TableWord begin, TableWord end) {
    const TableWord start = job.labels.start[axis] + corner;
    atomicAdd(record + Entry::coordinate_sums + axis, start * count + sum);
    atomicMax(record + Entry::inverted_begins + axis, ~(start + begin));
    atomicMax(record + Entry::ends + axis, start + end);
  };
  const objects::Point corner = job.corner();
  atomicAdd(record + Entry::count, count);
  add_axis(0, corner.z, 0, 0, 1);
  add_axis(1, corner.y, field(TileSums::sum_y), inverted(TileSums::inverted_top), field(TileSums::bottom));
  add_axis(2, corner.x, field(TileSums::sum_x), inverted(TileSums::inverted_left), field(TileSums::right));
  if (!job.entry.is_short) return;
  const std::int64_t sum = static_cast<std::int32_t>(sums.fields[TileSums::sum]);
  atomicMax(record + Entry::inverted_least, ~inverted(TileSums::inverted_least));
  atomicMax(record + Entry::greatest, field(TileSums::greatest));
  atomicAdd(record + Entry::numbers, count);
  atomicAdd(record + Entry::digits, static_cast<TableWord>(sum));
  atomicAdd(record + Entry::digits + job.entry.format.sum_digits,
            field(TileSums::low_squares) + (field(TileSums::high_squares) << 16));
}

/// A slot for each thread.
template <class Label>
struct TileTable {
  Label labels[tuning::object_threads];
  std::uint32_t fields[TileSums::size][tuning::object_threads];
};

/// What a thread has summed of the label that it is in.
struct ColumnSums {
  std::uint32_t count = 0;
  std::uint32_t sum_y = 0;
  std::uint32_t top = 0;
  std::uint32_t last = 0;
  std::uint32_t least = ~0U;
  std::uint32_t greatest = 0;
  std::int32_t sum = 0;
  std::int64_t squares = 0;
};

template <class Label>
__device__ __forceinline__ void add_to_tile(const Measuring& job, TileTable<Label>& table, Label label,
                                            const ColumnSums& own) {
  const TileSums sums{{own.count, own.sum_y, own.count * threadIdx.x, static_cast<std::uint32_t>(own.sum),
                       static_cast<std::uint32_t>(own.squares & 0xffff), static_cast<std::uint32_t>(own.squares >> 16),
                       ~own.top, own.last + 1, ~threadIdx.x, threadIdx.x + 1, ~own.least, own.greatest}};
  const std::uint32_t first = static_cast<std::uint32_t>(label ^ TableWord{label} >> 32) * 0x9e3779b9U >> 24;
#pragma unroll 1
  for (int probe = 0; probe < tuning::block_probes; ++probe) {
    const std::uint32_t slot = (first + probe) % tuning::object_threads;
    Label held = *static_cast<volatile Label*>(table.labels + slot);
    if (held == 0) held = atomicCAS(table.labels + slot, Label{0}, label);
    if (held != 0 && held != label) continue;
#pragma unroll
    for (int i = 0; i < TileSums::size; ++i) {
      std::uint32_t* const field = &table.fields[i][slot];
      if (i < TileSums::inverted_top) {
        atomicAdd(field, sums.fields[i]);
      } else if (*static_cast<volatile std::uint32_t*>(field) < sums.fields[i]) {
        atomicMax(field, sums.fields[i]);
      }
    }
    return;
  }
  // A copy, so that only this rare path takes the sums out of their registers.
  add_to_grid(job, label, TileSums(sums));
}

/// Some rows of a column, with zeros after its end.
template <class T>
__device__ __forceinline__ void load_column(const objects::Grid& grid, objects::Point from, std::uint32_t rows,
                                            T (&loaded)[tuning::object_loads]) {
  const auto load = [&](const auto* samples) {
    samples += grid.index(from);
#pragma unroll
    for (std::uint32_t i = 0; i < tuning::object_loads; ++i) {
      loaded[i] = i < rows ? __ldg(samples + i * grid.strides[1]) : 0;
    }
  };
  if constexpr (sizeof(T) == 8) return load(grid.as<T>());
  if (grid.bytes == 1) return load(grid.as<std::uint8_t>());
  grid.bytes == 2 ? load(grid.as<std::uint16_t>()) : load(grid.as<std::uint32_t>());
}

/// Counts, places and boxes, and the intensities if they are short.
template <class Label>
__global__ void __launch_bounds__(tuning::object_threads) measure_kernel(const __grid_constant__ Measuring job) {
  __shared__ TileTable<Label> table;
  table.labels[threadIdx.x] = 0;
  for (auto& field : table.fields) field[threadIdx.x] = 0;
  if (__syncthreads_or(threadIdx.x == 0 && *static_cast<volatile TableWord*>(job.table.is_full) != 0)) return;

  objects::Point top = job.corner();
  top.x += threadIdx.x;
  const std::uint32_t rows = job.rows(top);
  const auto flip = static_cast<std::uint32_t>(job.entry.code.flip);
  Label held = 0;
  ColumnSums sums;
#pragma unroll 1
  for (std::uint32_t first = 0; first < rows; first += tuning::object_loads) {
    Label labels[tuning::object_loads];
    std::uint32_t values[tuning::object_loads]{};
    load_column(job.labels, {top.z, top.y + first, top.x}, rows - first, labels);
    if (job.entry.is_short) load_column(job.values, {top.z, top.y + first, top.x}, rows - first, values);
#pragma unroll
    for (std::uint32_t i = 0; i < tuning::object_loads; ++i) {
      if (!job.foreground.holds(labels[i])) continue;
      if (labels[i] != held) {
        if (held != 0) add_to_tile(job, table, held, sums);
        held = labels[i];
        sums = {};
        sums.top = first + i;
      }
      const std::uint32_t key = values[i] ^ flip;
      const auto value = static_cast<std::int32_t>(key - flip);
      ++sums.count;
      sums.sum_y += first + i;
      sums.last = first + i;
      sums.least = min(sums.least, key);
      sums.greatest = max(sums.greatest, key);
      sums.sum += value;
      sums.squares += std::int64_t{value} * value;
    }
  }
  if (held != 0) add_to_tile(job, table, held, sums);
  __syncthreads();

  if (table.labels[threadIdx.x] == 0) return;
  TileSums gathered;
  for (int i = 0; i < TileSums::size; ++i) gathered.fields[i] = table.fields[i][threadIdx.x];
  add_to_grid(job, table.labels[threadIdx.x], gathered);
}

struct GridDigits {
  __device__ void operator()(int digit, std::int64_t amount) const {
    atomicAdd(record + Entry::digits + digit, static_cast<TableWord>(amount));
  }

  TableWord* record;
};

/// Intensities that are not short, once every label has its record. Their sums are too long for shared memory.
template <class Bits>
__global__ void __launch_bounds__(tuning::object_threads) long_sums_kernel(const __grid_constant__ Measuring job) {
  objects::Point at = job.corner();
  at.x += threadIdx.x;
  const std::uint32_t end = at.y + job.rows(at);
  const Entry& entry = job.entry;
  const auto label_here = [&] { return job.labels.bits(job.labels.index(at)); };
  while (at.y < end) {
    const TableWord label = label_here();
    TableWord* const record = job.foreground.holds(label) ? job.table.record(label) : nullptr;
    if (record == nullptr) {
      ++at.y;
      continue;
    }
    RunningSums sums(entry.format, GridDigits{record});
    TableWord numbers = 0;
    TableWord inverted_least = 0;
    TableWord greatest = 0;
    for (; at.y < end && label_here() == label; ++at.y) {
      const Bits bits = job.values.as<Bits>()[job.values.index(at)];
      const Bits key = entry.code.key(bits);
      if (key > entry.code.last) continue;
      ++numbers;
      inverted_least = max(inverted_least, ~TableWord{key});
      greatest = max(greatest, TableWord{key});
      if (entry.code.finite.contains(key)) sums.add(entry.format.term(bits));
    }
    sums.flush();
    atomicAdd(record + Entry::numbers, numbers);
    atomicMax(record + Entry::inverted_least, inverted_least);
    atomicMax(record + Entry::greatest, greatest);
  }
}

__global__ void __launch_bounds__(tuning::object_threads) taken_slots_kernel(LabelTable table, std::uint32_t* taken) {
  write_bit(taken, table.slots(), own_item() < table.slots() && *table.at(own_item()) != 0);
}

__global__ void __launch_bounds__(tuning::object_threads)
    pack_records_kernel(LabelTable table, const std::uint32_t* taken, const std::uint32_t* before, TableWord* packed) {
  if (own_item() >= table.slots() || *table.at(own_item()) == 0) return;
  TableWord* const to = packed + std::int64_t{rank_of(taken, before, own_item())} * table.words;
  for (int i = 0; i < table.words; ++i) to[i] = table.at(own_item())[i];
}

/// In the order of the slots.
std::vector<std::uint64_t> records_of(const LabelTable& table, const Workspace& workspace) {
  const std::uint32_t words = table.slots() / 32;
  const Scratch storage = workspace.queue().allocate(std::int64_t{8} * words);
  auto* const taken = reinterpret_cast<std::uint32_t*>(storage.get());
  launch_for_items(taken_slots_kernel, table.slots(), workspace, table, taken);
  const std::int64_t size = std::int64_t{count_bits(taken, words, taken + words, workspace)} * table.words;
  if (size == 0) return {};
  const Scratch packed = workspace.queue().allocate(8 * size);
  launch_for_items(pack_records_kernel, table.slots(), workspace, table, taken, taken + words,
                   reinterpret_cast<TableWord*>(packed.get()));
  // With room for the labels of later blocks. The heap then also keeps its pages from one call to the next, since it
  // holds on to twice its largest block.
  std::vector<std::uint64_t> records;
  records.reserve(3 * size);
  records.resize(size);
  workspace.copy_to_host(packed.get(), records.data(), 8 * size);
  return records;
}

}  // namespace

void ObjectKernels::measure(const Window& labels, const Window* values, objects::Ledger& ledger,
                            const Workspace& workspace) const {
  static_assert(tuning::measured_rows * tuning::object_threads <= 1 << 14 && tuning::object_threads == 256);
  Measuring job{objects::Grid(labels), objects::grid_of(values), objects::Foreground(labels.dtype), ledger.entry(), {}};
  const Launch how{std::int64_t{job.labels.lengths[0]} * job.tiles_down() * job.tiles_across(), tuning::object_threads,
                   0, workspace.queue().stream};
  std::int64_t slots = std::bit_floor(std::max(job.labels.size() / tuning::samples_per_slot, 32U));
  for (;; slots = std::min(slots * tuning::table_growth, 2 * objects::most_block_samples)) {
    const std::int64_t size = slots * job.entry.words;
    const Scratch storage = workspace.queue().allocate(8 * (size + 1));
    clear_bytes(storage.get(), 8 * (size + 1), workspace);
    auto* const records = reinterpret_cast<TableWord*>(storage.get());
    job.table = {records, job.entry.words, std::countr_zero(static_cast<std::uint64_t>(slots)), records + size};
    launch(job.labels.bytes == 8 ? measure_kernel<TableWord> : measure_kernel<std::uint32_t>, how, job);
    TableWord is_full = 0;
    workspace.copy_to_host(job.table.is_full, &is_full, sizeof is_full);
    if (is_full != 0) continue;
    if (values != nullptr && !job.entry.is_short) {
      const auto wider = job.values.bytes == 4 ? long_sums_kernel<std::uint32_t> : long_sums_kernel<std::uint64_t>;
      launch(job.values.bytes == 2 ? long_sums_kernel<std::uint16_t> : wider, how, job);
    }
    return ledger.merge(records_of(job.table, workspace));
  }
}

}  // namespace tamis::cuda

// Filters along y and x in place. A block writes no row before it has read it, so only what it reads of its neighbours'
// samples is at risk. A first kernel copies those seams, for each block, to where the block then finds them.
#pragma once

#include <optional>
#include <tuple>

#include "cuda/device/marching.cuh"
#include "cuda/runtime/limits.hpp"
#include "plan/in_place_kernel.hpp"

namespace tamis::cuda {

/// Along one axis: the inputs of a block, and those of them that it overwrites.
struct SeamAxis {
  __device__ SeamAxis(const ShortAxis& axis, std::int64_t first, int count)
      : wanted(axis.reach(first, count)), own{first, first + count} {}

  [[nodiscard]] __device__ int foreign() const { return static_cast<int>(wanted.size() - own.size()); }
  /// The place of an input among the foreign ones, and the other way round.
  [[nodiscard]] __device__ int place_of(std::int64_t i) const {
    return static_cast<int>(i - wanted.begin - (i < own.begin ? 0 : own.size()));
  }
  [[nodiscard]] __device__ std::int64_t input_at(int place) const {
    return wanted.begin + place + (wanted.begin + place < own.begin ? 0 : own.size());
  }

  Interval wanted;
  Interval own;
};

/// A block's seams: the foreign rows of its own columns, and then every row of the foreign columns.
class Seams {
 public:
  __device__ Seams(const ShortWork& work, const Strip& strip)
      : y(work.y, strip.top, strip.height),
        x(work.x, strip.left, strip.width),
        plane(work.batch.in + strip.offsets.in),
        pixel_bytes(static_cast<int>(work.x.map.in_stride)),
        rims(work.seams + blockIdx.x * bytes_of_block(work)),
        sides(rims + y.foreign() * rim_bytes()),
        work_(work) {}

  static constexpr std::int64_t bytes_of_block(const ShortWork& work) {
    const std::int64_t pixels =
        (work.y.taps - 1) * work.tiles.width + (work.chunk + work.y.taps - 1) * (work.x.taps - 1);
    return round_up(pixels * work.x.map.in_stride, 32);
  }

  [[nodiscard]] __device__ int rim_bytes() const { return static_cast<int>(x.own.size()) * pixel_bytes; }
  [[nodiscard]] __device__ int side_bytes() const { return x.foreign() * pixel_bytes; }

  /// Points the foreign rows of a filled table at the rims, and fills one for the sides. Every thread of the block
  /// calls it, and then synchronises.
  __device__ void redirect(std::int64_t first_row, int rows, std::int64_t* offsets, std::int64_t* side_offsets) const {
    const std::byte* const corner = plane + work_.x.map.in_offset(x.own.begin);
    for (int i = threadIdx.x; i < rows; i += blockDim.x) {
      const std::int64_t row = nearest_in(y.wanted, first_row + i);
      if (!y.own.contains(row)) offsets[i] = rims + y.place_of(row) * rim_bytes() - corner;
      side_offsets[i] = (row - y.wanted.begin) * side_bytes();
    }
  }

  /// Points a column at the sides, if it is foreign, and says so.
  __device__ bool redirect(Column& column, std::int64_t input, std::int64_t channel_offset) const {
    input = nearest_in(x.wanted, input);
    const bool is_foreign = !x.own.contains(input);
    column.address =
        (is_foreign ? sides + x.place_of(input) * pixel_bytes : plane + work_.x.map.in_offset(input)) + channel_offset;
    return is_foreign;
  }

  SeamAxis y;
  SeamAxis x;
  const std::byte* plane;
  int pixel_bytes;
  std::byte* rims;
  std::byte* sides;

 private:
  const ShortWork& work_;
};

/// For all the blocks of `work`; nothing unless its rows are dense and it has seams.
std::optional<std::int64_t> seam_bytes_of(const ShortWork& work);

/// Fills `work.seams`.
void save_seams(const ShortWork& work, Stream stream);

/// A filter whose blocks march down strips, apart or in place.
template <class Work>
class StripFilter : public UnaryKernel, public InPlaceKernel {
 public:
  [[nodiscard]] std::optional<std::int64_t> seam_bytes(const Window& array) const final {
    const Work work = work_for(array, array);
    return shared_bytes_ + side_table_bytes(work) <= max_shared_bytes() ? seam_bytes_of(work) : std::nullopt;
  }

  void run_in_place(const Window& array, std::byte* seams, const Queue& queue) const final {
    Work work = work_for(array, array);
    work.seams = seams;
    save_seams(work, queue.stream);
    launch(kernel_, {work.blocks(), threads_, shared_bytes_ + side_table_bytes(work), queue.stream}, work);
  }

 protected:
  using Function = void (*)(Work);

  /// In place, the offsets for the sides follow its shared memory.
  StripFilter(Function kernel, int threads, std::int64_t shared_bytes)
      : kernel_(kernel),
        threads_(threads),
        shared_bytes_(shared_bytes),
        resident_(resident_blocks(reinterpret_cast<const void*>(kernel), threads, shared_bytes)) {}

  [[nodiscard]] virtual Work work_for(const Window& in, const Window& out) const = 0;

  struct Quicker {
    Function kernel = nullptr;
    std::int64_t more_shared_bytes = 0;
  };
  /// One that gives the same bits for this work, apart and in at most 48 KiB, if there is one.
  [[nodiscard]] virtual Quicker quicker_kernel(const Work& /*work*/) const { return {}; }

  void compute(const Window& in, const Window& out, const Queue& queue) const final {
    const Work work = work_for(in, out);
    const auto [quicker, more_bytes] = quicker_kernel(work);
    launch(quicker != nullptr ? quicker : kernel_, {work.blocks(), threads_, shared_bytes_ + more_bytes, queue.stream},
           work);
  }

  /// Cuts the strips into chunks. Starting one costs as much as `start_cost` rows.
  void cut(Work& work, int start_cost, int longest) const {
    const std::int64_t height = work.y.map.out.size();
    std::tie(work.chunk, work.chunks) =
        best_chunks({height, start_cost, tuning::plane_rows, longest}, work.batch.size * work.tiles.count, resident_);
  }

 private:
  static std::int64_t side_table_bytes(const Work& work) {
    return 8 * (work.chunk + work.y.unrolled + tuning::plane_rows);
  }

  Function kernel_;
  int threads_;
  std::int64_t shared_bytes_;
  std::int64_t resident_;
};

}  // namespace tamis::cuda

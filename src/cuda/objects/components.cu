// Connected components. A thread marks and joins a word of 32 samples, numbers a run, or paints four samples. Only
// marking and painting go through the image; the words and the runs between them mostly stay in the cache.
#include <cstring>

#include "cuda/objects/threads.cuh"
#include "cuda/objects/toolkit.hpp"
#include "plan/objects/runs.hpp"

namespace tamis::cuda {

namespace {

using WordRuns = objects::Runs<std::uint32_t>;

template <class Bits>
__global__ void __launch_bounds__(tuning::object_threads)
    mark_runs_kernel(const __grid_constant__ WordRuns runs, objects::Foreground foreground, bool of_background) {
  const std::uint32_t word = own_item();
  if (word >= runs.words()) return;
  const objects::Point at = runs.place(word);
  const Bits* const samples = runs.block.as<Bits>() + runs.block.index({at.z, at.y, at.x * 32});
  const std::uint32_t length = min(runs.block.lengths[2] - at.x * 32, 32U);
  Bits previous = at.x > 0 ? samples[-1] : 0;
  const bool follows_background = at.x > 0 && !foreground.holds(previous);
  objects::Marks<std::uint32_t> marks{};
  const auto mark = [&](std::uint32_t i, Bits bits) {
    if (foreground.holds(bits)) marks.inside |= 1U << i;
    if (bits != previous) marks.starts |= 1U << i;
    previous = bits;
  };
  if (length == 32 && reinterpret_cast<std::uintptr_t>(samples) % 16 == 0) {
    constexpr std::uint32_t width = 16 / sizeof(Bits);
#pragma unroll
    for (std::uint32_t first = 0; first < 32; first += width) {
      const uint4 loaded = __ldg(reinterpret_cast<const uint4*>(samples + first));
      if ((loaded.x | loaded.y | loaded.z | loaded.w) == 0) {
        previous = 0;
        continue;
      }
      Bits lanes[width];
      memcpy(lanes, &loaded, sizeof lanes);
#pragma unroll
      for (std::uint32_t i = 0; i < width; ++i) mark(first + i, lanes[i]);
    }
  } else {
#pragma unroll 8
    for (std::uint32_t i = 0; i < length; ++i) mark(i, samples[i]);
  }
  marks.starts &= marks.inside;
  if (of_background) marks = objects::background_marks(marks.inside, length, follows_background);
  runs.inside[word] = marks.inside;
  runs.starts[word] = marks.starts;
}

__global__ void __launch_bounds__(tuning::object_threads) plant_kernel(std::uint32_t* links, std::uint32_t count) {
  if (own_item() < count) links[own_item()] = own_item();
}

__global__ void __launch_bounds__(tuning::object_threads)
    join_kernel(const __grid_constant__ WordRuns runs, objects::Adjacency adjacency) {
  if (own_item() < runs.words()) runs.join(own_item(), runs.place(own_item()), adjacency);
}

/// Links each run to its root. A thread writes only its own link, and so the last that it writes stays.
__global__ void __launch_bounds__(tuning::object_threads)
    flatten_kernel(std::uint32_t* links, std::uint32_t count, std::uint32_t* roots) {
  const std::uint32_t run = own_item();
  bool is_root = false;
  if (run < count) {
    std::uint32_t parent = objects::peek(links + run);
    is_root = parent == run;
    for (std::uint32_t above = 0; (above = objects::peek(links + parent)) != parent; parent = above) {
      objects::poke(links + run, above);
    }
  }
  write_bit(roots, count, is_root);
}

__global__ void __launch_bounds__(tuning::object_threads)
    number_kernel(std::uint32_t* links, std::uint32_t count, const std::uint32_t* roots, const std::uint32_t* before) {
  if (own_item() < count) links[own_item()] = rank_of(roots, before, links[own_item()]) + 1;
}

__global__ void __launch_bounds__(tuning::object_threads)
    survey_kernel(const __grid_constant__ WordRuns runs, objects::Faces faces, objects::Piece* pieces) {
  const std::uint32_t begin = own_item() * tuning::surveyed_words;
  runs.survey(begin, min(begin + tuning::surveyed_words, runs.words()), faces, pieces);
}

template <class T>
struct alignas(4 * sizeof(T)) FourColors {
  T lanes[4];
};

/// A thread's four samples start at a multiple of 4 in the block, and so lie in one word.
template <class T>
__global__ void __launch_bounds__(tuning::object_threads)
    paint_kernel(const __grid_constant__ WordRuns runs, const __grid_constant__ objects::Grid out,
                 objects::Point corner, std::uint32_t row_quads, const std::uint32_t* palette) {
  const objects::Point at = objects::point_at(own_item(), out.lengths[1], row_quads);
  if (at.z >= out.lengths[0]) return;
  const std::uint32_t x = (corner.x / 4 + at.x) * 4;
  const std::uint32_t word = runs.word_of({corner.z + at.z, corner.y + at.y, x});
  const std::uint32_t inside = __ldg(runs.inside + word) >> x % 32;
  const std::uint32_t starts = __ldg(runs.starts + word);
  std::uint32_t run = __ldg(runs.before + word) + __popc(starts & ((1U << x % 32) - 1)) - 1;
  FourColors<T> colors;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    run += starts >> (x % 32 + i) & 1;
    const std::uint32_t piece = (inside >> i & 1) != 0 ? __ldg(runs.links + run) : 0;
    colors.lanes[i] = static_cast<T>(palette != nullptr ? __ldg(palette + piece) : piece);
  }
  T* const row = out.as<T>() + out.index({at.z, at.y, 0});
  const std::uint32_t first = x - corner.x;
  const bool is_whole = x >= corner.x && first + 4 <= out.lengths[2];
  if (is_whole && reinterpret_cast<std::uintptr_t>(row + first) % sizeof colors == 0) {
    *reinterpret_cast<FourColors<T>*>(row + first) = colors;
    return;
  }
#pragma unroll
  for (std::uint32_t i = 0; i < 4; ++i) {
    if (first + i < out.lengths[2]) row[first + i] = colors.lanes[i];
  }
}

class RunComponents final : public objects::Components {
 public:
  RunComponents(const Window& samples, const objects::Adjacency& adjacency, const Workspace& workspace)
      : runs_(samples), workspace_(workspace), words_(workspace.queue().allocate(std::int64_t{12} * runs_.words())) {
    runs_.inside = reinterpret_cast<std::uint32_t*>(words_.get());
    runs_.starts = runs_.inside + runs_.words();
    runs_.before = runs_.starts + runs_.words();
    with_bits(samples.dtype, [&]<class Bits>(Bits) {
      launch_for_items(mark_runs_kernel<Bits>, runs_.words(), workspace, runs_, objects::Foreground(samples.dtype),
                       adjacency.of_background);
    });
    const std::uint32_t runs = count_bits(runs_.starts, runs_.words(), runs_.before, workspace);
    if (runs == 0) return;

    links_ = workspace.queue().allocate(std::int64_t{4} * runs);
    runs_.links = reinterpret_cast<std::uint32_t*>(links_.get());
    launch_for_items(plant_kernel, runs, workspace, runs_.links, runs);
    launch_for_items(join_kernel, runs_.words(), workspace, runs_, adjacency);

    const std::uint32_t root_words = ceil_div(runs, 32U);
    const Scratch storage = workspace.queue().allocate(std::int64_t{8} * root_words);
    auto* const roots = reinterpret_cast<std::uint32_t*>(storage.get());
    launch_for_items(flatten_kernel, runs, workspace, runs_.links, runs, roots);
    count_ = count_bits(roots, root_words, roots + root_words, workspace);
    launch_for_items(number_kernel, runs, workspace, runs_.links, runs, roots, roots + root_words);
  }

  [[nodiscard]] std::int64_t count() const override { return count_; }

  [[nodiscard]] std::vector<objects::Piece> survey(const objects::Faces& faces) const override {
    std::vector<objects::Piece> pieces(count_);
    if (pieces.empty()) return pieces;
    const std::int64_t bytes = count_ * std::int64_t{sizeof(objects::Piece)};
    const Scratch found = workspace_.queue().allocate(bytes);
    clear_bytes(found.get(), bytes, workspace_);
    launch_for_items(survey_kernel, ceil_div(runs_.words(), tuning::surveyed_words), workspace_, runs_, faces,
                     reinterpret_cast<objects::Piece*>(found.get()));
    workspace_.copy_to_host(found.get(), pieces.data(), bytes);
    return pieces;
  }

  void paint(std::span<const std::uint32_t> palette, const Window& window) const override {
    const Scratch colors = workspace_.queue().allocate(4 * std::ssize(palette));
    workspace_.copy_to_device(palette.data(), colors.get(), 4 * std::ssize(palette));
    const objects::Grid out(window);
    const objects::Point corner = runs_.block.from(out, {});
    const std::uint32_t row_quads = (corner.x + out.lengths[2] - 1) / 4 - corner.x / 4 + 1;
    launch_for_items(window.dtype == DType::uint8 ? paint_kernel<std::uint8_t> : paint_kernel<std::uint32_t>,
                     out.lengths[0] * out.lengths[1] * row_quads, workspace_, runs_, out, corner, row_quads,
                     reinterpret_cast<const std::uint32_t*>(colors.get()));
  }

 private:
  WordRuns runs_;
  const Workspace& workspace_;
  Scratch words_;
  Scratch links_;
  std::int64_t count_ = 0;
};

}  // namespace

std::unique_ptr<objects::Components> ObjectKernels::connect(const Window& samples, const objects::Adjacency& adjacency,
                                                            const Workspace& workspace) const {
  return std::make_unique<RunComponents>(samples, adjacency, workspace);
}

}  // namespace tamis::cuda

// Connected components. Threads take stretches of words in each of three passes: marking, joining and painting.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "cpu/objects/marks.hpp"
#include "cpu/objects/toolkit.hpp"

namespace tamis::cpu {

namespace {

class RunComponents final : public objects::Components {
 public:
  RunComponents(const Window& samples, const objects::Adjacency& adjacency, const Queue& queue)
      : runs_(samples), pool_(queue.pool), words_(queue.allocate(std::int64_t{20} * runs_.words())) {
    runs_.inside = reinterpret_cast<std::uint64_t*>(words_.get());
    runs_.starts = runs_.inside + runs_.words();
    runs_.before = reinterpret_cast<std::uint32_t*>(runs_.starts + runs_.words());
    const std::int64_t shares = shares_of(runs_.words(), pool_, shares_per_thread);
    std::vector<std::uint32_t> firsts(shares + 1);
    share_words(runs_.words(), shares, pool_, [&](std::int64_t share, std::uint32_t begin, std::uint32_t end) {
      firsts[share + 1] = mark(begin, end, samples.dtype, adjacency.of_background);
    });
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());

    links_ = queue.allocate(std::int64_t{4} * firsts.back());
    runs_.links = reinterpret_cast<std::uint32_t*>(links_.get());
    share_words(runs_.words(), shares, pool_, [&](std::int64_t share, std::uint32_t begin, std::uint32_t end) {
      const std::uint32_t first = firsts[share];
      for (std::uint32_t word = begin; word < end; ++word) runs_.before[word] += first;
      std::iota(runs_.links + first, runs_.links + firsts[share + 1], first);
    });
    share_words(runs_.words(), shares, pool_, [&](std::int64_t, std::uint32_t begin, std::uint32_t end) {
      const objects::Runs<std::uint64_t> runs = runs_;
      walk_words(begin, end, runs.block.lengths[1], runs.row_words,
                 [&](std::uint32_t word, objects::Point at) { runs.join(word, at, adjacency); });
    });
    number(firsts.back());
  }

  [[nodiscard]] std::int64_t count() const override { return count_; }

  [[nodiscard]] std::vector<objects::Piece> survey(const objects::Faces& faces) const override {
    std::vector<objects::Piece> pieces(count_);
    share_words(
        runs_.words(), shares_of(runs_.words(), pool_, shares_per_thread), pool_,
        [&](std::int64_t, std::uint32_t begin, std::uint32_t end) { runs_.survey(begin, end, faces, pieces.data()); });
    return pieces;
  }

  void paint(std::span<const std::uint32_t> palette, const Window& out) const override {
    out.dtype == DType::uint8 ? paint_as<std::uint8_t>(palette, out) : paint_as<std::uint32_t>(palette, out);
  }

 private:
  static constexpr int shares_per_thread = 4;

  /// It counts the runs from 0, and returns their number.
  std::uint32_t mark(std::uint32_t begin, std::uint32_t end, DType dtype, bool of_background) {
    const objects::Runs<std::uint64_t> runs = runs_;
    const objects::Grid& block = runs.block;
    const objects::Foreground foreground(dtype);
    const MarkWord marker = word_marker(dtype);
    std::uint32_t found = 0;
    walk_words(begin, end, block.lengths[1], runs.row_words, [&](std::uint32_t word, objects::Point at) {
      const std::uint32_t row = block.index({at.z, at.y, 0});
      WordMarks marks = marker(block.data + std::int64_t{row} * block.bytes, block.lengths[2], at.x, foreground);
      if (of_background) {
        const bool follows = at.x > 0 && !foreground.holds(block.bits(row + at.x * 64 - 1));
        marks = objects::background_marks(marks.inside, block.lengths[2] - at.x * 64, follows);
      }
      runs.inside[word] = marks.inside;
      runs.starts[word] = marks.starts;
      runs.before[word] = found;
      found += objects::count_ones(marks.starts);
    });
    return found;
  }

  /// A parent comes before its children, and so has its number by then.
  void number(std::uint32_t runs) {
    std::uint32_t* const links = runs_.links;
    std::uint32_t roots = 0;
    for (std::uint32_t run = 0; run < runs; ++run) links[run] = links[run] == run ? ++roots : links[links[run]];
    count_ = roots;
  }

  template <class T>
  void paint_as(std::span<const std::uint32_t> palette, const Window& window) const {
    // A run is written in whole strokes, and one of background after it mends what they overshoot.
    constexpr int stroke = 16;
    const objects::Grid out(window);
    const objects::Point corner = runs_.block.from(out, {});
    const std::uint32_t row_words = (corner.x + out.lengths[2] - 1) / 64 - corner.x / 64 + 1;
    const std::uint32_t words = out.lengths[0] * out.lengths[1] * row_words;
    const auto color = [palette](std::uint32_t piece) {
      return static_cast<T>(palette.empty() ? piece : palette[piece]);
    };
    const auto paint_share = [&](std::int64_t, std::uint32_t begin, std::uint32_t end) {
      const objects::Runs<std::uint64_t> runs = runs_;
      const T background = color(0);
      walk_words(begin, end, out.lengths[1], row_words, [&](std::uint32_t, objects::Point at) {
        const std::uint32_t x = (corner.x / 64 + at.x) * 64;
        const std::uint32_t word = runs.word_of({corner.z + at.z, corner.y + at.y, x});
        T colors[64 + stroke];
        std::fill_n(colors, 64, background);
        std::uint32_t run = runs.first_run(word);
        objects::for_each_run(runs.marks(word), [&](int from, int to) {
          const T own = color(runs.links[run++]);
          for (int i = from; i < to; i += stroke) std::fill_n(colors + i, stroke, own);
          std::fill_n(colors + to, stroke, background);
        });
        const std::uint32_t from = std::max(x, corner.x);
        const std::uint32_t length = std::min(x + 64, corner.x + out.lengths[2]) - from;
        T* const to = out.as<T>() + out.index({at.z, at.y, from - corner.x});
        if (length == 64) {
          std::memcpy(to, colors, 64 * sizeof(T));
        } else {
          std::copy_n(colors + (from - x), length, to);
        }
      });
    };
    share_words(words, shares_of(words, pool_, shares_per_thread), pool_, paint_share);
  }

  objects::Runs<std::uint64_t> runs_;
  ThreadPool& pool_;
  Scratch words_;
  Scratch links_;
  std::int64_t count_ = 0;
};

}  // namespace

std::unique_ptr<objects::Components> ObjectKernels::connect(const Window& samples, const objects::Adjacency& adjacency,
                                                            const Workspace& workspace) const {
  return std::make_unique<RunComponents>(samples, adjacency, workspace.queue());
}

}  // namespace tamis::cpu

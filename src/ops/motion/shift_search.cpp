#include "ops/motion/shift_search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <utility>

#include "core/arithmetic.hpp"
#include "ops/motion/ascent.hpp"
#include "ops/motion/boxes.hpp"
#include "plan/fourier/fft_toolkit.hpp"
#include "plan/motion/motion_toolkit.hpp"
#include "plan/toolkits.hpp"

namespace tamis {

namespace {

/// An axis that is shorter shows no motion. Its samples are averaged.
constexpr std::int64_t shortest_moving_axis = 4;
/// One stage finds the shift to well within this share of its bins, from where the next can climb.
constexpr std::int64_t stage_ratio = 8;
constexpr int most_passes = 8;
constexpr int most_steps = 4;
/// In samples of the stage.
constexpr double settled_step = 0.05;
constexpr double settled_pull = 0.01;

/// How one pair's frames overlap in one stage.
class Overlap {
 public:
  Overlap(const Displacement& shift, const Triple& lengths, const Triple& factors, const Triple& tiles)
      : tiles_(tiles) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::int64_t n = lengths[axis] / factors[axis];
      const std::int64_t farthest = n / 2;
      const double binned = std::clamp(shift[axis] / static_cast<double>(factors[axis]), -static_cast<double>(farthest),
                                       static_cast<double>(farthest));
      whole[axis] = std::llround(binned);
      fraction[axis] = binned - static_cast<double>(whole[axis]);
      extents_[axis] = n - std::abs(whole[axis]);
    }
  }

  /// Where a tile begins in one of the frames, and the one before it ends.
  [[nodiscard]] Triple corner(const Triple& tile, bool is_fixed) const {
    Triple place{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      place[axis] =
          std::max<std::int64_t>(is_fixed ? whole[axis] : -whole[axis], 0) + extents_[axis] * tile[axis] / tiles_[axis];
    }
    return place;
  }

  [[nodiscard]] Patch patch(const Volumes& frames, std::int64_t frame, const Triple& tile, bool is_fixed,
                            float scale) const {
    const Triple begin = corner(tile, is_fixed);
    const Triple end = corner({tile[0] + 1, tile[1] + 1, tile[2] + 1}, is_fixed);
    Patch result{frames.at(frame, begin), frames.plane_stride, frames.row_stride, {}, {}, scale};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      result.lengths[axis] = static_cast<std::int32_t>(end[axis] - begin[axis]);
      result.leans[axis] = static_cast<float>(fraction[axis] / (is_fixed ? 2 : -2));
    }
    return result;
  }

  [[nodiscard]] Fade fade(std::size_t axis) const {
    return {static_cast<std::int32_t>(extents_[axis] / tiles_[axis]), 0};
  }

  Triple whole{};
  Displacement fraction{};

 private:
  Triple tiles_;
  Triple extents_{};
};

}  // namespace

/// The search for a few matches at a time, and the memory that it works in.
class ShiftSearch::Batch {
 public:
  Batch(const ShiftSearch& search, Workspace& workspace, std::int64_t matches)
      : search_(search), workspace_(workspace), toolkit_(*workspace.engine().toolkits().motion) {
    const std::int64_t room = std::max(std::min(workspace.room(), toolkit_.batch_bytes()), search.least_bytes());
    const std::int64_t left = room - std::max(search.least_piece_bytes(), room / 8);
    const std::int64_t tiles = product(search.stages_.back().tiles);
    const std::int64_t most = std::max<std::int64_t>(left / (tiles * search.tile_bytes() + search.sums_bytes()), 1);
    pairs_ = ceil_div(matches, ceil_div(matches, most));
    capacity_ = std::clamp<std::int64_t>((left - search.sums_bytes()) / search.tile_bytes(), 1, pairs_ * tiles);
    piece_bytes_ = room - capacity_ * search.tile_bytes() - pairs_ * search.sums_bytes();
    tiles_ = queue().allocate(arrays(2 * capacity_).sample_bytes());
    spectra_ = queue().allocate(arrays(2 * capacity_).spectra_bytes());
    sums_ = queue().allocate(pairs_ * search.sums_bytes());
  }

  /// The most matches, and the most frames from the first of them to the last.
  [[nodiscard]] std::int64_t pairs() const { return pairs_; }

  void search(std::span<Match> matches, const std::function<void(double)>& advance) {
    std::vector<Match*> all;
    for (Match& match : matches) all.push_back(&match);
    const auto stages = static_cast<double>(search_.stages_.size());
    for (std::size_t number = 0; number < search_.stages_.size(); ++number) {
      const Stage& stage = search_.stages_[number];
      std::vector<Match*> open = all;
      for (int pass = 0; pass < most_passes && !open.empty(); ++pass) {
        // Most matches settle in one pass.
        const std::vector<Overlap> overlaps = correlate(open, stage, [&](double done) {
          advance((static_cast<double>(number) + 1 - std::ldexp(1 - 0.75 * done, -2 * pass)) / stages);
        });
        open = number == 0 ? take_peaks(open, stage) : climb(open, overlaps, stage);
      }
    }
  }

 private:
  [[nodiscard]] const Queue& queue() const { return workspace_.queue(); }
  [[nodiscard]] RealArrays arrays(std::int64_t count) const { return {DType::float32, search_.tile_lengths_, count}; }
  [[nodiscard]] float* tiles() const { return reinterpret_cast<float*>(tiles_.get()); }
  [[nodiscard]] float* spectra() const { return reinterpret_cast<float*>(spectra_.get()); }
  [[nodiscard]] CrossSpectra sums(std::int64_t pairs) const {
    return {reinterpret_cast<CrossPower*>(sums_.get()), search_.tile_lengths_, pairs};
  }

  const RealFft& fft(std::int64_t count) {
    std::unique_ptr<RealFft>& made = ffts_[count];
    if (!made) made = workspace_.engine().toolkits().fft->prepare(arrays(count), queue());
    return *made;
  }

  /// A box of an image that has been binned.
  Block read_binned(const Guide& guide, const Region& box, const Triple& factors) {
    if (product(factors) == 1) return workspace_.read(guide.image, box, DType::float32);
    Block binned = workspace_.allocate(box, DType::float32);
    const auto source = [&](const Region& part) { return scaled_box(part, factors, {}, search_.lengths_); };
    for_each_fitting(
        box, 1,
        [&](const Region& part) { return is_free(guide, source(part)) || float_bytes(source(part)) <= piece_bytes_; },
        [&](const Region& part) {
          const Block piece = workspace_.read(guide.image, source(part), DType::float32);
          toolkit_.apply(BlockMeans{Volumes(piece.window), factors, Volumes(binned.window.narrowed(part))}, queue());
        });
    return binned;
  }

  [[nodiscard]] bool is_free(const Guide& guide, const Region& box) const {
    return box[slot_t].size() == 1 && box[slot_y].size() == search_.lengths_[1] &&
           box[slot_x].size() == search_.lengths_[2] && workspace_.is_at_hand(guide.image, DType::float32);
  }

  /// Sums the cross powers of each match's overlap.
  std::vector<Overlap> correlate(std::span<Match* const> matches, const Stage& stage,
                                 const std::function<void(double)>& advance) {
    std::vector<Overlap> overlaps;
    for (const Match* match : matches)
      overlaps.emplace_back(match->shift, search_.lengths_, stage.factors, stage.tiles);
    std::int64_t done = 0;
    for_each_fitting(
        Guide().box({0, 1}, {}, stage.tiles), 1,
        [&](const Region& grid) { return count(extents_of(grid)) * std::ssize(matches) <= capacity_; },
        [&](const Region& grid) {
          const std::int64_t each = count(extents_of(grid));
          cut(matches, overlaps, stage, grid);
          fft(2 * each * std::ssize(matches)).forward(tiles(), spectra());
          toolkit_.correlate(spectra(), each, sums(std::ssize(matches)), done > 0, queue());
          done += each;
          advance(static_cast<double>(done) / static_cast<double>(product(stage.tiles)));
        });
    return overlaps;
  }

  /// Makes the tiles of a box of their grid. Unless that is the whole grid, there is one match.
  void cut(std::span<Match* const> matches, std::span<const Overlap> overlaps, const Stage& stage, const Region& grid) {
    const Triple first{grid[slot_z].begin, grid[slot_y].begin, grid[slot_x].begin};
    const Triple end{grid[slot_z].end, grid[slot_y].end, grid[slot_x].end};
    const auto read = [&](const Guide& guide, std::int64_t Match::*frame, bool is_fixed) {
      const Interval frames{matches.front()->*frame, matches.back()->*frame + 1};
      Region box = guide.box(frames, overlaps[0].corner(first, is_fixed), overlaps[0].corner(end, is_fixed));
      for (std::size_t axis = 0; axis < 3; ++axis) {
        if (end[axis] - first[axis] == stage.tiles[axis])
          box[slot_z + axis] = {0, search_.lengths_[axis] / stage.factors[axis]};
      }
      return read_binned(guide, box, stage.factors);
    };
    const Block fixed = read(search_.fixed_, &Match::fixed_frame, true);
    const Block moving = read(search_.moving_, &Match::moving_frame, false);
    const Volumes fixed_frames(fixed.window);
    const Volumes moving_frames(moving.window);
    std::vector<Patch> patches;
    for (std::size_t i = 0; i < matches.size(); ++i) {
      for (std::int64_t z = first[0]; z < end[0]; ++z) {
        for (std::int64_t y = first[1]; y < end[1]; ++y) {
          for (std::int64_t x = first[2]; x < end[2]; ++x) {
            patches.push_back(overlaps[i].patch(fixed_frames, matches[i]->fixed_frame - matches[0]->fixed_frame,
                                                {z, y, x}, true, matches[i]->fixed_scale));
            patches.push_back(overlaps[i].patch(moving_frames, matches[i]->moving_frame - matches[0]->moving_frame,
                                                {z, y, x}, false, matches[i]->moving_scale));
          }
        }
      }
    }
    toolkit_.cut(patches, search_.tile_lengths_, tiles(), queue());
  }

  /// Both return the matches that need another pass.
  std::vector<Match*> take_peaks(std::span<Match* const> matches, const Stage& stage) {
    toolkit_.whiten(sums(std::ssize(matches)), spectra(), queue());
    fft(std::ssize(matches)).inverse(spectra(), tiles());
    const std::vector<Displacement> peaks =
        toolkit_.find_peaks(tiles(), search_.tile_lengths_, std::ssize(matches), queue());
    for (std::size_t i = 0; i < matches.size(); ++i) {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        matches[i]->shift[axis] =
            std::isfinite(peaks[i][axis]) ? peaks[i][axis] * static_cast<double>(stage.factors[axis]) : 0;
      }
    }
    return {};
  }

  std::vector<Match*> climb(std::span<Match* const> matches, std::span<const Overlap> overlaps, const Stage& stage) {
    std::vector<Probe> probes;
    for (std::int64_t i = 0; i < std::ssize(matches); ++i) probes.push_back({i, overlaps[i].fraction});
    std::vector<Match*> open;
    for (int step = 1; !probes.empty(); ++step) {
      const std::vector<Slope> slopes = toolkit_.find_slopes(sums(std::ssize(matches)), probes, queue());
      std::vector<Probe> next;
      for (std::size_t i = 0; i < probes.size(); ++i) {
        const Ascent ascent{std::span(slopes).subspan(i * correlation_blurs, correlation_blurs)};
        Probe probe = probes[i];
        for (std::size_t axis = 0; axis < 3; ++axis) probe.at[axis] += ascent.step[axis];
        if (step < most_steps &&
            std::ranges::any_of(ascent.step, [](double d) { return std::abs(d) > settled_step; })) {
          next.push_back(probe);
        } else if (!settle(*matches[probe.pair], overlaps[probe.pair], stage, probe.at, ascent)) {
          open.push_back(matches[probe.pair]);
        }
      }
      probes = std::move(next);
    }
    std::ranges::sort(open);
    return open;
  }

  /// Records the top of a climb, and says whether the fades have left it close enough to the truth.
  static bool settle(Match& match, const Overlap& overlap, const Stage& stage, const Displacement& top,
                     const Ascent& ascent) {
    match.score = ascent.score;
    match.is_fixed_blank = ascent.is_fixed_blank;
    match.is_moving_blank = ascent.is_moving_blank;
    const bool is_blank = ascent.is_fixed_blank || ascent.is_moving_blank;
    Displacement moved{};
    Displacement fades{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      moved[axis] = top[axis] - overlap.fraction[axis];
      fades[axis] = overlap.fade(axis).curvature();
    }
    const Displacement rest = ascent.held_back(moved, fades);
    bool is_settled = true;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double found = static_cast<double>(overlap.whole[axis]) + top[axis] + rest[axis];
      match.shift[axis] = is_blank ? 0 : found * static_cast<double>(stage.factors[axis]);
      is_settled = is_settled && std::abs(moved[axis]) < 1 && std::abs(rest[axis]) < settled_pull;
    }
    return is_settled;
  }

  const ShiftSearch& search_;
  Workspace& workspace_;
  const MotionToolkit& toolkit_;
  std::int64_t pairs_ = 0;
  /// In pairs of tiles.
  std::int64_t capacity_ = 0;
  /// For the samples that are binned at a time.
  std::int64_t piece_bytes_ = 0;
  Scratch tiles_;
  Scratch spectra_;
  Scratch sums_;
  std::map<std::int64_t, std::unique_ptr<RealFft>> ffts_;
};

ShiftSearch::ShiftSearch(const Comparison& comparison)
    : fixed_(comparison.fixed), moving_(comparison.moving), lengths_(comparison.lengths) {
  Stage finest{{1, 1, 1}, {1, 1, 1}};
  Triple tile = lengths_;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (tile[axis] < shortest_moving_axis) finest.factors[axis] = std::exchange(tile[axis], 1);
  }
  // A larger tile loses less to its fades, and needs a larger budget.
  const std::int64_t most_samples = std::ranges::min(tile) > 1 ? 1 << 17 : 1 << 16;
  while (product(tile) > most_samples) {
    const auto axis = static_cast<std::size_t>(std::ranges::max_element(tile) - tile.begin());
    finest.tiles[axis] *= 2;
    tile[axis] = ceil_div(lengths_[axis], finest.tiles[axis]);
  }
  // The fades of a short axis end outside it, and must not meet around the back.
  for (std::size_t axis = 0; axis < 3; ++axis)
    tile_lengths_[axis] = next_fast_length(tile[axis] + (tile[axis] > 1 && tile[axis] < 16 ? 2 : 0));

  Stage stage{{}, {1, 1, 1}};
  const auto add_stage = [&] {
    for (std::size_t axis = 0; axis < 3; ++axis)
      stage.factors[axis] = finest.factors[axis] * finest.tiles[axis] / stage.tiles[axis];
    stages_.push_back(stage);
  };
  add_stage();
  while (stages_.size() == 1 || stage.tiles != finest.tiles) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      stage.tiles[axis] = std::min(stage.tiles[axis] * stage_ratio, finest.tiles[axis]);
    add_stage();
  }
}

std::int64_t ShiftSearch::tile_bytes() const {
  const RealArrays pair{DType::float32, tile_lengths_, 2};
  // The boxes that the tiles are cut from are gone before the transform takes its scratch.
  return pair.sample_bytes() + pair.spectra_bytes() + std::max(pair.sample_bytes() * 5 / 4, pair.spectra_bytes());
}

std::int64_t ShiftSearch::sums_bytes() const {
  return product(half_spectrum(tile_lengths_)) * std::int64_t{sizeof(CrossPower)};
}

std::int64_t ShiftSearch::least_piece_bytes() const {
  return std::max(4 * product(stages_.front().factors), 256 * kib);
}

std::int64_t ShiftSearch::least_bytes() const { return tile_bytes() + sums_bytes() + least_piece_bytes(); }

void ShiftSearch::run(std::span<Match> matches, Workspace& workspace,
                      const std::function<void(double)>& advance) const {
  run_batches(matches, workspace, advance);
  // Samples that are very large or very small look blank. That is rare, so only blank frames are measured.
  std::map<std::pair<const Guide*, std::int64_t>, float> scales;
  const auto rescale = [&](const Guide& guide, std::int64_t frame, float& scale) {
    const auto [known, is_new] = scales.try_emplace({&guide, frame});
    if (is_new) known->second = scale_of(guide, {frame, frame + 1}, lengths_, workspace, workspace.room());
    return std::exchange(scale, known->second) != known->second;
  };
  std::vector<Match*> rescaled;
  std::vector<Match> again;
  for (Match& match : matches) {
    const bool has_new_fixed = match.is_fixed_blank && rescale(fixed_, match.fixed_frame, match.fixed_scale);
    const bool has_new_moving = match.is_moving_blank && rescale(moving_, match.moving_frame, match.moving_scale);
    if (!has_new_fixed && !has_new_moving) continue;
    rescaled.push_back(&match);
    again.push_back(match);
  }
  run_batches(again, workspace, [&](double /*done*/) { advance(1); });
  for (std::size_t i = 0; i < again.size(); ++i) *rescaled[i] = again[i];
}

void ShiftSearch::run_batches(std::span<Match> matches, Workspace& workspace,
                              const std::function<void(double)>& advance) const {
  if (matches.empty()) return;
  Batch batch(*this, workspace, std::ssize(matches));
  for (std::int64_t first = 0; first < std::ssize(matches);) {
    const std::int64_t end = first_where(first + 1, std::ssize(matches), [&](std::int64_t i) {
      return std::max(matches[i].moving_frame - matches[first].moving_frame,
                      matches[i].fixed_frame - matches[first].fixed_frame) >= batch.pairs();
    });
    batch.search(matches.subspan(first, end - first), [&](double done) {
      advance((static_cast<double>(first) + done * static_cast<double>(end - first)) /
              static_cast<double>(matches.size()));
    });
    first = end;
  }
}

}  // namespace tamis

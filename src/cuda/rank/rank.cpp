// Which kernel runs which rank step.
#include "cuda/rank/rank.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "cuda/rank/job.hpp"
#include "cuda/rank/tuning.hpp"

namespace tamis::cuda {

namespace {

std::unique_ptr<Kernel> prepare_tiled_rank(const Step& step) {
  const auto& rank = std::get<Rank>(step.rule);
  if (rank.rule->kind == RankRule::Kind::percentile) {
    std::unique_ptr<Kernel> small = prepare_small_percentile(step);
    return small ? std::move(small) : prepare_sorted_tile(step);
  }
  if (rank.rule->kind == RankRule::Kind::parabola) return prepare_tiled_parabola(step);
  return is_box_extremum(rank) ? prepare_tiled_box(step) : prepare_tiled_chords(step);
}

}  // namespace

std::vector<Step> split_rank(const Step& step) {
  const auto& rank = std::get<Rank>(step.rule);
  if (!is_box_extremum(rank)) return {step};
  const Slot across = longest_across(rank);
  const bool fuses = std::max(rank.size[across], rank.size[slot_x]) <= tuning::longest_fused_box;
  std::vector<Step> parts;
  if (fuses) parts.push_back(along_only(step, std::array{across, slot_x}));
  for (const Slot slot : all_slots) {
    const bool is_done = fuses && (slot == across || slot == slot_x);
    if (rank.size[slot] > 1 && !is_done) parts.push_back(along_only(step, std::array{slot}));
  }
  return parts;
}

std::unique_ptr<Kernel> prepare_rank(const Step& step) {
  std::unique_ptr<Kernel> tiled = prepare_tiled_rank(step);
  return tiled ? std::move(tiled) : prepare_general_rank(step);
}

}  // namespace tamis::cuda

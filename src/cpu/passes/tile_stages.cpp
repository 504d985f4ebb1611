#include "cpu/passes/tile_stages.hpp"

#include <algorithm>

#include "cpu/tuning.hpp"

namespace tamis::cpu {

namespace {

bool is_transposed(const LinePass& pass, const RowKernels& kernels, const Layout& layout, const Sizes& most) {
  if (AlongPermuted::takes(pass, kernels.lanes, layout.channels)) return false;
  const std::int64_t direct_taps = pass.folds() ? 2 * tuning::direct_radius(kernels.lanes) + 2 : tuning::direct_taps;
  return !pass.is_filter() || (pass.taps() > direct_taps && most[slices] * most[rows] >= kernels.block);
}

/// A group of rows for each pass across them, and enough in all for a transposition.
Setup setup_for(const Recipe& recipe, const Layout& layout, const Sizes& most) {
  const RowKernels& kernels = row_kernels_for(recipe.work_type);
  constexpr std::int64_t group = tuning::group_rows;
  std::int64_t wanted = recipe.sums_exactly ? 1 : group;
  Sizes extents = most;
  for (const auto& term : recipe.terms) {
    for (const LinePass& pass : term) {
      const Direction direction = layout.direction_of(pass.slot());
      extents[direction] = std::max(extents[direction], pass.inputs_for(most[direction]));
      if (recipe.sums_exactly) continue;
      if (direction == pixels ? is_transposed(pass, kernels, layout, most) : pass.taps() >= tuning::long_taps) {
        wanted = std::max(wanted, kernels.block);
      }
    }
  }
  if (recipe.has_pass[layout.slots[slices]]) {
    return {layout, recipe.work_type, kernels, {group, std::min(round_up(ceil_div(wanted, 2), group), extents[rows])}};
  }
  const std::int64_t row_batch = std::min(wanted == 1 ? 1 : round_up(wanted, group), extents[rows]);
  return {layout, recipe.work_type, kernels, {std::min(ceil_div(wanted, row_batch), extents[slices]), row_batch}};
}

}  // namespace

TileStages::TileStages(const Recipe& recipe, const Layout& layout, const Window& in, const Sizes& most, Arena& arena)
    : recipe_(recipe),
      setup_(setup_for(recipe, layout, most)),
      row_batch_(setup_.batch[rows]),
      results_(setup_.take_buffer(arena, most[pixels])) {
  for (std::size_t i = 0; i < recipe.terms.size(); ++i) build(terms_[i], recipe.terms[i], in, most, arena);
  for (std::size_t i = 1; i < recipe.terms.size(); ++i) later_terms_[i - 1] = setup_.take_buffer(arena, most[pixels]);
}

std::int64_t TileStages::scratch_bytes(const Recipe& recipe, const Layout& layout, const Sizes& most) {
  Arena counter;
  const Window nothing;
  const TileStages stages(recipe, layout, nothing, most, counter);
  return counter.used();
}

void TileStages::build(Term& term, std::span<const LinePass> passes, const Window& in, const Sizes& most,
                       Arena& arena) {
  Sizes sizes = most;
  for (const LinePass& pass : passes) {
    const Direction direction = setup_.layout.direction_of(pass.slot());
    sizes[direction] = pass.inputs_for(most[direction]);
    if (direction == pixels) sizes[pixels] = std::min(sizes[pixels], pass.length());
  }
  Reader* reader = &term.reader.emplace(setup_, in, passes);
  term.last = &*term.reader;
  if (recipe_.sums_exactly) {
    const bool y_is_across = setup_.layout.slots[rows] == slot_y;
    sizes = {sizes[slices], most[rows], most[pixels]};
    term.last =
        &term.exact.emplace(setup_, passes[y_is_across ? 0 : 1], passes[y_is_across ? 1 : 0], *reader, sizes, arena);
    passes = passes.subspan(2);
    reader = nullptr;
  }
  for (const LinePass& pass : passes) {
    const Direction direction = setup_.layout.direction_of(pass.slot());
    sizes[direction] = most[direction];
    if (direction != pixels) {
      term.last = &term.across[direction].emplace(setup_, pass, *term.last, reader, sizes, arena);
    } else if (AlongPermuted::takes(pass, setup_.kernels.lanes, setup_.layout.channels)) {
      term.last = &term.permuted.emplace(setup_, pass, *term.last, sizes, arena);
    } else if (is_transposed(pass, setup_.kernels, setup_.layout, most)) {
      term.last = &term.transposed.emplace(setup_, pass, *term.last, sizes, arena);
    } else {
      term.last = &term.shifted.emplace(setup_, pass, *term.last, sizes, arena);
    }
    if (direction == slices) term.slice_run = pass.run();
    reader = nullptr;
  }
  last_converts_ = term.exact && passes.empty() && term.exact->converts();
  if (recipe_.terms.size() > 1 || passes.empty()) return;
  const LinePass& last = passes.back();
  const Direction direction = setup_.layout.direction_of(last.slot());
  last_converts_ = last_streams_ = direction == pixels ? term.shifted && last.folds() : last.reads_few_rows();
  // After the transposition, few rows at a time are enough, and stay in a nearer cache.
  if (term.transposed && direction == rows) row_batch_ = std::min<std::int64_t>(row_batch_, tuning::group_rows);
}

void TileStages::produce(const Part& part, const RowBuffer& buffer, std::int64_t width) {
  terms_[0].last->produce(part, buffer);
  if (recipe_.join == nullptr) return;
  for (std::size_t i = 1; i < recipe_.terms.size(); ++i) terms_[i].last->produce(part, later_terms_[i - 1]);
  for_each_row(part, [&](std::int64_t slice, std::int64_t row) {
    // Without a third term, its rows are null.
    recipe_.join(buffer.row(slice, row), later_terms_[0].row(slice, row), later_terms_[1].row(slice, row), width);
  });
}

void TileStages::compute(const Region& tile, const Window& out) {
  const Layout& layout = setup_.layout;
  const Box box = layout.by_direction(tile);
  Extents corner{};
  for (const Slot slot : all_slots) corner[slot] = tile[slot].begin;
  for (Term& term : terms_) {
    if (term.last != nullptr) term.last->start(box, corner);
  }

  const RowFormat format = layout.row.format(out, layout.channels);
  const std::int64_t width = box[pixels].size() * layout.channels;
  const auto stored = stored_as(format.dtype, setup_.work_type);
  const bool is_direct = stored && format.is_dense() && width >= setup_.kernels.lanes;
  const Stored type = stored.value_or(Stored::work);
  const auto step = [&](Direction direction) { return out.strides[layout.slots[direction]] * size_of(out.dtype); };
  const RowBuffer all{out.at(corner), {step(slices), step(rows)}};
  const bool streams = is_direct && type == Stored::work && is_streamed(out);
  const std::int64_t row_bytes = width * size_of(out.dtype);
  const std::int64_t edges =
      reinterpret_cast<std::intptr_t>(all.data) | all.steps[slices] | all.steps[rows] | row_bytes;
  // The last stage writes straight to the output if it can, and otherwise to `results_`.
  const bool writes_output =
      streams ? last_streams_ && edges % 16 == 0 : is_direct && (type == Stored::work || last_converts_);
  for (Interval some{0, box[slices].begin}; some.end < box[slices].end;) {
    some = {some.end, std::min(some.end + setup_.batch[slices], box[slices].end)};
    for (const Term& term : terms_) {
      if (term.slice_run > 0) some.end = std::min(some.end, round_up(some.begin + 1, term.slice_run));
    }
    for (std::int64_t first = box[rows].begin; first < box[rows].end; first += row_batch_) {
      const Part part{some, Interval{first, std::min(first + row_batch_, box[rows].end)}};
      const RowBuffer target{all.row(some.begin - box[slices].begin, first - box[rows].begin), all.steps, streams,
                             type};
      produce(part, writes_output ? target : results_, width);
      if (writes_output) continue;
      for_each_row(part, [&](std::int64_t slice, std::int64_t row) {
        if (streams) return setup_.kernels.stream(results_.row(slice, row), target.row(slice, row), row_bytes);
        store_row(results_.row(slice, row), setup_.work_type, box[pixels].size(), target.row(slice, row), format);
      });
    }
  }
  if (streams) setup_.kernels.finish_streaming();
}

}  // namespace tamis::cpu

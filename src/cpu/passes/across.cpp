#include "cpu/passes/across.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/tuning.hpp"

namespace tamis::cpu {

Across::Across(const Setup& setup, const LinePass& pass, Stage& source, Reader* reader, const Sizes& most, Arena& arena)
    : setup_(setup),
      pass_(pass),
      source_(source),
      reader_(reader),
      along_(setup.layout.direction_of(pass.slot())),
      other_(along_ == rows ? slices : rows),
      advance_(setup.batch[along_]),
      ahead_(reader != nullptr ? 1 : setup.batch[along_]),
      pitch_(setup.pitch(most[pixels])) {
  if (pass.run() > 0) {
    advance_ = std::min(pass.run(), most[along_]);
  } else if (along_ == rows && (pass.taps() < tuning::long_taps || !pass.is_filter())) {
    advance_ = std::min<std::int64_t>(advance_, tuning::group_rows);
  }
  const std::int64_t window = pass.inputs_for(advance_);
  const std::int64_t inputs = pass.inputs_for(most[along_]);
  // Reading rows again costs less than a ring of many slices.
  keeps_slices_ = along_ == slices && (reader == nullptr || pass.run() > 0 || window <= tuning::kept_slices);
  depth_ = keeps_slices_ ? most[other_] : setup.batch[other_];
  capacity_ = round_up(std::min(window + ahead_ - 1, inputs), ahead_);

  const auto grid = [&](std::int64_t count) {
    const std::int64_t step = pitch_for(depth_ * pitch_);
    return RowGrid{arena.take(count * step), step};
  };
  ring_ = grid(capacity_);
  constant_ = grid(pass.border() == Border::constant ? 1 : 0);
  waiting_ = grid(pass.run() > 0 ? advance_ : 0);
  carried_.step = pass.carried_bytes(most[pixels] * setup.layout.channels);
  carried_.data = arena.take(depth_ * carried_.step);
  table_ = arena.take<const std::byte*>(inputs);
}

void Across::start(const Box& box, const Extents& corner) {
  box_ = box;
  width_ = std::max(box[pixels].size() * setup_.layout.channels, setup_.kernels.lanes);
  reach_ = pass_.reach(box[along_]);
  const std::int64_t n = pass_.length();
  given_ = reach_;
  if (pass_.border() == Border::constant) {
    given_ = {std::clamp<std::int64_t>(reach_.begin, 0, n), std::clamp<std::int64_t>(reach_.end, 0, n)};
  } else if (pass_.border() == Border::replicate) {
    given_ = {std::clamp<std::int64_t>(reach_.begin, 0, n - 1), std::clamp<std::int64_t>(reach_.end, 1, n)};
  }
  Box source_box = box;
  source_box[along_] = given_;
  source_.start(source_box, corner);
  others_ = {};
  tabulate();
}

bool Across::prefers_input() const {
  if (along_ == slices && !keeps_slices_) return true;
  if (pass_.reads_few_rows()) return true;
  const std::int64_t window = pass_.inputs_for(advance_);
  if (reader_->stride(along_) % tuning::colliding_bytes == 0) {
    return window <= (along_ == slices ? tuning::colliding_slices : tuning::colliding_rows);
  }
  // The other kernels do not prefetch.
  return window <= (pass_.folds() || pass_.is_resampling() ? tuning::borrowed_rows : tuning::followed_rows);
}

std::int64_t Across::prefetch_distance() const {
  // The processor follows the rows of an enlargement by itself, unless converting them keeps it busy.
  if (pass_.reads_few_rows() && pass_.step() <= 1 && stored_ == Stored::work) return 0;
  if (along_ == slices) return tuning::slice_ahead;
  return pass_.reads_few_rows() ? std::lround(pass_.step()) * reader_->stride(rows) : tuning::row_ahead;
}

void Across::tabulate() {
  const bool meets_constant = pass_.border() == Border::constant && given_ != reach_;
  if (reader_ != nullptr) {
    const auto stored = reader_->stored();
    // Converting a row for each group that reads it pays for short windows, and where it keeps a large ring small.
    const bool converts =
        pass_.run() == 0 && (pass_.is_resampling() || pass_.taps() < tuning::long_taps || along_ == slices);
    const bool as_stored = stored && !meets_constant && (stored == Stored::work || converts);
    stored_ = as_stored ? *stored : Stored::work;
    reader_->keep_type(as_stored);
    borrows_ = as_stored && reader_->lends() && prefers_input();
  }
  if (meets_constant) {
    for (std::int64_t i = 0; i < depth_; ++i) {
      fill_row(pass_.constant(), width_, constant_.data + i * pitch_, setup_.work_type);
    }
  }
  for (std::int64_t i = reach_.begin; i < reach_.end; ++i) {
    const std::byte*& entry = table_[i - reach_.begin];
    if (borrows_) {
      entry = reader_->origin() + reader_->offset(along_, i);
    } else if (meets_constant && !given_.contains(i)) {
      entry = constant_.data;
    } else {
      entry = ring_.data + (std::clamp(i, given_.begin, given_.end - 1) - given_.begin) % capacity_ * ring_.step;
    }
  }
}

Part Across::part_of(Interval along, Interval others) const {
  return along_ == slices ? Part{along, others} : Part{others, along};
}

RowBuffer Across::buffer_on(const RowGrid& grid, std::int64_t index, std::int64_t other) const {
  RowBuffer buffer{grid.data + index * grid.step + (other - others_.begin) * pitch_, {pitch_, pitch_}};
  buffer.steps[along_] = grid.step;
  return buffer;
}

void Across::fetch(Interval reach) {
  // Counted from the first input given. Batches begin at multiples of `ahead_`, as the ring does.
  const std::int64_t all = given_.size();
  const std::int64_t first = std::max<std::int64_t>(std::min(reach.begin - given_.begin, all - 1), 0);
  const std::int64_t end = std::min(round_up(std::max<std::int64_t>(reach.end - given_.begin, 1), ahead_), all);
  fetched_ = std::max(fetched_, first - first % ahead_);
  while (fetched_ < end) {
    const std::int64_t place = fetched_ % capacity_;
    const std::int64_t count = std::min({end - fetched_, setup_.batch[along_], capacity_ - place});
    const Interval inputs{given_.begin + fetched_, given_.begin + fetched_ + count};
    for (std::int64_t i = others_.begin; i < others_.end; i += setup_.batch[other_]) {
      source_.produce(part_of(inputs, {i, std::min(i + setup_.batch[other_], others_.end)}),
                      buffer_on(ring_, place, i));
    }
    fetched_ += count;
  }
}

void Across::compute(Interval outputs, Interval others, const RowBuffer& buffer) {
  const Interval reach = pass_.reach(outputs);
  if (!borrows_) fetch(reach);
  const std::int64_t ahead = borrows_ ? prefetch_distance() : 0;
  for (std::int64_t i = others.begin; i < others.end; ++i) {
    const RowTable in{table_ + (reach.begin - reach_.begin),
                      borrows_ ? reader_->offset(other_, i) : (i - others_.begin) * pitch_, stored_, ahead};
    pass_.apply(
        outputs, in,
        {buffer.data + (i - others.begin) * buffer.steps[other_], buffer.steps[along_], buffer.streamed, buffer.type},
        width_, {carried_.data + (i - others_.begin) * carried_.step, run_.size() > 0 && run_.end == outputs.begin});
  }
}

void Across::produce(const Part& part, const RowBuffer& buffer) {
  const Interval others = part[other_];
  if (const Interval wanted = keeps_slices_ ? box_[other_] : others; wanted != others_) {
    others_ = wanted;
    fetched_ = 0;
    run_ = {};
  }
  const Interval outputs = part[along_];
  const auto buffer_at = [&](std::int64_t i) {
    return RowBuffer{buffer.data + (i - outputs.begin) * buffer.steps[along_], buffer.steps, buffer.streamed,
                     buffer.type};
  };
  if (pass_.run() == 0) {
    for (std::int64_t i = outputs.begin; i < outputs.end; i += advance_) {
      compute({i, std::min(i + advance_, outputs.end)}, others, buffer_at(i));
    }
    return;
  }
  for (std::int64_t i = outputs.begin; i < outputs.end; ++i) {
    if (!run_.contains(i)) {
      const Interval next{i, std::min(round_up(i + 1, pass_.run()), box_[along_].end)};
      compute(next, others_, buffer_on(waiting_, 0, others_.begin));
      run_ = next;
    }
    for (std::int64_t j = others.begin; j < others.end; ++j) {
      setup_.kernels.copy(buffer_on(waiting_, i - run_.begin, j).data,
                          buffer_at(i).data + (j - others.begin) * buffer.steps[other_],
                          width_ * size_of(setup_.work_type));
    }
  }
}

}  // namespace tamis::cpu

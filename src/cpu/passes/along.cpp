#include "cpu/passes/along.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "cpu/tuning.hpp"
#include "plan/steps/border.hpp"

namespace tamis::cpu {

namespace {

/// Calls `visit(in, out)` with the addresses of `size` rows at a time. In a last, smaller group the last row repeats.
template <class Visit>
void for_each_group(const Part& part, const RowBuffer& from, const RowBuffer& to, std::int64_t size,
                    const std::byte** in, std::byte** out, const Visit& visit) {
  std::int64_t count = 0;
  for_each_row(part, [&](std::int64_t slice, std::int64_t row) {
    in[count] = from.row(slice, row);
    out[count] = to.row(slice, row);
    if (++count < size) return;
    visit(in, out);
    count = 0;
  });
  if (count == 0) return;
  std::fill(in + count, in + size, in[count - 1]);
  std::fill(out + count, out + size, out[count - 1]);
  visit(in, out);
}

/// Whether the windows lie so close together that most of a vector of outputs finds each tap in one vector of inputs.
bool permutes(const LinePass& pass, std::int64_t lanes, std::int64_t channels) {
  if (!pass.reads_few_rows()) return false;
  if (pass.longest_step() == 1) return channels <= lanes;
  return pass.longest_step() == 2 && 2 * channels <= lanes;
}

}  // namespace

AlongShifted::AlongShifted(const Setup& setup, const LinePass& pass, Stage& source, const Sizes& most, Arena& arena)
    : setup_(setup), pass_(pass), inputs_(setup, pass, source, most, arena) {}

void AlongShifted::start(const Box& box, const Extents& corner) {
  width_ = std::max(box[pixels].size() * setup_.layout.channels, setup_.kernels.lanes);
  inputs_.start(box, corner);
}

void AlongShifted::produce(const Part& part, const RowBuffer& buffer) {
  const RowBuffer inputs = inputs_.produce(part);
  const Weights weights = pass_.weights();
  for_each_row(part, [&](std::int64_t slice, std::int64_t row) {
    setup_.kernels.filter(weights, inputs.row(slice, row), setup_.layout.channels,
                          {buffer.row(slice, row), 0, buffer.streamed, buffer.type}, width_);
  });
}

bool AlongPermuted::takes(const LinePass& pass, std::int64_t lanes, std::int64_t channels) {
  const bool picks = channels == 1 && pass.step() >= tuning::picked_step && pass.taps() <= tuning::chunk_taps;
  return pass.stays_near() && (permutes(pass, lanes, channels) || picks);
}

AlongPermuted::AlongPermuted(const Setup& setup, const LinePass& pass, Stage& source, const Sizes& most, Arena& arena)
    : setup_(setup),
      pass_(pass),
      inputs_(setup, pass, source, most, arena),
      permutes_(permutes(pass, setup.kernels.lanes, setup.layout.channels)) {
  const std::int64_t lanes = setup.kernels.lanes;
  const std::int64_t channels = setup.layout.channels;
  // At worst, every pixel skips one.
  const std::int64_t least_taken = permutes_ && pass.longest_step() > 1 ? (lanes - channels) / 2 + 1 : lanes;
  const std::int64_t vectors = ceil_div(most[pixels] * channels, least_taken);
  const std::int64_t taps = permutes_ ? pass.taps() : round_up(pass.taps(), 4);
  picks_ = {.taps = taps,
            .spacing = channels,
            .vectors = 0,
            .outputs = arena.take<std::int32_t>(vectors),
            .starts = arena.take<std::int32_t>(vectors),
            .places = arena.take<std::int32_t>(vectors * lanes),
            .counts = arena.take<std::int32_t>(vectors * lanes),
            .weights = arena.take<float>(vectors * lanes * taps)};
}

void AlongPermuted::start(const Box& box, const Extents& corner) {
  inputs_.start(box, corner);
  if (box[pixels] == outputs_) return;
  outputs_ = box[pixels];
  tabulate();
}

void AlongPermuted::tabulate() {
  const std::int64_t samples = outputs_.size() * setup_.layout.channels;
  width_ = std::max(samples, setup_.kernels.lanes);
  picks_.vectors = 0;
  for (std::int64_t next = 0; next < samples;) next += add_vector(next);
}

std::int64_t AlongPermuted::add_vector(std::int64_t first) {
  const std::int64_t lanes = setup_.kernels.lanes;
  const std::int64_t channels = setup_.layout.channels;
  const Weights all = pass_.weights(outputs_.begin);
  const std::int64_t v = picks_.vectors++;
  std::int32_t* const places = picks_.places + v * lanes;
  std::int32_t* const counts = picks_.counts + v * lanes;
  float* const weights = picks_.weights + v * lanes * picks_.taps;
  std::fill_n(counts, lanes, 0);
  std::fill_n(weights, lanes * picks_.taps, 0);

  Interval inputs{std::numeric_limits<std::int32_t>::max(), 0};
  std::int64_t taken = 0;
  for (; taken < std::min(lanes, outputs_.size() * channels - first); ++taken) {
    const std::int64_t pixel = (first + taken) / channels;
    const std::int64_t place = (all.first[pixel] - all.first[0] - pixel) * channels + first + taken;
    const Interval more{std::min(inputs.begin, place), std::max(inputs.end, place + 1)};
    if (permutes_ && more.size() > lanes) break;
    inputs = more;
    places[taken] = static_cast<std::int32_t>(place);
    counts[taken] = all.count[pixel];
    for (std::int64_t k = 0; k < all.count[pixel]; ++k) {
      weights[k * lanes + taken] = static_cast<const float*>(all.weights)[pixel * all.taps + k];
    }
  }
  picks_.outputs[v] = static_cast<std::int32_t>(first);
  picks_.starts[v] = static_cast<std::int32_t>(inputs.begin);
  for (std::int64_t lane = 0; lane < lanes; ++lane) places[lane] = lane < taken ? places[lane] - picks_.starts[v] : 0;
  return taken;
}

void AlongPermuted::produce(const Part& part, const RowBuffer& buffer) {
  const RowBuffer inputs = inputs_.produce(part);
  std::array<const std::byte*, tuning::group_rows> in_rows{};
  std::array<std::byte*, tuning::group_rows> out_rows{};
  const RowKernels::Resample resample = permutes_ ? setup_.kernels.permute : setup_.kernels.shrink;
  for_each_group(part, inputs, buffer, tuning::group_rows, in_rows.data(), out_rows.data(),
                 [&](auto in, auto out) { resample(picks_, in, out, width_); });
}

AlongTransposed::AlongTransposed(const Setup& setup, const LinePass& pass, Stage& source, const Sizes& most,
                                 Arena& arena)
    : setup_(setup),
      pass_(pass),
      source_(source),
      group_(std::min(round_up(setup.batch[slices] * setup.batch[rows], setup.kernels.lanes), setup.kernels.block)),
      column_bytes_(group_ * setup.pixel_bytes()),
      segment_(round_up(ceil_div(tuning::segment_samples, setup.layout.channels), pass.run() > 0 ? pass.run() : 16)) {
  const std::int64_t inputs = pass.inputs_for(most[pixels]);
  const std::int64_t given = std::min(inputs, pass.length());
  inputs_ = setup.take_buffer(arena, given);
  columns_ = arena.take(given * column_bytes_);
  constant_ = arena.take(column_bytes_);
  results_ = arena.take(std::min(segment_, most[pixels]) * column_bytes_);
  carried_ = arena.take(pass.carried_bytes(group_ * setup.layout.channels));
  table_ = arena.take<const std::byte*>(inputs);
  in_rows_ = arena.take<const std::byte*>(group_);
  out_rows_ = arena.take<std::byte*>(group_);
}

void AlongTransposed::start(const Box& box, const Extents& corner) {
  outputs_ = box[pixels];
  reach_ = pass_.reach(outputs_);
  given_ = pixels_for(pass_, reach_);
  source_.start({box[slices], box[rows], given_}, corner);
  fill_row(pass_.constant(), group_ * setup_.layout.channels, constant_, setup_.work_type);
  for (std::int64_t i = reach_.begin; i < reach_.end; ++i) {
    const std::int64_t position = given_.contains(i) ? i - given_.begin : position_in(given_, pass_, i);
    table_[i - reach_.begin] = position == outside ? constant_ : columns_ + position * column_bytes_;
  }
}

void AlongTransposed::transform(const std::byte* const* in, std::byte* const* out) {
  const std::int64_t channels = setup_.layout.channels;
  setup_.kernels.to_columns({in}, group_, columns_, given_.size() * channels);
  for (std::int64_t begin = outputs_.begin; begin < outputs_.end;) {
    const std::int64_t phase = pass_.run() > 0 ? begin % pass_.run() : 0;
    const Interval some{begin, std::min(begin - phase + segment_, outputs_.end)};
    pass_.apply(some, {table_ + (pass_.reach(some).begin - reach_.begin)}, {results_, column_bytes_}, group_ * channels,
                {carried_, begin > outputs_.begin});
    setup_.kernels.to_rows(results_, group_, out, (begin - outputs_.begin) * setup_.pixel_bytes(),
                           some.size() * channels);
    begin = some.end;
  }
}

void AlongTransposed::produce(const Part& part, const RowBuffer& buffer) {
  source_.produce(part, inputs_);
  for_each_group(part, inputs_, buffer, group_, in_rows_, out_rows_, [&](auto in, auto out) { transform(in, out); });
}

}  // namespace tamis::cpu

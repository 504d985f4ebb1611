#include "ops/regions/joined_source.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "plan/builder.hpp"
#include "plan/rearranged.hpp"

namespace tamis {

namespace {

class JoinedSource final : public Source {
 public:
  JoinedSource(std::span<const SecondInput> parts, const Shape& shape, Axis axis)
      : position_(shape.position(axis).value_or(0)) {
    std::int64_t end = 0;
    for (const SecondInput& part : parts) {
      const Shape own = part.description.value_or(Description()).shape;
      const Interval place{end, end + own.length(axis)};
      end = place.end;
      parts_.push_back({part.source, {*part.source, own, with_length(shape, axis, place.size())}, place});
    }
    description_ = {with_length(shape, axis, end), parts.front().source->description().dtype};
  }

  [[nodiscard]] const Description& description() const override { return description_; }

  [[nodiscard]] Access access() const override {
    Access all{.order = parts_.front().source.access().order};
    std::int64_t while_reading = 0;
    for (const Part& part : parts_) {
      const Access own = part.source.access();
      std::ranges::transform(all.block, own.block, all.block.begin(), std::ranges::max);
      all.sequential = all.sequential || own.sequential;
      // One is read at a time, and only a stream has to keep its decoder meanwhile.
      all.memory_bytes += own.sequential ? own.memory_bytes : 0;
      while_reading = std::max(while_reading, own.sequential ? 0 : own.memory_bytes);
    }
    all.memory_bytes += while_reading;
    return all;
  }

  void read(const Index& start, const View& into) override {
    Index lengths{};
    std::ranges::copy(into.shape().lengths(), lengths.begin());
    const Interval wanted{start[position_], start[position_] + lengths[position_]};
    const bool reads_last = is_at_end(description_.shape, start, lengths);
    for (Part& part : parts_) {
      Index from = start;
      Index to{};
      to[position_] = std::max<std::int64_t>(part.place.begin - wanted.begin, 0);
      from[position_] = wanted.begin + to[position_] - part.place.begin;
      lengths[position_] = std::min(wanted.end, part.place.end) - wanted.begin - to[position_];
      if (lengths[position_] > 0) {
        part.source.read(from, into.part(to, lengths));
        part.has_ended = part.has_ended || is_at_end(part.source.description().shape, from, lengths);
      }
      if (reads_last && !part.has_ended && part.source.access().sequential) read_last_sample(part);
    }
  }

 private:
  struct Part {
    std::shared_ptr<Source> owner;
    RearrangedSource source;
    Interval place;
    bool has_ended = false;
  };

  static bool is_at_end(const Shape& shape, const Index& start, const Index& lengths) {
    for (std::size_t i = 0; i < shape.rank(); ++i) {
      if (start[i] + lengths[i] < shape.lengths()[i]) return false;
    }
    return true;
  }

  /// A run reads the last sample of a stream to have its checksum tested, and each part has its own.
  static void read_last_sample(Part& part) {
    const Description& image = part.source.description();
    Index last{};
    std::ranges::transform(image.shape.lengths(), last.begin(), [](std::int64_t length) { return length - 1; });
    alignas(16) std::array<std::byte, 16> sample{};
    part.source.read(last, {sample.data(), {image.shape.with_lengths({1, 1, 1, 1, 1}), image.dtype}});
    part.has_ended = true;
  }

  std::size_t position_;
  std::vector<Part> parts_;
  Description description_;
};

}  // namespace

SecondInput joined_source(std::span<const SecondInput> parts, const Shape& shape, Axis axis) {
  return std::make_shared<JoinedSource>(parts, shape, axis);
}

}  // namespace tamis

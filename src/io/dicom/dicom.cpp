// DICOM: a file with one frame or many, or a series of such files.
#include <algorithm>
#include <memory>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/host_copy.hpp"
#include "core/resources.hpp"
#include "io/dicom/image_file.hpp"
#include "io/dicom/series.hpp"
#include "io/format.hpp"
#include "io/samples/blocks.hpp"
#include "io/samples/bytes.hpp"

namespace tamis::io {

namespace {

using dicom::Frame;
using dicom::Header;
using dicom::ImageFile;

/// Old files have no preamble. They begin with attributes of group 2 or 8, in rising order.
bool begins_with_attributes(std::string_view head, std::endian order) {
  std::uint32_t previous = 0;
  for (int count = 0; count < 3; ++count) {
    if (head.size() < 12) return false;
    const auto word = [&](std::size_t at) { return std::uint32_t{load<std::uint16_t>(&head[at], order)}; };
    const std::uint32_t tag = word(0) << 16 | word(2);
    if (tag <= previous || (count == 0 && word(0) != 2 && word(0) != 8) || word(0) % 2 != 0) return false;
    previous = tag;
    const bool is_explicit = head[4] >= 'A' && head[4] <= 'Z' && head[5] >= 'A' && head[5] <= 'Z';
    if (!is_explicit && order == std::endian::big) return false;
    const bool is_long = is_explicit && head.substr(4, 2) == "OB";
    const std::size_t bytes = is_long ? 12 + word(8) : 8 + (is_explicit ? word(6) : word(4) | word(6) << 16);
    if (count < 2 && bytes > 256) return false;
    head.remove_prefix(std::min(bytes, head.size()));
  }
  return true;
}

bool recognises(const Probe& probe) {
  return (probe.head.size() >= 132 && probe.head.compare(128, 4, "DICM") == 0) ||
         begins_with_attributes(probe.head, std::endian::little) ||
         begins_with_attributes(probe.head, std::endian::big);
}

using Headers = std::shared_ptr<const std::vector<Header>>;

std::int64_t bytes_per_worker(const dicom::Frames& planes) {
  std::int64_t most = 0;
  for (const Frame* frame : planes) {
    if (frame == nullptr) continue;
    const dicom::Encoding& encoding = frame->file->encoding;
    const std::int64_t samples = encoding.pixels.rows * encoding.pixels.columns * encoding.pixels.channels;
    most = std::max(most, samples * size_of(encoding.type) + encoding.decoding_bytes);
  }
  return most;
}

class DicomSource final : public Source {
 public:
  DicomSource(Headers files, dicom::Series series, Palette palette, const Context& context)
      : files_(std::move(files)),
        series_(std::move(series)),
        palette_(palette),
        threads_(thread_pool(context).threads()),
        workers_(context, bytes_per_worker(series_.planes), std::ssize(series_.planes)),
        latest_(workers_.count()) {}

  [[nodiscard]] std::vector<std::string> notes() const override { return series_.notes; }
  [[nodiscard]] const Description& description() const override { return series_.description; }

  [[nodiscard]] Access access() const override {
    Access access{.block = lengths_of(series_.description.shape), .memory_bytes = workers_.memory_bytes()};
    std::fill_n(access.block.begin(), first_axis_of_frame(), 1);
    return access;
  }

  void read(const Index& start, const View& into) override {
    const Shape& shape = series_.description.shape;
    const BlockCover cover(access().block, start, into.shape());
    const int threads_each = threads_ / static_cast<int>(std::min<std::int64_t>(cover.count(), workers_.count()));
    workers_.for_each(cover.count(), [&](std::int64_t task, int worker) {
      const Overlap overlap = cover[task];
      std::int64_t number = 0;
      for (std::size_t i = 0; i < first_axis_of_frame(); ++i) number = number * shape.lengths()[i] + overlap.block[i];
      const View to = into.part(overlap.start_in_region, overlap.lengths);
      if (series_.planes[number] == nullptr) {
        static constexpr double zero = 0;
        return copy_on_host(ConstView(&zero, {to.shape(), to.dtype()}, Index{}), to);
      }
      const Frame& frame = *series_.planes[number];
      const ConstView stored = with_axes(decode(frame, latest_[worker], threads_each), shape.letters());
      const ConstView from = stored.part(overlap.start_in_block, overlap.lengths);
      frame.rescale == Rescale{} && from.dtype() == to.dtype() ? copy_on_host(from, to)
                                                               : apply(frame.rescale, from, to);
    });
  }

 private:
  /// Each worker keeps its latest file and frame, since the next region is likely to need them.
  struct Latest {
    std::unique_ptr<dicom::Dataset> dataset;
    std::unique_ptr<ImageFile> file;
    Buffer buffer;
    const Frame* frame = nullptr;
    ConstView samples;
  };

  [[nodiscard]] std::size_t first_axis_of_frame() const {
    return series_.description.shape.position(Axis::y).value_or(0);
  }

  const ConstView& decode(const Frame& frame, Latest& latest, int threads) const {
    if (latest.frame == &frame) return latest.samples;
    const Frame* const before = std::exchange(latest.frame, nullptr);
    if (before == nullptr || before->file != frame.file) {
      const Header& expected = *frame.file;
      latest = {};
      latest.dataset = std::make_unique<dicom::Dataset>(expected.location);
      latest.file = std::make_unique<ImageFile>(*latest.dataset, palette_);
      if (latest.file->encoding() != expected.encoding)
        fail_file(expected.location, "the file has changed since it was opened");
      latest.buffer = make_buffer(latest.file->buffer_bytes());
    }
    latest.samples = latest.file->decode(frame.number, latest.buffer.get(), threads);
    latest.frame = &frame;
    return latest.samples;
  }

  /// The frames are theirs.
  Headers files_;
  dicom::Series series_;
  Palette palette_;
  int threads_;
  Workers workers_;
  std::vector<Latest> latest_;
};

FoundImages list_stacks(const Location& name, const std::vector<Location>& locations, const ReadOptions& options,
                        const Context& context) {
  const auto files = std::make_shared<std::vector<Header>>(locations.size());
  Workers(context, mib, std::ssize(locations))
      .for_each(std::ssize(locations), [&](std::int64_t number, int /*worker*/) {
        (*files)[number].location = locations[number];
        dicom::read_header((*files)[number], options.palette);
      });
  FoundImages images;
  for (const dicom::Stack& stack : dicom::find_stacks(name, *files)) {
    images.push_back({stack.name, [=] {
                        return std::make_unique<DicomSource>(files, dicom::arrange(name, stack, options),
                                                             options.palette, context);
                      }});
  }
  return images;
}

FoundImages list_dicom(const Location& location, const ReadOptions& options, const Context& context) {
  return list_stacks(location, {location}, options, context);
}

}  // namespace

Format dicom_format() {
  return {
      .name = "DICOM", .extensions = {".dcm"}, .recognises = recognises, .list = list_dicom, .list_files = list_stacks};
}

}  // namespace tamis::io

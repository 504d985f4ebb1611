// Leica LIF: XML with a tree of images, and then a block of uncompressed samples for each.
#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <utility>

#include "io/format.hpp"
#include "io/lif/image.hpp"
#include "io/metadata/xml.hpp"
#include "io/samples/blocks.hpp"
#include "io/samples/bytes.hpp"
#include "io/samples/raw.hpp"

namespace tamis::io {

namespace lif {

namespace {

constexpr std::int64_t max_images = 100'000;
constexpr int max_depth = 100;

/// A block begins with this, and a length. Each of its fields follows an asterisk.
constexpr std::string_view block_magic{"p\0\0\0", 4};
/// Up to the XML, whose length in characters is the last field.
constexpr std::int64_t header_bytes = 13;

bool begins_block(std::string_view head) {
  return std::ssize(head) >= header_bytes && head.starts_with(block_magic) && head[8] == '*';
}

struct Project {
  explicit Project(const Location& location) : file(location) {
    const std::string head = file.read_text(0, header_bytes + 2);
    if (!begins_block(head) || !head.ends_with(std::string_view("<\0", 2)))
      fail_file(location, "Tamis cannot read Leica's object files (LOF); save the project as LIF");
    const std::int64_t xml_bytes = 2LL * load<std::uint32_t>(&head[9], std::endian::little);
    load_xml(file, header_bytes, xml_bytes, pugi::encoding_utf16_le, xml);
    find_blocks(header_bytes + xml_bytes, xml.document_element().attribute("Version").as_int() == 1 ? 4 : 8);
  }

  /// As far as they are sound. An image whose block is not among them is refused when it is opened.
  void find_blocks(std::int64_t position, std::int64_t size_bytes) {
    constexpr std::int64_t longest_name = 256;
    const std::int64_t name_start = 14 + size_bytes;
    while (true) {
      const std::string head = file.read_text(position, name_start + 2 * longest_name);
      if (!begins_block(head) || std::ssize(head) < name_start) return;
      const std::int64_t bytes = size_bytes == 4 ? load<std::uint32_t>(&head[9], std::endian::little)
                                                 : load<std::int64_t>(&head[9], std::endian::little);
      const std::int64_t name_end = name_start + 2LL * load<std::uint32_t>(&head[name_start - 4], std::endian::little);
      position += name_end;
      if (name_end > std::ssize(head) || bytes < 0 || bytes > file.size() - position) return;
      // The names are identifiers, in ASCII.
      std::string name;
      for (std::int64_t at = name_start; at < name_end; at += 2) name += head[at];
      if (bytes > 0) blocks[name] = {position, position + bytes};
      position += bytes;
    }
  }

  InputFile file;
  pugi::xml_document xml;
  std::map<std::string, Interval> blocks;
};

/// Channels need not be evenly spaced, so each is read by itself, unless they are the colours of a pixel.
class LifSource final : public Source {
 public:
  LifSource(std::shared_ptr<const Project> project, Layout layout, std::int64_t offset, std::vector<std::string> notes,
            Context context)
      : project_(std::move(project)),
        layout_(std::move(layout)),
        offset_(offset),
        notes_(std::move(notes)),
        context_(std::move(context)) {}

  [[nodiscard]] const Description& description() const override { return layout_.description; }
  [[nodiscard]] Access access() const override { return samples_from(0).access(); }
  [[nodiscard]] std::vector<std::string> notes() const override { return notes_; }

  void read(const Index& start, const View& into) override {
    const std::vector<std::int64_t>& offsets = layout_.channel_offsets;
    const auto c = into.shape().position(Axis::c);
    if (!c) return samples_from(offsets[0]).read(project_->file, start, into);
    Index first = start;
    Index lengths = lengths_of(into.shape());
    if (layout_.description.color == Color::rgb) {
      View stored = into;
      if (offsets[0] > offsets[2]) {
        first[*c] = 3 - start[*c] - lengths[*c];
        stored.data = static_cast<std::byte*>(into.data) + (lengths[*c] - 1) * into.strides_bytes[*c];
        stored.strides_bytes[*c] *= -1;
      }
      return samples_from(std::ranges::min(offsets)).read(project_->file, first, stored);
    }
    first[*c] = 0;
    const std::int64_t channels = std::exchange(lengths[*c], 1);
    for (Index at{}; at[*c] < channels; ++at[*c])
      samples_from(offsets[start[*c] + at[*c]]).read(project_->file, first, into.part(at, lengths));
  }

 private:
  [[nodiscard]] RawSamples samples_from(std::int64_t offset) const {
    return {{layout_.description.shape, layout_.description.dtype}, {offset_ + offset}, layout_.strides, context_};
  }

  std::shared_ptr<const Project> project_;
  Layout layout_;
  std::int64_t offset_;
  std::vector<std::string> notes_;
  Context context_;
};

/// From its first byte to its last, with that many time points. Empty if it overflows, or if samples share bytes.
std::optional<std::int64_t> extent_of(const Layout& layout, std::int64_t times) {
  const Shape& shape = layout.description.shape;
  std::int64_t extent = size_of(layout.description.dtype);
  for (std::size_t i = shape.rank(); i-- > 0;) {
    if (shape.axes()[i] == Axis::c) continue;
    const auto all = checked_product(shape.axes()[i] == Axis::t ? times : shape.lengths()[i], layout.strides[i]);
    if (!all || *all > std::int64_t{1} << 60 || layout.strides[i] < extent) return std::nullopt;
    extent += *all - layout.strides[i];
  }
  return extent + std::ranges::max(layout.channel_offsets);
}

/// `place` has a step for each of the image's repeats.
std::unique_ptr<Source> open_element(const std::shared_ptr<const Project>& project, const pugi::xml_node& element,
                                     const std::vector<std::int64_t>& place, const Context& context) {
  const Location& location = project->file.location();
  const pugi::xml_node image = element.first_element_by_path("Data/Image");
  if (image.empty()) fail_file(location, "Tamis cannot read the photon counts of FLIM and FCS in LIF");
  const auto found = project->blocks.find(element.child("Memory").attribute("MemoryBlockID").value());
  if (found == project->blocks.end())
    fail_file(location, "the LIF file is truncated or damaged: the samples of an image are missing");
  Interval block = found->second;
  Layout layout = layout_of(image, project->file.size(), location);
  const std::vector<Repeat> repeats = repeats_of(image);
  for (std::size_t i = 0; i < repeats.size(); ++i) block.begin += place[i] * repeats[i].stride;

  Description& description = layout.description;
  const std::int64_t stated_times = description.shape.length(Axis::t);
  const std::int64_t times = first_where(0, stated_times, [&](std::int64_t t) {
    return extent_of(layout, t + 1).value_or(block.size() + 1) > block.size();
  });
  const bool has_stopped = times < stated_times;
  if (times == 0 || (has_stopped && description.shape.axes()[0] != Axis::t) ||
      description.bytes() / stated_times * times > block.size()) {
    fail_file(location, "the LIF file is truncated or damaged, or its acquisition did not finish: the ",
              readable_bytes(description.bytes()), " of an image do not fit its block");
  }
  std::vector<std::string> notes;
  if (has_stopped) {
    Index lengths = lengths_of(description.shape);
    lengths[0] = times;
    description.shape = description.shape.with_lengths(lengths);
    notes.push_back(text(location.name(), ": only ", times, " of its ", stated_times,
                         " time points are complete; perhaps the acquisition did not finish"));
  }
  return std::make_unique<LifSource>(project, std::move(layout), block.begin, std::move(notes), context);
}

void add_images(const std::shared_ptr<const Project>& project, const pugi::xml_node& element, const std::string& path,
                const Context& context, FoundImages& images) {
  const std::vector<Repeat> repeats = repeats_of(element.first_element_by_path("Data/Image"));
  std::int64_t count = 1;
  for (const Repeat& repeat : repeats) count = std::min(count * std::min(repeat.count, max_images + 1), max_images + 1);
  if (std::ssize(images) + count > max_images)
    fail_file(project->file.location(), "it has more images than the limit of ", max_images);
  for (std::int64_t number = 0; number < count; ++number) {
    std::vector<std::int64_t> place(repeats.size());
    std::string steps;
    std::int64_t rest = number;
    for (std::size_t i = repeats.size(); i-- > 0; rest /= repeats[i].count) {
      place[i] = rest % repeats[i].count;
      steps = text(", ", repeats[i].label, ' ', place[i], steps);
    }
    images.push_back({path + steps, [=] { return open_element(project, element, place, context); }});
  }
}

/// An image is named by its path in the project's folders.
void find_images(const std::shared_ptr<const Project>& project, const pugi::xml_node& element, const std::string& path,
                 int depth, const Context& context, FoundImages& images) {
  constexpr std::size_t longest_path = 4096;
  if (depth > max_depth || path.size() > longest_path)
    fail_file(project->file.location(), "its folders are nested too deeply, or have names that are too long");
  const pugi::xml_node data = element.child("Data");
  if (!data.child("Image").empty() || data.child("SingleMoleculeDetection").attribute("IsImage").as_bool())
    add_images(project, element, path, context, images);
  for (const pugi::xml_node& child : element.child("Children").children("Element"))
    find_images(project, child, text(path, depth == 0 ? "" : "/", child.attribute("Name").value()), depth + 1, context,
                images);
}

FoundImages list_lif(const Location& location, const ReadOptions& /*options*/, const Context& context) {
  const auto project = std::make_shared<const Project>(location);
  FoundImages images;
  find_images(project, project->xml.document_element().child("Element"), "", 0, context, images);
  if (images.empty()) fail_file(location, "the LIF file holds no images");
  return images;
}

}  // namespace

}  // namespace lif

Format lif_format() {
  return {.name = "LIF",
          .extensions = {".lif"},
          .recognises = [](const Probe& probe) { return lif::begins_block(probe.head); },
          .list = lif::list_lif};
}

}  // namespace tamis::io

#include "io/series.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "io/metadata/words.hpp"
#include "io/samples/region.hpp"

namespace tamis::io {

namespace {

constexpr std::ptrdiff_t most_listed = 20;

Message listing(const Location& location, const FoundImages& images) {
  Message lines;
  for (std::ptrdiff_t i = 0; i < std::min(std::ssize(images), most_listed); ++i) {
    lines.add("\n  ", i, images[i].name.empty() ? "" : ' ' + quoted_excerpt(images[i].name), ": ");
    try {
      const Description image = blaming(location, images[i].open)->description();
      lines.add(lengths_text(image.shape), " (", image.shape.letters(), ") ", name_of(image.dtype));
    } catch (const FileError& error) {
      lines.add(error);
    }
  }
  if (std::ssize(images) > most_listed) lines.add("\n  and ", images.size() - most_listed, " more, which info lists");
  return lines;
}

}  // namespace

int levels_of(const FoundImage& image) { return image.count_levels ? image.count_levels() : 1; }

std::unique_ptr<Source> open_at_level(const Location& location, const FoundImage& image, int level) {
  if (level == 0) return blaming(location, image.open);
  if (const int count = blaming(location, [&] { return levels_of(image); }); level < 0 || level >= count) {
    fail<ArgumentError>(location.name(), ": ", "level"_option, " is ", level, ", but the image has ",
                        count == 1 ? "1 level, which is 0" : text(count, " levels, from 0 to ", count - 1));
  }
  return blaming(location, [&] { return image.open_level(level); });
}

std::vector<Series> describe_series(const Location& location, const FoundImages& images) {
  std::vector<Series> described;
  for (const FoundImage& image : images) {
    try {
      described.push_back({image.name, blaming(location, image.open)->description(), "", levels_of(image)});
    } catch (const FileError& error) {
      described.push_back({image.name, std::nullopt, error.what()});
    }
  }
  return described;
}

std::optional<std::size_t> main_image(const FoundImages& images) {
  if (images.size() == 1) return 0;
  if (std::ranges::count(images, false, &FoundImage::is_attachment) != 1) return std::nullopt;
  return std::ranges::find(images, false, &FoundImage::is_attachment) - images.begin();
}

std::size_t pick_series(const Location& location, const FoundImages& images, const std::optional<std::string>& series) {
  if (!series) {
    if (const auto number = main_image(images)) return *number;
    fail_file(location, "it holds ", images.size(), " images; pick one with ", "series"_option,
              ", by number or name:", listing(location, images));
  }
  const auto number = parse_number<std::uint64_t>(*series);
  const auto named = std::ranges::count(images, *series, &FoundImage::name);
  // 01 is rather a name.
  if (number && *number < images.size() && (named == 0 || text(*number) == *series)) return *number;
  if (named == 1) return std::ranges::find(images, *series, &FoundImage::name) - images.begin();
  fail<ArgumentError>(location.name(), ": ", "series"_option, " ", quoted_excerpt(*series),
                      named == 0 ? " is none" : " names several",
                      " of its images, which count from 0:", listing(location, images));
}

std::vector<std::string> notes_on_pick(const FoundImages& images, std::size_t picked,
                                       const std::optional<std::string>& series) {
  if (series) {
    const auto namesake = std::ranges::find(images, *series, &FoundImage::name);
    if (namesake == images.end() || images[picked].name == *series) return {};
    return {text("series ", picked, " is read, counting from 0; the image named ", quoted_excerpt(*series),
                 " is series ", namesake - images.begin())};
  }
  std::vector<std::string> others;
  for (std::size_t i = 0; i < images.size(); ++i) {
    if (i != picked) others.push_back(images[i].name.empty() ? text(i) : quoted_excerpt(images[i].name));
  }
  if (others.empty()) return {};
  return {"only the main image is read, and not the series that go with it: " + first_few(others)};
}

}  // namespace tamis::io

// TIFF and BigTIFF: finds the dialect that says what a file's pages are.
#include <algorithm>
#include <array>
#include <iterator>
#include <memory>
#include <set>
#include <utility>

#include "io/format.hpp"
#include "io/tiff/dialects.hpp"
#include "io/tiff/levels.hpp"
#include "io/tiff/old_file.hpp"
#include "io/tiff/sink.hpp"

namespace tamis::io {

namespace tiff {

namespace {

/// Dialects that keep the places of their planes where Tamis does not look.
std::optional<Contents> read_unplaced(const OpenedFile& opened) {
  constexpr int olympus_settings_tag = 33471;
  std::string cause;
  if (opened.first().find(olympus_settings_tag)) cause = "Tamis does not read the dimensions of Olympus SIS";
  if (opened.first().description(0).find("</scn>") != std::string::npos)
    cause = "Tamis does not read the dimensions of Leica SCN";
  if (cause.empty()) return std::nullopt;
  return Contents{{{"", [&opened, cause] { return opened.unplaced(opened.like_first(), cause); }}},
                  opened.unlike_first()};
}

FoundImages found(const std::shared_ptr<const OpenedFile>& opened, std::vector<Candidate> candidates,
                  const Context& context) {
  FoundImages images;
  for (Candidate& candidate : candidates) {
    const auto read = [opened, stack = std::make_shared<const std::function<Stack()>>(std::move(candidate.read))] {
      return (*stack)();
    };
    images.push_back({std::move(candidate.name), [=] { return stack_source(read(), context); }, candidate.is_attachment,
                      [=] { return count_sub_levels(read()); },
                      [=](int level) { return stack_source(sub_level(read(), level), context); }});
  }
  return images;
}

FoundImages list_tiff(const Location& location, const ReadOptions& options, const Context& context) {
  const auto opened = std::make_shared<const OpenedFile>(location, options, Scope::file);
  return found(opened, read_contents(*opened).images, context);
}

/// Each file of a set says where its planes belong, so those are not slices to be stacked.
FoundImages list_set(const Location& name, const std::vector<Location>& files, const ReadOptions& options,
                     const Context& context) {
  const auto opened = std::make_shared<const OpenedFile>(files.front(), options, Scope::set);
  Contents contents = read_contents(*opened);
  if (contents.files.size() <= 1) {
    return found(opened, read_micromanager_folder(*opened, files, contents.images.front()), context);
  }
  std::set<Location> members;
  for (const Location& member : contents.files) members.insert(member.normal());
  for (const Location& file : files) {
    if (members.contains(file.normal())) continue;
    fail_file(name, file.filename(), " is not in the same set of files as ", files.front().filename(),
              "; give one file of the set that you want");
  }
  return found(opened, std::move(contents.images), context);
}

bool recognises(const Probe& probe) {
  using namespace std::string_view_literals;
  return std::ranges::any_of(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                             [&](std::string_view magic) { return probe.head.starts_with(magic); });
}

}  // namespace

Contents read_contents(const OpenedFile& opened) {
  for (const auto read_dialect : {read_lsm, read_micromanager, read_ome, read_imagej, read_fluoview, read_metamorph,
                                  read_scanimage, read_qptiff, read_slide, read_shaped, read_unplaced}) {
    auto contents = read_dialect(opened);
    if (!contents || contents->images.empty()) continue;
    std::ranges::move(plain_images(opened, contents->rest), std::back_inserter(contents->images));
    return *std::move(contents);
  }
  return {plain_images(opened, opened.pages())};
}

}  // namespace tiff

Format tiff_format() {
  return {.name = "TIFF",
          .extensions = {".tif", ".tiff", ".ome.tif", ".ome.tiff"},
          .recognises = tiff::recognises,
          .list = tiff::list_tiff,
          .list_files = tiff::list_set,
          .create = tiff::create_tiff,
          .compressions = {Compression::none, Compression::deflate, Compression::lzw, Compression::zstd},
          .takes_levels = true,
          .loss_by_replacing = tiff::loss_by_replacing};
}

}  // namespace tamis::io

#include "io/tiff/levels.hpp"

#include <tiffio.h>

#include <optional>
#include <utility>
#include <vector>

#include "io/pyramid/pyramid.hpp"

namespace tamis::io::tiff {

namespace {

/// Each is of the page's type, and smaller than the one before. They end where one is not, or is damaged.
std::vector<PageEntry> sub_levels_of(const InputFile& file, std::int64_t offset) {
  const Header header(file);
  const Directory page(file, header, offset);
  PageEntry::Kind before = page_entry(page).kind;
  std::vector<PageEntry> levels;
  try {
    for (const std::int64_t sub : page.numbers(TIFFTAG_SUBIFD, max_levels - 1)) {
      const PageEntry level = page_entry(Directory(file, header, sub));
      const PageEntry::Kind& kind = level.kind;
      const bool is_smaller = kind.width <= before.width && kind.height <= before.height && kind != before;
      if (kind.type != before.type || !is_smaller || kind.width == 0 || kind.height == 0) break;
      before = levels.emplace_back(level).kind;
    }
  } catch (const FileError&) {
    // Programs that copy a page leave offsets behind that lead nowhere.
  }
  return levels;
}

Stack listed_level(Stack stack, int level) {
  for (int i = 0; i < level; ++i) {
    const PageEntry::Kind& kind = stack.levels[i].front().kind;
    stack.description = level_after(std::move(stack.description), kind.height, kind.width);
  }
  for (std::size_t i = 0; i < stack.pages.size(); ++i) stack.pages[i] = {0, stack.levels[level - 1][i].directory};
  return stack;
}

}  // namespace

int count_sub_levels(const Stack& stack) {
  if (!stack.levels.empty()) return 1 + static_cast<int>(stack.levels.size());
  if (stack.has_one_directory || stack.stored_axes) return 1;
  const PageAddress first = stack.pages.front();
  return 1 + static_cast<int>(sub_levels_of(InputFile(stack.files[first.file]), first.directory).size());
}

Stack sub_level(Stack stack, int level) {
  if (!stack.levels.empty()) return listed_level(std::move(stack), level);
  std::optional<InputFile> file;
  for (PageAddress& page : stack.pages) {
    if (!file || file->location() != stack.files[page.file]) file.emplace(stack.files[page.file]);
    const std::vector<PageEntry> levels = sub_levels_of(*file, page.directory);
    if (std::ssize(levels) < level) {
      fail_file(file->location(), "the page for plane ", &page - stack.pages.data(), " lacks level ", level);
    }
    for (int i = 0; i < level && &page == stack.pages.data(); ++i) {
      stack.description = level_after(std::move(stack.description), levels[i].kind.height, levels[i].kind.width);
    }
    page = {page.file, levels[level - 1].directory};
  }
  return stack;
}

}  // namespace tamis::io::tiff

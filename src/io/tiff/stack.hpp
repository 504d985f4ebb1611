// How the pages of one or more files make up an image. Each dialect of TIFF has its own way to say so.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/samples/rescale.hpp"
#include "io/tiff/directory.hpp"
#include "io/tiff/page_format.hpp"
#include "tamis/context.hpp"
#include "tamis/source.hpp"

namespace tamis::io::tiff {

struct PageAddress {
  std::size_t file = 0;
  std::int64_t directory = 0;
  /// How much further on its samples lie than the directory states.
  std::int64_t shift = 0;
};

struct Stack {
  /// If pages have channels of their own, those count fastest along c.
  Description description{};
  /// The order in which the pages go through t, z and c, slowest first.
  std::string page_axes = "tzc";
  std::vector<Location> files{};
  std::vector<PageAddress> pages{};
  /// Only the first page has a directory, and the samples of the others follow its own.
  bool has_one_directory = false;
  Rendering rendering{};
  Rescale rescale{};
  /// What the pages make of the description's axes, where that differs: the rows of a line scan are times.
  std::optional<std::string> stored_axes{};
  /// For `Source::notes`.
  std::vector<std::string> notes{};
  /// The pages of each smaller level, if those are among the first file's own pages, and not SubIFDs.
  std::vector<std::vector<PageEntry>> levels{};
};

/// That of its first page.
PageFormat page_format(const Stack& stack);

/// An image of pages of `format`, `lengths` of them along each of `page_axes`. Axes of length 1 are left out.
Description stack_description(const PageFormat& format, std::string_view page_axes, const Index& lengths);

/// How many pages apart neighbours are along t, z and c, in that order. A page has `page_channels`.
Index page_strides(const Shape& shape, std::string_view page_axes, std::int64_t page_channels);

/// Whether the samples of a stack's only page are followed by the rest of `count` planes.
/// They are not if a program has taken that page out and copied the metadata along.
bool planes_follow(const Stack& stack, std::int64_t count);

/// The address of each of those planes.
std::vector<PageAddress> following_pages(const Stack& stack, std::int64_t count);

/// Says that the rows of the pages run along `axis`. The stack must not have that axis yet.
void name_rows(Stack& stack, char axis);

std::unique_ptr<Source> stack_source(Stack stack, const Context& context);

}  // namespace tamis::io::tiff

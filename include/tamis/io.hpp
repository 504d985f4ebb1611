// Reading and writing files. Link `tamis::io`. docs/files.md lists the formats and what each keeps.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tamis/array.hpp"
#include "tamis/context.hpp"
#include "tamis/source.hpp"
#include "tamis/table_io.hpp"

namespace tamis {

enum class Palette { colors, indices };

struct ReadOptions {
  /// Names the file's axes, slowest first, in place of what it states or what would be guessed.
  std::optional<std::string> axes{};
  /// Supplies or replaces the spacing. Without a unit, it is in the file's.
  PerAxis<Length> spacing{};
  Palette palette = Palette::colors;
  /// With these two, the file is raw little-endian samples from `offset` on.
  std::vector<std::int64_t> shape{};
  std::optional<DType> dtype{};
  std::int64_t offset = 0;
  /// Picks one of a file's several images, by its number from 0 or by its name.
  std::optional<std::string> series{};
  /// Says whether the samples are labels, in place of what the file states or what would be judged.
  std::optional<bool> labels{};
  /// The letter of an axis along which the files of a folder or pattern follow each other, each with its own length.
  std::optional<std::string> join{};
  /// A level of that image's pyramid, with its own spacing and origin. The full size is 0.
  int level = 0;
};

enum class Compression { none, deflate, lzw, zstd };

struct WriteOptions {
  bool overwrite = false;
  /// The default is what is usual for the format.
  std::optional<Compression> compression{};
  /// Levels of a pyramid in OME-Zarr or OME-TIFF, the full size included. Zero halves until a plane fits one chunk.
  std::optional<int> levels{};
  /// JPEG quality, from 1 to 100.
  std::optional<int> quality{};
  /// The lengths of OME-Zarr's chunks, in samples. Axes that have none here keep their usual ones.
  PerAxis<std::int64_t> chunks{};
  /// The lengths of its shards, which are files of several chunks. They need version 0.5, and so choose it.
  PerAxis<std::int64_t> shards{};
  /// The version of OME-Zarr: "0.4", which is the default, or "0.5".
  std::optional<std::string> ome_version{};
};

/// One of the images in a file: a series, a scene, a well, or a run of like pages.
struct Series {
  /// It may be empty.
  std::string name;
  /// Empty for an image that cannot be read, and `problem` then says why.
  std::optional<Description> description;
  std::string problem;
  /// What `ReadOptions::level` may pick from. The description is that of the first.
  int levels = 1;
};

/// Every image that `open` could pick from, in their order. Thumbnails, overviews and levels of a pyramid are none.
std::vector<Series> list_series(const std::filesystem::path& path, const ReadOptions& options = {},
                                const Context& context = {});

/// Opens a file, recognised by its content, a folder or pattern of slices, or the URL of a store. It reads no samples.
/// A file with several images is refused unless `options.series` picks one.
/// A source may open its files again, so with a relative path the working folder must stay the same.
std::unique_ptr<Source> open(const std::filesystem::path& path, const ReadOptions& options = {},
                             const Context& context = {});

/// Starts a file in the format that its extension names. It appears under that name on `commit`.
/// A name such as `t{t}.tif` stands for several files, and `image.zarr/labels/NAME` for labels on that image.
std::unique_ptr<Sink> create(const std::filesystem::path& path, const Description& description,
                             const WriteOptions& options = {}, const Context& context = {});

/// Reads a whole image into host memory.
Array read(const std::filesystem::path& path, const ReadOptions& options = {}, const Context& context = {});

/// Writes a whole image from host or device memory.
void write(const std::filesystem::path& path, const ConstView& image, const WriteOptions& options = {},
           const Context& context = {});

}  // namespace tamis

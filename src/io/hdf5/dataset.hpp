// One array of an HDF5 file.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/arithmetic.hpp"
#include "io/hdf5/file.hpp"
#include "io/hdf5/filters.hpp"
#include "io/samples/bytes.hpp"
#include "tamis/view.hpp"

namespace tamis::io::hdf5 {

/// How many axes a dataset of numbers has. 0 for an empty one, and for anything else.
int rank_of_numbers(const File& file, const std::string& path);

/// Any number of threads may read it at once. Its file must outlive it.
class Dataset {
 public:
  static constexpr std::int64_t max_chunk_bytes = gib;

  /// Two for each thread, which grow as they are needed.
  struct Buffers {
    std::array<Buffer, 2> both;
    std::int64_t bytes = 0;
  };

  /// Refuses by name what cannot be read.
  Dataset(const File& file, std::string path);
  ~Dataset();

  /// The shape is bare.
  [[nodiscard]] const Description& description() const { return description_; }
  [[nodiscard]] std::endian byte_order() const { return byte_order_; }
  /// The file that has the samples, and their offset, if they lie there in one run.
  [[nodiscard]] std::optional<std::pair<Location, std::int64_t>> find_run() const;
  /// All its samples, or nothing if there are more than `most`.
  [[nodiscard]] std::vector<double> numbers(std::int64_t most) const;

  /// The lengths of its chunks, or of handy blocks if it has none.
  [[nodiscard]] const Index& block() const { return block_; }
  [[nodiscard]] std::int64_t block_bytes() const;
  /// The block at that place in their grid, in the machine's byte order. It may reach past the dataset's end.
  ConstView read_block(const Index& place, Buffers& buffers) const;

 private:
  void read_storage(const Session& h5, hid_t dataset);
  /// Null for a chunk that has not been written.
  std::byte* read_chunk(const Index& place, Buffers& buffers) const;
  void read_through_library(const Index& place, std::byte* into) const;

  const File& file_;
  std::string path_;
  Description description_;
  std::endian byte_order_ = std::endian::little;
  Index block_{1, 1, 1, 1, 1};
  std::vector<Filter> filters_;
  bool decodes_itself_ = false;
  Handle dataset_;
};

}  // namespace tamis::io::hdf5

#include "io/hdf5/dataset.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>
#include <utility>

#include "io/metadata/words.hpp"
#include "io/samples/blocks.hpp"
#include "io/volume/decoder.hpp"

namespace tamis::io::hdf5 {

namespace {

using Sizes = std::array<hsize_t, H5S_MAX_RANK>;

struct SampleType {
  DType dtype;
  std::endian byte_order;
  Content content = Content::unstated;
};

std::string member_name(const Session& h5, hid_t type, unsigned number) {
  const std::unique_ptr<char, herr_t (*)(void*)> name(h5->H5Tget_member_name(type, number), h5->H5free_memory);
  return name ? name.get() : "";
}

std::optional<SampleType> real_type(const Session& h5, hid_t type) {
  const H5T_class_t kind = h5->H5Tget_class(type);
  if (kind != H5T_INTEGER && kind != H5T_FLOAT) return {};
  const std::size_t size = h5->H5Tget_size(type);
  const H5T_order_t order = h5->H5Tget_order(type);
  if (!std::has_single_bit(size) || size > 8 || h5->H5Tget_precision(type) != 8 * size || order > H5T_ORDER_BE)
    return {};
  const std::endian byte_order = order == H5T_ORDER_BE ? std::endian::big : std::endian::little;
  // DType lists the integers by size, the unsigned one first.
  if (kind == H5T_INTEGER)
    return {
        {static_cast<DType>(2 * std::countr_zero(size) + (h5->H5Tget_sign(type) == H5T_SGN_2 ? 1 : 0)), byte_order}};
  const std::size_t bias = h5->H5Tget_ebias(type);
  if (size == 2 && (bias == 15 || bias == 127)) return {{bias == 15 ? DType::float16 : DType::bfloat16, byte_order}};
  if (size == 4 && bias == 127) return {{DType::float32, byte_order}};
  if (size == 8 && bias == 1023) return {{DType::float64, byte_order}};
  return {};
}

/// Enumerations are labels, and booleans are one of them. Complex numbers are a pair whose names begin with r and i.
std::optional<SampleType> sample_type(const Session& h5, hid_t type) {
  const H5T_class_t kind = h5->H5Tget_class(type);
  const std::size_t size = h5->H5Tget_size(type);
  if (kind == H5T_ENUM) {
    const auto base = real_type(h5, Handle(h5, h5->H5Tget_super(type)));
    if (!base || std::cmp_not_equal(size_of(base->dtype), size)) return {};
    const bool is_boolean = size == 1 && member_name(h5, type, 0) == "FALSE";
    return {{is_boolean ? DType::uint8 : base->dtype, base->byte_order, Content::labels}};
  }
  if (kind != H5T_COMPOUND) return real_type(h5, type);
  if (h5->H5Tget_nmembers(type) != 2 || (size != 8 && size != 16)) return {};
  std::optional<SampleType> part;
  for (const unsigned i : {0U, 1U}) {
    part = real_type(h5, Handle(h5, h5->H5Tget_member_type(type, i)));
    if (!member_name(h5, type, i).starts_with("ri"[i]) || h5->H5Tget_member_offset(type, i) != i * size / 2 || !part ||
        part->dtype != (size == 8 ? DType::float32 : DType::float64)) {
      return {};
    }
  }
  return {{size == 8 ? DType::complex64 : DType::complex128, part->byte_order}};
}

std::vector<std::int64_t> lengths_of_dataset(const Session& h5, hid_t dataset) {
  Sizes sizes{};
  Sizes most{};
  const int rank =
      h5.check(h5->H5Sget_simple_extent_dims(Handle(h5, h5->H5Dget_space(dataset)), sizes.data(), most.data()));
  if (!std::ranges::equal(sizes, most, std::less_equal{}))
    fail_file(h5.location(), "the HDF5 file is damaged: a dataset is longer than it says it may grow");
  return {sizes.begin(), sizes.begin() + rank};
}

std::string filter_name(int id) {
  switch (id) {
    case 307: return "bzip2";
    case 32008: return "bitshuffle";
    case 32013: return "ZFP";
    case 32026: return "Blosc 2";
    default: return text("number ", id);
  }
}

}  // namespace

int rank_of_numbers(const File& file, const std::string& path) {
  const Session h5(file.location());
  const Handle object(h5, h5->H5Oopen(file.id(), path.c_str(), H5P_DEFAULT));
  if (h5->H5Iget_type(object) != H5I_DATASET) return 0;
  const Handle type(h5, h5->H5Dget_type(object));
  const H5T_class_t kind = h5->H5Tget_class(type);
  const std::vector<std::int64_t> lengths = lengths_of_dataset(h5, object);
  const bool has_numbers = kind == H5T_INTEGER || kind == H5T_FLOAT || sample_type(h5, type);
  return has_numbers && std::ranges::count(lengths, 0) == 0 ? static_cast<int>(lengths.size()) : 0;
}

Dataset::Dataset(const File& file, std::string path) : file_(file), path_(std::move(path)) {
  const Session h5(file.location());
  Handle dataset(h5, h5->H5Oopen(file.id(), path_.c_str(), H5P_DEFAULT));
  const auto type = sample_type(h5, Handle(h5, h5->H5Dget_type(dataset)));
  if (!type)
    fail_file(file.location(), "Tamis cannot read the type of the dataset ", quoted_excerpt(path_), " in HDF5");
  description_ = {Shape::bare(lengths_of_dataset(h5, dataset)), type->dtype};
  description_.content = type->content;
  byte_order_ = type->byte_order;
  read_storage(h5, dataset);
  dataset_ = std::move(dataset);
}

Dataset::~Dataset() {
  const Session h5(file_.location());
  dataset_ = {};
}

void Dataset::read_storage(const Session& h5, hid_t dataset) {
  const auto refuse = [&](const std::string& what) {
    fail_file(file_.location(), "Tamis cannot read ", what, " in HDF5, as ", quoted_excerpt(path_), " has");
  };
  const Handle settings(h5, h5->H5Dget_create_plist(dataset));
  const H5D_layout_t layout = h5.check(h5->H5Pget_layout(settings));
  // The library would open their files itself, and give zeros for those that it does not find.
  if (layout == H5D_VIRTUAL) refuse("a virtual layout");
  if (h5.check(h5->H5Pget_external_count(settings)) > 0) refuse("samples in external raw files");
  if (layout != H5D_CHUNKED) {
    const hsize_t stored = h5->H5Dget_storage_size(dataset);
    if ((stored != 0 || layout == H5D_COMPACT) && std::cmp_less(stored, description_.bytes()))
      fail_file(file_.location(), "the HDF5 file is damaged: ", quoted_excerpt(path_),
                " has too few bytes for its samples");
    block_ = contiguous_block(description_, mib);
    return;
  }
  Sizes chunk{};
  if (std::cmp_not_equal(h5->H5Pget_chunk(settings, H5S_MAX_RANK, chunk.data()), description_.shape.rank()))
    fail_file(file_.location(), "the HDF5 file is damaged: the chunks of ", quoted_excerpt(path_),
              " have other axes than it has");
  std::copy_n(chunk.begin(), description_.shape.rank(), block_.begin());
  if (block_bytes() > max_chunk_bytes) {
    fail_file(file_.location(), "a chunk would take ", readable_bytes(block_bytes()), ", and the limit is ",
              readable_bytes(max_chunk_bytes));
  }
  for (int i = 0; i < h5.check(h5->H5Pget_nfilters(settings)); ++i) {
    unsigned parameter = 0;
    std::size_t count = 1;
    const int id = h5.check(h5->H5Pget_filter2(settings, i, nullptr, &count, &parameter, 0, nullptr, nullptr));
    filters_.push_back({id, parameter});
  }
  unsigned options = 0;
  h5.check(h5->H5Pget_chunk_opts(settings, &options));
  decodes_itself_ = can_undo(filters_) && options == 0;
  for (const Filter& filter : filters_) {
    // For any filter that is not its own, the library would go looking for a plug-in.
    if (!decodes_itself_ && filter.id > H5Z_FILTER_SCALEOFFSET)
      refuse(text("the filter ", filter_name(filter.id), can_undo({&filter, 1}) ? " together with others" : ""));
  }
}

std::int64_t Dataset::block_bytes() const {
  return description_.shape.with_lengths(block_).count() * size_of(description_.dtype);
}

std::optional<std::pair<Location, std::int64_t>> Dataset::find_run() const {
  const Session h5(file_.location());
  if (h5->H5Dget_storage_size(dataset_) == 0) return {};
  const haddr_t offset = h5->H5Dget_offset(dataset_);
  if (offset == HADDR_UNDEF) return {};
  return {{h5.file_of(dataset_), offset}};
}

std::vector<double> Dataset::numbers(std::int64_t most) const {
  if (description_.shape.count() > most) return {};
  std::vector<double> all(description_.shape.count());
  const Session h5(file_.location());
  h5.check(h5->H5Dread(dataset_, h5->native_double, H5S_ALL, H5S_ALL, H5P_DEFAULT, all.data()));
  return all;
}

ConstView Dataset::read_block(const Index& place, Buffers& buffers) const {
  const std::int64_t bytes = block_bytes();
  if (buffers.bytes < bytes) buffers = {{make_buffer(stored_bound(bytes)), make_buffer(stored_bound(bytes))}, bytes};
  std::byte* samples = decodes_itself_ ? read_chunk(place, buffers) : nullptr;
  if (samples == nullptr) read_through_library(place, samples = buffers.both[0].get());
  if (byte_order_ != std::endian::native) swap_bytes(samples, bytes, description_.dtype);
  return {samples, {description_.shape.with_lengths(block_), description_.dtype}};
}

std::byte* Dataset::read_chunk(const Index& place, Buffers& buffers) const {
  const auto refuse = [&] {
    fail_file(file_.location(), "the HDF5 file is damaged: a chunk of ", quoted_excerpt(path_), " cannot be decoded");
  };
  Sizes start{};
  std::ranges::transform(place, block_, start.begin(), std::multiplies{});
  std::byte* const stored = buffers.both[0].get();
  hsize_t stored_bytes = 0;
  std::uint32_t skipped = 0;
  Session::DeferredRead deferred;
  {
    Session h5(file_.location());
    if (h5->H5Dget_chunk_storage_size(dataset_, start.data(), &stored_bytes) < 0 || stored_bytes == 0) return nullptr;
    if (std::cmp_greater(stored_bytes, stored_bound(block_bytes()))) refuse();
    h5.deferred.buffer = stored;
    h5.check(h5->H5Dread_chunk(dataset_, H5P_DEFAULT, start.data(), &skipped, stored));
    deferred = std::move(h5.deferred);
  }
  const auto size = static_cast<std::int64_t>(stored_bytes);
  if (deferred.file) deferred.file->read(deferred.offset, stored, size);
  std::byte* const samples = undo_filters(filters_, skipped, size, block_bytes(), stored, buffers.both[1].get());
  if (samples == nullptr) refuse();
  return samples;
}

void Dataset::read_through_library(const Index& place, std::byte* into) const {
  const auto lengths = description_.shape.lengths();
  Sizes start{};
  Sizes whole{};
  Sizes count{};
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    start[i] = place[i] * block_[i];
    whole[i] = block_[i];
    count[i] = std::min(block_[i], lengths[i] - place[i] * block_[i]);
  }
  // A dataset may say that what has not been written is not to be filled.
  std::memset(into, 0, block_bytes());
  const Session h5(file_.location());
  const Handle in_file(h5, h5->H5Dget_space(dataset_));
  const Handle in_memory(h5, h5->H5Screate_simple(static_cast<int>(lengths.size()), whole.data(), nullptr));
  h5.check(h5->H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  h5.check(h5->H5Sselect_hyperslab(in_memory, H5S_SELECT_SET, Sizes{}.data(), nullptr, count.data(), nullptr));
  const Handle type(h5, h5->H5Dget_type(dataset_));
  h5.check(h5->H5Dread(dataset_, type, in_memory, in_file, H5P_DEFAULT, into));
}

}  // namespace tamis::io::hdf5

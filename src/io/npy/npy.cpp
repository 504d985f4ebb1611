// NumPy's format: a Python dictionary literal, and then raw samples.
#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "core/arithmetic.hpp"
#include "io/format.hpp"
#include "io/samples/bytes.hpp"
#include "io/samples/raw.hpp"
#include "io/samples/sample_codes.hpp"

namespace tamis::io {

namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr std::int64_t max_header_bytes = mib;
constexpr std::size_t max_arrays = 100'000;

std::string_view after(std::string_view header, std::string_view skipped) {
  return header.substr(std::min(header.find_first_not_of(skipped), header.size()));
}

/// The header from the value of `key` on.
std::string_view value_of(std::string_view header, std::string_view key, const Location& location) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) fail_file(location, "the NPY header is damaged: it has no '", key, "'");
  return after(header.substr(colon + 1), " \t\r\n");
}

std::vector<std::int64_t> parse_lengths(std::string_view tuple, const Location& location) {
  std::vector<std::int64_t> lengths;
  if (!tuple.starts_with('(')) fail_file(location, "the NPY header is damaged: its shape is not a tuple");
  // Python 2 wrote long integers with an L.
  for (tuple = after(tuple.substr(1), " "); !tuple.starts_with(')'); tuple = after(tuple, "L, ")) {
    const auto [end, error] = std::from_chars(tuple.data(), tuple.data() + tuple.size(), lengths.emplace_back());
    if (error != std::errc{}) fail_file(location, "the NPY header is damaged: its shape is not a list of lengths");
    tuple.remove_prefix(end - tuple.data());
  }
  if (lengths.empty()) lengths.push_back(1);
  return lengths;
}

struct StoredArray {
  Description description;
  RawLayout layout;
};

StoredArray read_array_header(const InputFile& file, std::int64_t start) {
  const Location& location = file.location();
  std::array<char, 12> lead{};
  file.read(start, lead.data(), lead.size());
  const int version = static_cast<unsigned char>(lead[6]);
  if (version < 1 || version > 3) fail_file(location, "this is NPY version ", version, "; Tamis reads 1 to 3");
  const std::int64_t header_start = start + (version == 1 ? 10 : 12);
  const std::int64_t header_bytes = version == 1 ? load<std::uint16_t>(&lead[8], std::endian::little)
                                                 : load<std::uint32_t>(&lead[8], std::endian::little);
  file.require(header_start, header_bytes);
  if (header_bytes > max_header_bytes) fail_file(location, "the NPY header is longer than the limit of 1 MiB");
  const std::string header = file.read_text(header_start, header_bytes);

  std::string_view type = value_of(header, "descr", location);
  if (type.starts_with('[')) fail_file(location, "it holds records with named fields; save one field as a plain array");
  type = after(type, "'\"");
  type = type.substr(0, std::min<std::size_t>(type.find_first_of("'\""), 20));
  const DType* const dtype = dtype_of(numpy_codes, after(type, "<>|="));
  if (dtype == nullptr) {
    fail_file(location, "it holds the NumPy type '", type, "'; Tamis reads bool, and numbers of up to 64 bits");
  }

  Description description{Shape::bare(parse_lengths(value_of(header, "shape", location), location)), *dtype};
  if (type.ends_with("b1")) description.content = Content::labels;
  RawLayout layout{header_start + header_bytes, type.starts_with('>') ? std::endian::big : std::endian::little};
  const std::string_view fortran_order = value_of(header, "fortran_order", location);
  if (fortran_order.starts_with("True")) {
    layout.axes = "xyzct";
  } else if (!fortran_order.starts_with("False")) {
    fail_file(location, "the NPY header is damaged: its fortran_order is neither True nor False");
  }
  return {description, layout};
}

/// Saving to an open file again and again puts one array after another.
FoundImages list_npy(const Location& location, const ReadOptions& /*options*/, const Context& context) {
  const InputFile file(location);
  FoundImages images;
  std::int64_t start = 0;
  do {
    if (images.size() == max_arrays) fail_file(location, "it has more arrays than the limit of ", max_arrays);
    images.push_back({"", [=] {
                        InputFile own(location);
                        const StoredArray array = read_array_header(own, start);
                        return raw_source(std::move(own), array.description, array.layout, context);
                      }});
    try {
      const StoredArray array = blaming(location, [&] { return read_array_header(file, start); });
      file.require(array.layout.offset, array.description.bytes());
      start = array.layout.offset + array.description.bytes();
    } catch (const FileError&) {
      // Opening that array says the same, and those before it are whole.
      break;
    }
  } while (file.read_text(start, std::ssize(npy_magic)) == npy_magic);
  return images;
}

std::unique_ptr<Sink> create_npy(const Path& path, const Description& description, const WriteOptions& options,
                                 const Context& context) {
  const std::string_view code = code_of(numpy_codes, description.dtype, "NPY", path);
  std::string lengths;
  for (const std::int64_t length : description.shape.lengths()) lengths += text(lengths.empty() ? "" : ", ", length);
  std::string header =
      text(npy_magic, '\1', '\0', "..{'descr': '", size_of(description.dtype) == 1 ? '|' : '<', code,
           "', 'fortran_order': False, 'shape': (", lengths, description.shape.rank() == 1 ? "," : "", "), }");
  header.resize(round_up(header.size() + 1, 64U), ' ');
  header.back() = '\n';
  store(&header[8], static_cast<std::uint16_t>(header.size() - 10), std::endian::little);

  OutputFile output(path, options.overwrite);
  output.file().write(0, header);
  return raw_sink(std::move(output), description, {.offset = std::ssize(header)}, context);
}

}  // namespace

Format npy_format() {
  return {.name = "NPY",
          .extensions = {".npy"},
          .recognises = [](const Probe& probe) { return probe.head.starts_with(npy_magic); },
          .list = list_npy,
          .create = create_npy};
}

}  // namespace tamis::io

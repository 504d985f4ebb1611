// MRC2014 and its forerunners, CCP4 maps among them: a header of 1024 bytes, an extended header, and raw samples.
#include <algorithm>
#include <array>

#include "core/arithmetic.hpp"
#include "io/format.hpp"
#include "io/mrc/description.hpp"
#include "io/mrc/half_bytes.hpp"
#include "io/mrc/sink.hpp"
#include "io/volume/inflate.hpp"

namespace tamis::io {

namespace {

constexpr std::int64_t max_extended_bytes = 64 * mib;

bool is_mrc(const Probe& probe) {
  const bool gzipped = is_gzip(probe.head);
  const std::string head = gzipped ? leading_bytes(probe.location, MrcHeader::size) : probe.head;
  if (std::ssize(head) < MrcHeader::size) return false;
  const MrcHeader header(head);
  if (header.integer(MrcHeader::mode) < 0 || header.integer(MrcHeader::mode) > 255) return false;
  // Files from before 2000 have no signature.
  constexpr std::array extensions{".mrc", ".map", ".mrcs", ".rec", ".st", ".ali", ".preali", ".ccp4"};
  const std::string name = gzipped ? without_extension(probe.location.key()) : probe.location.key();
  return header.bytes(MrcHeader::signature, 3) == "MAP" ||
         std::ranges::any_of(extensions, [&](const char* extension) { return has_extension(name, extension); });
}

std::unique_ptr<Source> open_mrc(const Location& location, const ReadOptions& options, const Context& context) {
  std::string bytes = leading_bytes(location, MrcHeader::size);
  if (std::ssize(bytes) < MrcHeader::size) fail_file(location, "the MRC header is truncated");
  const MrcHeader header(bytes);
  const std::int64_t extended_bytes = header.integer(MrcHeader::extended_bytes);
  if (extended_bytes < 0) fail_file(location, "the MRC header is damaged: it has a negative size");
  if (extended_bytes > max_extended_bytes) {
    fail_file(location, "its extended MRC header is longer than the limit of ", readable_bytes(max_extended_bytes));
  }
  const RawLayout layout{MrcHeader::size + extended_bytes, header.order()};
  if (extended_bytes > 0) bytes = leading_bytes(location, layout.offset);
  if (std::ssize(bytes) < layout.offset) fail_file(location, "the extended MRC header is truncated");
  const Description description =
      describe_mrc(header, std::string_view(bytes).substr(MrcHeader::size), options, location);
  if (header.integer(MrcHeader::mode) == MrcHeader::half_byte_mode)
    return half_byte_source(InputFile(location), description, layout, context);
  return raw_or_gzipped_source(InputFile(location), description, layout, context);
}

std::unique_ptr<Sink> create_mrc(const Path& path, const Description& description, const WriteOptions& options,
                                 const Context& context) {
  const std::string header = mrc_header_for(description, path);
  return mrc_sink({path, options.overwrite}, header, description, context);
}

}  // namespace

Format mrc_format() {
  return {.name = "MRC",
          .extensions = {".mrc", ".map", ".mrcs", ".rec"},
          .recognises = is_mrc,
          .list = only_image<open_mrc>,
          .create = create_mrc};
}

}  // namespace tamis::io

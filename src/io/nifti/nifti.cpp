// NIfTI and Analyze: x, y, z, time and channels, the first fastest, in a frame that is RAS.
#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/names.hpp"
#include "io/folder/slices.hpp"
#include "io/format.hpp"
#include "io/nifti/codes.hpp"
#include "io/nifti/description.hpp"
#include "io/nifti/extensions.hpp"
#include "io/samples/rescale.hpp"
#include "io/store/companion.hpp"
#include "io/volume/deflate.hpp"
#include "io/volume/inflate.hpp"
#include "io/volume/vectors.hpp"

namespace tamis::io {

namespace {

bool has_plain_extension(const std::string& name, std::string_view extension) {
  return has_extension(without_gz(name), extension);
}

/// The name of the other file of a pair, gzipped if this one is.
std::string partner_name(const std::string& name, std::string_view extension) {
  return text(without_extension(without_gz(name)), extension, has_extension(name, ".gz") ? ".gz" : "");
}

/// One file of a pair may be gzipped without the other.
Location find_partner(const Location& location, std::string_view extension) {
  const std::string name = partner_name(location.filename(), extension);
  Location found = find_companion(location, name);
  if (found.is_file()) return found;
  const Location other = find_companion(location, has_extension(name, ".gz") ? without_gz(name) : name + ".gz");
  return other.is_file() ? other : found;
}

Location header_of(const Location& location) {
  return has_plain_extension(location.key(), ".img") ? find_partner(location, ".hdr") : location;
}

std::optional<NiftiHeader> read_header(const Location& location) {
  const Location header_file = header_of(location);
  if (!header_file.is_file()) return std::nullopt;
  auto header = parse_nifti_header(leading_bytes(header_file, NiftiHeader::max_bytes));
  // Analyze has no signature but its size.
  if (header && header->version == 0 && !has_plain_extension(header_file.key(), ".hdr")) return std::nullopt;
  return header;
}

bool is_nifti(const Probe& probe) {
  if (probe.is_folder) return false;
  const bool may_be =
      is_gzip(probe.head) || has_extension(probe.location.key(), ".img") || parse_nifti_header(probe.head);
  return may_be && read_header(probe.location);
}

std::unique_ptr<Source> open_nifti(const Location& location, const ReadOptions& /*options*/, const Context& context) {
  const auto header = read_header(location);
  if (!header) fail_file(location, "the NIfTI header is truncated or damaged");
  if (!(header->vox_offset >= 0 && header->vox_offset < 0x1p53)) {
    fail_file(location, "the NIfTI header is damaged: the samples cannot begin at byte ", header->vox_offset);
  }
  const Description description =
      describe_nifti(*header, read_nifti_extensions(*header, header_of(location)), location);
  const RawLayout layout{std::max(static_cast<std::int64_t>(header->vox_offset), header->is_pair ? 0 : header->bytes()),
                         header->byte_order};
  Rescale rescale;
  if (std::isfinite(header->scl_slope) && header->scl_slope != 0 && !is_packed_color(header->datatype)) {
    rescale = {header->scl_slope, std::isfinite(header->scl_inter) ? header->scl_inter : 0};
  }
  if (is_complex(description.dtype) && rescale != Rescale{}) {
    fail_file(location, "it holds complex samples with a slope or an intercept, which Tamis cannot read");
  }
  InputFile file(header->is_pair && !has_plain_extension(location.key(), ".img") ? find_partner(location, ".img")
                                                                                 : location);
  return rescaled_source(raw_or_gzipped_source(std::move(file), description, layout, context), rescale, context);
}

/// Either file of a pair opens it, but among slices it must count once.
FoundImages list_slices(const Location& name, const std::vector<Location>& files, const ReadOptions& options,
                        const Context& context) {
  std::vector<Location> headers;
  std::set<Location> seen;
  for (const Location& file : files) {
    if (Location header = header_of(file); seen.insert(header.normal()).second) headers.push_back(std::move(header));
  }
  if (headers.size() == files.size()) return {};
  const auto open_slice = [options](const Location& file, const Context& in) { return open_nifti(file, options, in); };
  return {{"", [=] { return stack_slices(name, headers, open_slice, options, context); }}};
}

std::unique_ptr<Sink> create_nifti(const Path& path, const Description& description, const WriteOptions& options,
                                   const Context& context) {
  const bool gzipped = has_extension(path, ".gz");
  if (options.compression && gzipped != (options.compression == Compression::deflate)) {
    fail<ArgumentError>(path.native(), ": the name decides whether NIfTI is compressed; write ",
                        gzipped ? ".nii" : ".nii.gz", " for ",
                        "compression"_option(text(name_of(*options.compression))));
  }
  if (!has_lps_vectors(description) && !has_ras_vectors(description)) {
    return lps_vector_sink(path, description, "NIfTI",
                           [&](const Description& in_lps) { return create_nifti(path, in_lps, options, context); });
  }
  NiftiHeader header = nifti_header_for(description, path);
  const std::string extensions = nifti_extension_bytes(description);
  const std::int64_t offset = header.bytes() + std::ssize(extensions);
  header.has_extensions = !extensions.empty();
  header.is_pair = !has_plain_extension(path, ".nii");
  header.vox_offset = header.is_pair ? 0 : static_cast<double>(offset);
  const std::string prefix = to_bytes(header) + extensions;
  const std::string axes = is_packed_color(header.datatype) ? "tzyxc" : "ctzyx";
  if (gzipped) {
    return deflated_sink({path, options.overwrite}, description, {.prefix = prefix, .axes = axes}, context);
  }
  const auto named = [&](std::string_view extension) {
    return has_extension(path, extension) ? path : beside(path, partner_name(path.filename(), extension));
  };
  OutputFile first(header.is_pair ? named(".hdr") : path, options.overwrite);
  first.file().write(0, prefix);
  if (!header.is_pair) return raw_sink(std::move(first), description, {.offset = offset, .axes = axes}, context);
  return raw_sink({named(".img"), options.overwrite}, description, {.axes = axes}, context, std::move(first));
}

}  // namespace

Format nifti_format() {
  return {.name = "NIfTI",
          .extensions = {".nii", ".nii.gz", ".hdr", ".img"},
          .recognises = is_nifti,
          .list = only_image<open_nifti>,
          .list_files = list_slices,
          .create = create_nifti,
          .compressions = {Compression::none, Compression::deflate}};
}

}  // namespace tamis::io

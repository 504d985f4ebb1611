#include "io/picture/png_chunks.hpp"

#include <isa-l/crc.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/made_by.hpp"
#include "io/metadata/words.hpp"
#include "io/picture/exif.hpp"
#include "io/samples/bytes.hpp"

namespace tamis::io {

namespace {

using namespace std::string_view_literals;

constexpr std::string_view labels_text = "Tamis content\0labels"sv;
constexpr std::string_view intensities_text = "Tamis content\0intensities"sv;
constexpr std::string_view made_by_keyword = "Tamis made by\0"sv;
constexpr std::int64_t max_png_frames = 100'000;

std::uint32_t crc_of(std::string_view bytes, std::uint32_t so_far = 0) {
  return crc32_gzip_refl(so_far, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::int64_t number_in(std::string_view bytes, std::size_t at) {
  return load<std::uint32_t>(&bytes[at], std::endian::big);
}

/// Nothing for a chunk that is not kept.
std::optional<Aspects> aspects_of_chunk(std::string_view type) {
  if (type == "tEXt" || type == "zTXt" || type == "iTXt") return Aspects{};
  if (type == "gAMA" || type == "cHRM" || type == "sRGB" || type == "iCCP" || type == "cICP") return color_aspects;
  if (type == "pHYs" || type == "oFFs") return Aspects{.grid = true};
  // Lower case marks a chunk as optional in its first letter, and as independent of the encoding in its last.
  const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  if (type.size() == 4 && is_lower(type[0]) && is_lower(type[3])) return every_aspect;
  return {};
}

[[noreturn]] void fail_checksum(const InputFile& file, const PngChunk& chunk) {
  fail_file(file.location(), "the PNG file is damaged: CRC error in the chunk ", quoted_excerpt(chunk.type),
            " at byte ", chunk.offset - 8);
}

}  // namespace

std::string png_number(std::uint64_t number) {
  std::string bytes(4, '\0');
  store(bytes.data(), static_cast<std::uint32_t>(number), std::endian::big);
  return bytes;
}

std::string png_chunk(std::string_view type, std::string_view content) {
  std::string bytes = png_number(content.size()).append(type).append(content);
  return bytes.append(png_number(crc_of(std::string_view(bytes).substr(4))));
}

std::string png_metadata(const Description& picture) {
  std::string chunks;
  for (const Record& record : picture.records.all()) {
    if (record.format == "PNG" && aspects_of_chunk(record.key)) chunks += png_chunk(record.key, record.value);
  }
  if (picture.content == Content::labels) chunks += png_chunk("tEXt", labels_text);
  if (picture.content == Content::intensities) chunks += png_chunk("tEXt", intensities_text);
  if (const std::string words = made_by(picture); !words.empty())
    chunks += png_chunk("tEXt", text(made_by_keyword, words));
  return chunks;
}

PngFile::PngFile(const Location& location) : file(location) {
  PngChunk chunk = chunk_at(std::ssize(png_signature));
  if (chunk.type != "IHDR" || chunk.bytes != 13) fail_file(location, "the PNG file is damaged: it has no header");
  for (; chunk.type != "IEND"; chunk = chunk_at(chunk.offset + chunk.bytes + 4)) take(chunk);
  for (Record& record : records) {
    // These have a number for x and then one for y.
    const bool is_pair = (record.key == "pHYs" || record.key == "oFFs") && record.value.size() >= 8;
    if (is_pair && turn.transposes) std::swap_ranges(&record.value[0], &record.value[4], &record.value[4]);
  }
  if (stated_frames_ == 0 || std::ssize(frames) == stated_frames_) return;
  fail_file(location, "the PNG file is damaged: it has ", frames.size(), " of its ", stated_frames_, " frames");
}

PngChunk PngFile::chunk_at(std::int64_t position) const {
  std::string lead(8, '\0');
  file.read(position, lead.data(), std::ssize(lead));
  return {lead.substr(4), position + 8, number_in(lead, 0)};
}

std::string PngFile::content_of(const PngChunk& chunk) const {
  file.require(chunk.offset, chunk.bytes + 4);
  std::string bytes(chunk.bytes + 4, '\0');
  file.read(chunk.offset, bytes.data(), std::ssize(bytes));
  const std::int64_t stated = number_in(bytes, chunk.bytes);
  bytes.resize(chunk.bytes);
  if (crc_of(bytes, crc_of(chunk.type)) != stated) fail_checksum(file, chunk);
  return bytes;
}

void PngFile::take(const PngChunk& chunk) {
  const std::string& type = chunk.type;
  if (type == "IDAT" || type == "fdAT") {
    if (!frames.empty()) frames.back().data.push_back(chunk);
  } else if (aspects_of_chunk(type)) {
    take_record(chunk);
  } else if (type == "IHDR" || type == "PLTE" || type == "tRNS" || type == "acTL" || type == "fcTL") {
    if (chunk.bytes > kib) fail_file(file.location(), "the PNG file is damaged: its ", type, " chunk is too long");
    if (type == "IHDR" && header.empty()) header = content_of(chunk);
    if (type == "PLTE") palette = content_of(chunk);
    if (type == "tRNS") transparency = content_of(chunk);
    if (type == "acTL" && chunk.bytes == 8) stated_frames_ = number_in(content_of(chunk), 0);
    if (type == "fcTL" && stated_frames_ > 0) take_frame(chunk);
  } else if (!std::ranges::all_of(type, [](char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; })) {
    fail_file(file.location(), "the PNG file is damaged: no chunk begins at byte ", chunk.offset - 8);
  }
}

void PngFile::take_record(const PngChunk& chunk) {
  const std::int64_t cost = chunk.bytes + static_cast<std::int64_t>(sizeof(Record));
  if (record_bytes_ + cost > max_record_bytes) {
    notes = {records_left_out};
    return;
  }
  record_bytes_ += cost;
  std::string value = content_of(chunk);
  if (chunk.type == "tEXt" && (value == labels_text || value == intensities_text)) {
    content = value == labels_text ? Content::labels : Content::intensities;
    return;
  }
  if (chunk.type == "tEXt" && value.starts_with(made_by_keyword)) {
    return records.push_back(made_by_record(value.substr(made_by_keyword.size())));
  }
  if (chunk.type == "eXIf") turn = take_exif_turn(value);
  // ImageMagick wraps EXIF and other profiles in text, and XMP may hold a thumbnail.
  const bool is_wrapper = value.starts_with("Raw profile type") || value.starts_with("XML:com.adobe.xmp");
  records.push_back({"PNG", chunk.type, std::move(value),
                     is_wrapper ? every_aspect : aspects_of_chunk(chunk.type).value_or(every_aspect)});
}

void PngFile::take_frame(const PngChunk& chunk) {
  if (std::ssize(frames) == max_png_frames)
    fail_file(file.location(), "it has more frames than the limit of ", max_png_frames);
  const std::string control = content_of(chunk);
  if (control.size() == 26 && control[24] >= 0 && control[24] <= 2) {
    const PngFrame& frame = frames.emplace_back(
        PngFrame{number_in(control, 4), number_in(control, 8), number_in(control, 12), number_in(control, 16),
                 static_cast<PngFrame::Disposal>(control[24]), control[25] != 0});
    if (frame.x + frame.width <= number_in(header, 0) && frame.y + frame.height <= number_in(header, 4)) return;
  }
  fail_file(file.location(), "the PNG file is damaged: the frame at byte ", chunk.offset - 8,
            " is no part of the picture");
}

void PngFile::check() const {
  std::string piece;
  PngChunk chunk{"", std::ssize(png_signature) - 4, 0};
  while (chunk.type != "IEND") {
    chunk = chunk_at(chunk.offset + chunk.bytes + 4);
    std::uint32_t crc = crc_of(chunk.type);
    for (std::int64_t done = 0; done < chunk.bytes; done += std::ssize(piece)) {
      piece.resize(std::min(chunk.bytes - done, 64 * kib));
      file.read(chunk.offset + done, piece.data(), std::ssize(piece));
      crc = crc_of(piece, crc);
    }
    if (file.read_text(chunk.offset + chunk.bytes, 4) != png_number(crc)) fail_checksum(file, chunk);
  }
}

std::string PngFile::frame_as_file(const PngFrame& frame) const {
  std::string bytes(png_signature);
  bytes += png_chunk("IHDR", png_number(frame.width) + png_number(frame.height) + header.substr(8));
  if (!palette.empty()) bytes += png_chunk("PLTE", palette);
  for (const PngChunk& chunk : frame.data) {
    // The chunks of later frames begin with a serial number.
    bytes += png_chunk("IDAT", content_of(chunk).erase(0, chunk.type == "fdAT" ? 4 : 0));
  }
  return bytes + png_chunk("IEND", "");
}

}  // namespace tamis::io

#include "io/dicom/dataset.hpp"

#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmdata/dcdicent.h>
#include <dcmtk/dcmdata/dcdict.h>
#include <dcmtk/dcmdata/dcfcache.h>
#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcmetinf.h>
#include <dcmtk/dcmdata/dcpixel.h>
#include <dcmtk/dcmdata/dcpixseq.h>
#include <dcmtk/dcmdata/dcpxitem.h>
#include <dcmtk/dcmdata/dcrledrg.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <dcmtk/dcmjpeg/djdecode.h>
#include <dcmtk/dcmjpls/djdecode.h>
#include <dcmtk/oflog/appender.h>
#include <dcmtk/oflog/oflog.h>
#include <dcmtk/oflog/spi/logevent.h>

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"
#include "io/codecs/jpeg_2000.hpp"
#include "io/dicom/stream.hpp"
#include "io/metadata/words.hpp"
#include "io/samples/bytes.hpp"
#include "io/samples/codec.hpp"

namespace tamis::io::dicom {

namespace {

/// What the JPEG decoder has said on this thread about samples that it made up. It tells only its log.
thread_local std::string jpeg_damage;

class JpegListener final : public dcmtk::log4cplus::Appender {
 public:
  ~JpegListener() override { destructorImpl(); }
  void close() override {}

 private:
  void append(const dcmtk::log4cplus::spi::InternalLoggingEvent& event) override {
    const std::string_view words = event.getMessage().c_str();
    const bool is_damage = words.starts_with("Corrupt JPEG") || words.starts_with("Premature end");
    if (is_damage && !is_harmless_jpeg_warning(words)) jpeg_damage = words;
  }
};

void start_dcmtk() {
  static std::once_flag started;
  std::call_once(started, [] {
    OFLog::getLogger("dcmtk").setLogLevel(OFLogger::OFF_LOG_LEVEL);
    auto jpeg_log = dcmtk::log4cplus::Logger::getInstance("dcmtk.dcmjpeg");
    jpeg_log.setLogLevel(OFLogger::WARN_LOG_LEVEL);
    jpeg_log.setAdditivity(false);
    jpeg_log.addAppender(dcmtk::log4cplus::SharedAppenderPtr(new JpegListener));
    DcmDataDictionary& dictionary = dcmDataDict.wrlock();
    for (const Tag& tag : tag::all) {
      if (dictionary.findEntry(key_of(tag), nullptr) != nullptr) continue;
      dictionary.addEntry(new DcmDictEntry(tag.group, tag.element, DcmVR(tag.representation), tag.name, 1,
                                           DcmVariableVM, "DICOM", OFFalse, nullptr));
    }
    dcmDataDict.wrunlock();
    // Anonymisers and archives leave known attributes marked as unknown.
    dcmEnableUnknownVRConversion.set(OFTrue);
    DcmRLEDecoderRegistration::registerCodecs();
    DJDecoderRegistration::registerCodecs(EDC_photometricInterpretation, EUC_never, EPC_colorByPixel);
    DJLSDecoderRegistration::registerCodecs(EJLSUC_never, EJLSPC_colorByPixel);
  });
}

/// DCMTK recurses for every level of sequences, and keeps every attribute. This stream fails before either is too much.
class LimitedStream final : public Stream {
 public:
  static constexpr std::intptr_t max_stack_bytes = 128 * kib;
  static constexpr std::int64_t max_reads = 10'000'000;

  explicit LimitedStream(StreamedFile& file) : Stream(file, 0) {}

  [[nodiscard]] bool is_past_limit() const { return is_past_limit_; }

  [[nodiscard]] OFCondition status() const override { return is_past_limit_ ? EC_InvalidStream : Stream::status(); }

  offile_off_t read(void* into, offile_off_t bytes) override {
    is_past_limit_ = is_past_limit_ || stack_start_ - stack_position() > max_stack_bytes || ++reads_ > max_reads;
    return Stream::read(into, bytes);
  }

 private:
  static std::intptr_t stack_position() { return reinterpret_cast<std::intptr_t>(__builtin_frame_address(0)); }

  std::intptr_t stack_start_ = stack_position();
  std::int64_t reads_ = 0;
  bool is_past_limit_ = false;
};

enum class Storage { plain, run_lengths, jpeg, jpeg_2000 };

std::string compression_name(const std::string& uid) {
  constexpr std::string_view family = "1.2.840.10008.1.2.4.";
  const auto number = uid.starts_with(family) ? parse_number<double>(uid.substr(family.size())).value_or(0) : 0;
  if (number == 92 || number == 93) return "part 2 of JPEG 2000";
  if (number >= 201 && number <= 203) return "high-throughput JPEG 2000";
  if (number >= 100 && number < 109) return "MPEG video";
  if (number >= 110 && number <= 112) return "JPEG XL";
  return dcmFindNameOfUID(uid.c_str(), "a private compression");
}

std::string first_bytes(DcmElement& element, std::int64_t most, DcmFileCache& cache) {
  std::string bytes(std::min<std::int64_t>(most, element.getLength()), '\0');
  return element.getPartialValue(bytes.data(), 0, bytes.size(), &cache).good() ? bytes : "";
}

}  // namespace

class Dataset::State {
 public:
  explicit State(Location file_location) : location(std::move(file_location)), streamed{InputFile(location)} {
    start_dcmtk();
    LimitedStream stream(streamed);
    file.transferInit();
    const OFCondition status = file.read(stream);
    file.transferEnd();
    streamed.rethrow_failure();
    OFString uid;
    file.getMetaInfo()->findAndGetOFString(key_of(tag::transfer_syntax_uid), uid);
    syntax_uid = uid.c_str();
    if (stream.is_past_limit()) fail_file(location, "its DICOM attributes are too many, or nested too deeply");
    if (!syntax_uid.empty() && DcmXfer(uid.c_str()).getXfer() == EXS_Unknown) fail_undecodable();
    if (status.bad()) fail_file(location, "the DICOM file is truncated or damaged: ", status.text());
    for (const Tag& tag : {tag::pixel_data, tag::float_pixel_data, tag::double_float_pixel_data}) {
      if (pixels == nullptr) file.getDataset()->findAndGetElement(key_of(tag), pixels);
    }
    make_index();
  }

  void make_index() {
    index.clear();
    for (DcmObject* element = nullptr; (element = file.getDataset()->nextInContainer(element)) != nullptr;) {
      index.push_back(static_cast<DcmElement*>(element));
    }
  }

  [[noreturn]] void fail_undecodable() const {
    fail_file(location, "Tamis cannot decode ", compression_name(syntax_uid), " in DICOM (transfer syntax ",
              quoted_excerpt(syntax_uid), "); decompress the file first, for example with `gdcmconv --raw`");
  }

  [[noreturn]] void fail_pixels(std::string_view cause) const {
    streamed.rethrow_failure();
    fail_file(location, "its DICOM pixel data is truncated or damaged: ", cause);
  }

  Storage storage() {
    switch (const E_TransferSyntax syntax = file.getDataset()->getOriginalXfer()) {
      case EXS_RLELossless: return Storage::run_lengths;
      case EXS_JPEGProcess1:
      case EXS_JPEGProcess2_4:
      case EXS_JPEGProcess6_8:
      case EXS_JPEGProcess10_12:
      case EXS_JPEGProcess14:
      case EXS_JPEGProcess14SV1:
      case EXS_JPEGLSLossless:
      case EXS_JPEGLSLossy: return Storage::jpeg;
      case EXS_JPEG2000LosslessOnly:
      case EXS_JPEG2000: return Storage::jpeg_2000;
      default:
        if (DcmXfer(syntax).isEncapsulated()) fail_undecodable();
        return Storage::plain;
    }
  }

  /// The table of offsets may be empty, but a JPEG frame shows where it begins, and run lengths take one fragment.
  void find_frames(std::int64_t count) {
    DcmPixelSequence* sequence = nullptr;
    auto* const data = dynamic_cast<DcmPixelData*>(pixels);
    if (data == nullptr ||
        data->getEncapsulatedRepresentation(file.getDataset()->getOriginalXfer(), nullptr, sequence).bad()) {
      fail_pixels("it is not compressed as its transfer syntax says");
    }
    for (DcmObject* item = nullptr; (item = sequence->nextInContainer(item)) != nullptr;) {
      fragments.push_back(static_cast<DcmPixelItem*>(item));
    }
    const bool one_each = storage() == Storage::run_lengths || std::ssize(fragments) == count + 1;
    const auto begins_frame = [&](const std::string& head) {
      return storage() == Storage::jpeg ? head.starts_with("\xff\xd8") : begins_jpeg_2000(head);
    };
    for (std::size_t i = 1; i < fragments.size(); ++i) {
      if (one_each || ((i == 1 || count > 1) && begins_frame(first_bytes(*fragments[i], 8, cache))))
        first_fragments.push_back(i);
    }
    if (std::ssize(first_fragments) < count) fail_pixels(text("it has fewer than ", count, " frames"));
    first_fragments.push_back(fragments.size());
  }

  void check_jpeg(std::int64_t number, const FrameFormat& found) const {
    // Samples of up to 8 bits may be given 16.
    const FrameFormat narrow{format.rows, format.columns, format.channels, 1};
    if (found == format || (found == narrow && format.sample_bytes == 2)) return;
    if (found.rows == 0) fail_pixels(text("frame ", number + 1, " has no JPEG header"));
    fail_pixels(text("frame ", number + 1, " is a JPEG picture of ", found.columns, " x ", found.rows, " x ",
                     found.channels * found.sample_bytes, " bytes, which its attributes do not describe"));
  }

  /// What can be told without reading the frame.
  void check_first_frame() {
    DcmPixelItem& fragment = *fragments[first_fragments[0]];
    if (storage() == Storage::run_lengths) {
      if (fragment.getLength() * best_run_length_ratio < format.bytes()) fail_pixels("its run lengths are too short");
    } else if (storage() == Storage::jpeg_2000) {
      if (format.sample_bytes > 4) fail_pixels("JPEG 2000 has no samples of 64 bits");
    } else if (const FrameFormat found = jpeg_format(first_bytes(fragment, kib, cache)); found.rows != 0) {
      check_jpeg(0, found);
    }
  }

  /// Returns the bytes of a sample as it will be decoded.
  std::int64_t check_frame(std::int64_t number) {
    DcmPixelItem& fragment = *fragments[first_fragments[number]];
    Uint8* data = nullptr;
    if (fragment.getUint8Array(data).bad() || data == nullptr) fail_pixels(text("frame ", number + 1, " is missing"));
    const std::string_view bytes(reinterpret_cast<const char*>(data), fragment.getLength());
    if (storage() == Storage::jpeg) {
      const FrameFormat found = jpeg_format(bytes);
      check_jpeg(number, found);
      return found.sample_bytes;
    }
    if (!run_lengths_fill(bytes, format)) fail_pixels(text("the run lengths of frame ", number + 1, " do not fill it"));
    return format.sample_bytes;
  }

  /// DCMTK has no codec for it.
  DecodedFrame decode_jpeg_2000_frame(std::int64_t number, void* into, int threads) {
    std::string stream;
    for (Uint32 i = first_fragments[number]; i < first_fragments[number + 1]; ++i)
      stream += first_bytes(*fragments[i], streamed.size, cache);
    const DType dtype = format.sample_bytes == 1   ? DType::uint8
                        : format.sample_bytes == 2 ? DType::uint16
                                                   : DType::uint32;
    std::string problem;
    const auto picture = decode_jpeg_2000(
        stream, {into, {Shape("yxc", {format.rows, format.columns, format.channels}), dtype}}, threads, problem);
    if (picture && (picture->height != format.rows || picture->width != format.columns))
      problem =
          text("it is a picture of ", picture->width, " x ", picture->height, ", which the file does not describe");
    if (!picture || !problem.empty()) fail_pixels(text("frame ", number + 1, " is JPEG 2000, but ", problem));
    return {.is_luma = picture->is_luma && dtype == DType::uint8,
            .bits = picture->bits,
            .is_signed = picture->is_signed,
            .is_lossy = file.getDataset()->getOriginalXfer() == EXS_JPEG2000};
  }

  /// Frames follow each other without a gap, and the first sample of a byte is its lowest bit.
  void unpack(std::int64_t number, std::uint8_t* into) {
    const std::int64_t first = number * format.bytes();
    std::vector<std::uint8_t> bits(ceil_div(first % 8 + format.bytes(), 8));
    const OFCondition status = pixels->getPartialValue(bits.data(), first / 8, bits.size(), &cache, EBO_LittleEndian);
    if (status.bad()) fail_pixels(status.text());
    for (std::int64_t i = 0, bit = first % 8; i < format.bytes(); ++i, ++bit) into[i] = (bits[bit / 8] >> bit % 8) & 1;
  }

  Location location;
  StreamedFile streamed;
  DcmFileFormat file;
  std::vector<DcmElement*> index;
  DcmFileCache cache;
  std::string syntax_uid;
  DcmElement* pixels = nullptr;
  FrameFormat format;
  /// The first is the table of offsets.
  std::vector<DcmPixelItem*> fragments;
  /// For each frame, and then the end. Empty if the frames are not compressed.
  std::vector<Uint32> first_fragments;
};

Dataset::Dataset(Location location) : state_(std::make_unique<State>(std::move(location))) {}

Dataset::~Dataset() = default;

const Location& Dataset::location() const { return state_->location; }

Item Dataset::root() const { return {state_->file.getDataset(), &state_->location, state_->index}; }

bool Dataset::is_image() const {
  OFString kind;
  state_->file.getMetaInfo()->findAndGetOFString(key_of(tag::media_storage_sop_class_uid), kind);
  return state_->pixels != nullptr || dcmIsImageStorageSOPClassUID(kind.c_str()) ||
         dcmIsImageStorageSOPClassUID(root().string(tag::sop_class_uid).c_str());
}

bool Dataset::is_compressed() const { return state_->storage() != Storage::plain; }

bool Dataset::is_jpeg_2000() const { return state_->storage() == Storage::jpeg_2000; }

std::int64_t Dataset::check_frames(std::int64_t count, const FrameFormat& format) {
  State& state = *state_;
  state.format = format;
  if (state.pixels == nullptr) state.fail_pixels("there is none");
  if (state.storage() == Storage::plain) {
    if (state.pixels->getLengthField() == DCM_UndefinedLength) state.fail_pixels("it is compressed without saying how");
    if (std::int64_t{state.pixels->getLength()} * (format.is_packed ? 8 : 1) / format.bytes() < count) {
      state.fail_pixels(text("it has ", state.pixels->getLength(), " bytes for ", count, " x ", format.bytes()));
    }
    // A file that is deflated as a whole is in memory as a whole.
    return state.pixels->valueLoaded() ? state.pixels->getLength() : 0;
  }
  // Compressed data has its own arrangement, and the decoders go by this attribute for that of their result.
  state.file.getDataset()->putAndInsertUint16(key_of(tag::planar_configuration), 0);
  state.make_index();
  state.find_frames(count);
  state.check_first_frame();
  // The compressed frame, and a decoder's own copy of the result.
  return std::min(state.streamed.size, format.bytes()) +
         (is_jpeg_2000() ? format.bytes() / format.sample_bytes * jpeg_2000_bytes_per_sample : format.bytes());
}

DecodedFrame Dataset::decode(std::int64_t number, void* into, int threads) {
  State& state = *state_;
  if (is_jpeg_2000()) {
    DecodedFrame frame = state.decode_jpeg_2000_frame(number, into, threads);
    frame.is_luma = frame.is_luma || root().string(tag::photometric_interpretation).starts_with("YBR_FULL");
    return frame;
  }
  if (state.format.is_packed) {
    state.unpack(number, static_cast<std::uint8_t*>(into));
    return {};
  }
  const auto bytes = static_cast<Uint32>(state.format.bytes());
  if (state.first_fragments.empty()) {
    // DCMTK would swap pairs of bytes in the words of a big-endian file, whatever the size of a sample.
    const bool swaps_wide = state.format.sample_bytes > 2 && state.pixels->getTag() == key_of(tag::pixel_data) &&
                            DcmXfer(state.file.getDataset()->getOriginalXfer()).getByteOrder() == EBO_BigEndian;
    const OFCondition status = state.pixels->getPartialValue(into, number * bytes, bytes, &state.cache,
                                                             swaps_wide ? EBO_BigEndian : gLocalByteOrder);
    if (status.bad()) state.fail_pixels(status.text());
    if (swaps_wide) swap_bytes(into, bytes, state.format.sample_bytes == 4 ? DType::uint32 : DType::uint64);
    return {root().string(tag::photometric_interpretation).starts_with("YBR"),
            root().number(tag::planar_configuration) == 1};
  }
  const std::int64_t sample_bytes = state.check_frame(number);
  Uint32 fragment = state.first_fragments[number];
  OFString interpretation;
  jpeg_damage.clear();
  const OFCondition status = state.pixels->getUncompressedFrame(state.file.getDataset(), number, fragment, into,
                                                                bytes + bytes % 2, interpretation, &state.cache);
  for (Uint32 i = state.first_fragments[number]; i < state.first_fragments[number + 1]; ++i)
    state.fragments[i]->compact();
  if (status.bad()) state.fail_pixels(status.text());
  if (!jpeg_damage.empty()) state.fail_pixels(jpeg_damage);
  if (sample_bytes < state.format.sample_bytes) {
    auto* const samples = static_cast<std::uint8_t*>(into);
    for (std::int64_t i = bytes / 2; i-- > 0;) store(samples + 2 * i, std::uint16_t{samples[i]}, std::endian::native);
  }
  return {interpretation.find("YBR") == 0};
}

}  // namespace tamis::io::dicom

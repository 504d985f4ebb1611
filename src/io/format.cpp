#include "io/format.hpp"

#include <utility>

#include "core/arithmetic.hpp"

namespace tamis::io {

Format big_data_viewer_format();
Format czi_format();
Format dicom_format();
Format hdf5_format();
Format jpeg_format();
Format lif_format();
Format metaimage_format();
Format mrc_format();
Format n5_format();
Format nd2_format();
Format nifti_format();
Format npy_format();
Format nrrd_format();
Format png_format();
Format pnm_format();
Format tiff_format();
Format zarr_format();

std::span<const Format> formats() {
  // The preamble of a DICOM file may be a TIFF header.
  static const std::vector<Format> table{
      dicom_format(),
      tiff_format(),
      czi_format(),
      nd2_format(),
      lif_format(),
      hdf5_format(),
      big_data_viewer_format(),
      png_format(),
      jpeg_format(),
      npy_format(),
      nifti_format(),
      nrrd_format(),
      mrc_format(),
      metaimage_format(),
      zarr_format(),
      n5_format(),
      pnm_format(),
  };
  return table;
}

Probe::Probe(Location file_or_folder) : location(std::move(file_or_folder)), is_folder(location.is_folder()) {
  if (!is_folder) head = InputFile(location).read_text(0, 4 * kib);
}

const Format* format_of_content(const Probe& probe) {
  for (const Format& format : formats()) {
    if (format.recognises(probe)) return &format;
  }
  return nullptr;
}

const Format* format_of_name(const std::string& name) {
  for (const Format& format : formats()) {
    for (const std::string_view extension : format.extensions) {
      if (has_extension(name, extension)) return &format;
    }
  }
  return nullptr;
}

}  // namespace tamis::io

// Images that are made of datasets.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/format.hpp"
#include "io/hdf5/file.hpp"

namespace tamis::io::hdf5 {

/// A dataset with the axes zyx for each time point and channel.
struct Volumes {
  /// Its axes are among tczyx, in that order. The datasets may be larger.
  Description description;
  /// With the channels fastest.
  std::vector<std::string> paths;
  std::vector<std::string> notes{};
};

/// The samples have the size of the description's, and are taken for its type.
std::unique_ptr<Source> volumes_source(std::shared_ptr<const File> file, Volumes volumes, const Context& context);

/// The same for a description that has the lengths of one dataset.
std::unique_ptr<Source> dataset_source(const std::shared_ptr<const File>& file, const std::string& path,
                                       Description description, const Context& context);

/// These give nothing for a file that is not theirs.
FoundImages list_imaris(const std::shared_ptr<const File>& file, const Context& context);
FoundImages list_big_data_viewer(const std::shared_ptr<const File>& file, const Context& context);

/// From the XML, which names the HDF5 file.
FoundImages list_big_data_viewer(const Location& xml, const Context& context);

}  // namespace tamis::io::hdf5

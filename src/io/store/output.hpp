// Outputs that appear under their name only when whole, and otherwise leave the old one as it was.
// The old one is never written to, so an output may name the input. It is replaced only by one that is on the disk.
#pragma once

#include <optional>
#include <vector>

#include "io/store/file.hpp"

namespace tamis::io {

/// Refuses a URL.
void check_local_output(const Path& path);

/// For a file whose name follows from an output's, such as a header's data file. The user has not chosen it, so a
/// symbolic link there, which would lead the writing elsewhere, is refused.
Path beside(const Path& output, const Path& name);

/// A file without a name, or with a hidden one where the file system needs that, until `commit`.
class OutputFile {
 public:
  /// Refuses an existing `path` without `overwrite`; `commit` does so again.
  OutputFile(const Path& path, bool overwrite);
  OutputFile(OutputFile&& other) noexcept;
  ~OutputFile();

  /// Open for reading and writing.
  [[nodiscard]] const File& file() const { return file_; }
  /// A name by which it can be opened again until `commit`.
  [[nodiscard]] Path staging() const;
  void commit();
  /// Commits a data file and then the header that names it. If either fails, both old files stay.
  void commit_with_header(OutputFile& header);

 private:
  void take_hidden_name();

  Path target_;
  bool overwrite_;
  bool is_committed_ = false;
  Path hidden_;
  File file_;
};

/// A folder with a hidden name until `commit`. One that a killed process left is removed by the next of its name.
class OutputFolder {
 public:
  /// Even with `overwrite`, it replaces only a folder that is empty or that `is_replaceable` accepts.
  OutputFolder(const Path& path, bool overwrite, bool (*is_replaceable)(const Path&));
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  /// A new file inside, with the folders above it, open for reading and writing. Threads may call it at once.
  [[nodiscard]] File create(const Path& relative) const;
  /// One that `create` has made, open for writing again.
  [[nodiscard]] File reopen(const Path& relative) const;
  /// Takes over a file or folder of the old output, as hard links where there are such. None of that name may be here.
  void keep(const Path& name) const;
  /// Throws unless the disk has room for that much.
  void check_room(std::int64_t bytes) const;
  /// Where the files are until `commit`.
  [[nodiscard]] const Path& staging() const { return hidden_; }
  void commit();

  /// In place of `commit`, for files that belong together: they take their names in the folder that this one lies in.
  /// If one fails, the old ones stay.
  void commit_members(const std::vector<Path>& names, bool overwrite);
  /// Refuses what is in the way of one. Only a regular file is replaced, since the user has not chosen the name.
  void check_member(const Path& name, bool overwrite) const;

 private:
  void check_target() const;

  Path path_;
  Path target_;
  bool overwrite_;
  bool (*is_replaceable_)(const Path&);
  Path hidden_;
  std::optional<File> lock_;
};

}  // namespace tamis::io

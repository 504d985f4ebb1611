#include "io/store/output.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>
#include <utility>

#include "io/store/url.hpp"

namespace tamis::io {

namespace {

namespace fs = std::filesystem;

constexpr int new_file_flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;

[[noreturn]] void fail_exists(const Path& path) {
  fail_file(path, "it exists already; ", "overwrite"_option, " replaces it");
}

/// Absolute, so that the working folder may change, and past symbolic links, so that they keep pointing at the output.
Path target_of(const Path& path) {
  check_local_output(path);
  std::error_code error;
  Path target = fs::absolute(path, error);
  if (!error) target = fs::weakly_canonical(target, error);
  if (error) fail_system(path, "create it", error.value());
  if (!target.has_filename()) target = target.parent_path();
  if (!fs::is_directory(target.parent_path(), error)) fail_file(path, "cannot create it: its folder does not exist");
  return target;
}

std::optional<struct stat> status_of(const Path& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

/// Cut short, so that the hidden name fits wherever the target's does.
std::string hidden_prefix(const Path& target) { return "." + target.filename().native().substr(0, 200) + ".partial-"; }

Path hidden_name(const Path& target) {
  std::random_device random;
  return target.parent_path() / text(hidden_prefix(target), std::hex, random(), random());
}

void remove_quietly(const Path& path) {
  std::error_code ignored;
  if (!path.empty()) fs::remove_all(path, ignored);
}

/// Whoever writes a hidden file or folder holds a lock on it, and the system drops the locks of a killed process.
bool try_lock(const File& file) { return flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0; }

File open_to_lock(const Path& path) {
  return {::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), path};
}

void remove_abandoned(const Path& target) {
  const std::string prefix = hidden_prefix(target);
  std::error_code error;
  for (fs::directory_iterator entry(target.parent_path(), error), end; entry != end; entry.increment(error)) {
    const Path& path = entry->path();
    if (path.filename().native().starts_with(prefix) && try_lock(open_to_lock(path))) remove_quietly(path);
  }
}

int rename_with(const Path& from, const Path& to, unsigned flags) {
  return renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags) == 0 ? 0 : errno;
}

bool is_unsupported(int error) { return error == EINVAL || error == ENOSYS || error == EOPNOTSUPP; }

/// Renames unless `to` exists, and returns the `errno`.
int rename_to_new(const Path& from, const Path& to) {
  const int error = rename_with(from, to, RENAME_NOREPLACE);
  if (!is_unsupported(error)) return error;
  // Network file systems lack that flag, but a hard link is as safe.
  if (link(from.c_str(), to.c_str()) == 0) {
    unlink(from.c_str());
    return 0;
  }
  return status_of(to) ? EEXIST : rename_with(from, to, 0);
}

int exchange(const Path& hidden, const Path& target) {
  int error = rename_with(hidden, target, RENAME_EXCHANGE);
  if (!is_unsupported(error)) return error;
  // Under a name that remove_abandoned spares, since for a moment it is the only whole copy.
  const Path aside = target.parent_path() / ("old" + hidden.filename().native());
  if (error = rename_with(target, aside, 0); error != 0) return error;
  error = rename_with(hidden, target, 0);
  rename_with(aside, error == 0 ? hidden : target, 0);
  return error;
}

void check_published(int error, const Path& path) {
  if (error == EEXIST) fail_exists(path);
  if (error != 0) fail_system(path, "create it", error);
}

/// Gives `hidden` the name `target`. Returns true if that replaced something, which is then at `hidden`.
bool publish(const Path& hidden, const Path& target, bool overwrite, const Path& path) {
  const bool replaces = overwrite && status_of(target);
  check_published(replaces ? exchange(hidden, target) : rename_to_new(hidden, target), path);
  return replaces;
}

/// A folder that may be written but not read cannot be opened, and is left to the system.
void sync_names_beside(const Path& target) {
  const File folder(::open(target.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), target.parent_path());
  if (folder.descriptor() >= 0) folder.sync();
}

/// All the files are sent on their way before any is waited for, so that the disk takes them together.
void sync_tree(const Path& folder, const Path& shown) {
  for (const bool waits : {false, true}) {
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
      const File file(::open(entry->path().c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), shown);
      // What cannot be opened for these reasons is a link, or was kept from the old folder.
      if (file.descriptor() < 0 && (errno == ELOOP || errno == EACCES)) continue;
      if (waits) file.sync();
      if (!waits) sync_file_range(file.descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
    }
    if (error) fail_system(shown, "write it", error.value());
  }
  open_to_lock(folder).sync();
}

/// The name through which a file that has none can be linked.
std::string proc_name(const File& file) { return text("/proc/self/fd/", file.descriptor()); }

int link_nameless(const File& file, const Path& to) {
  return linkat(AT_FDCWD, proc_name(file).c_str(), AT_FDCWD, to.c_str(), AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
}

}  // namespace

void check_local_output(const Path& path) {
  if (!is_url(path.native())) return;
  fail<ArgumentError>(without_credentials(path.native()),
                      ": Tamis writes to no URL; give a path, and upload the result");
}

Path beside(const Path& output, const Path& name) {
  Path path = output.parent_path() / name;
  if (const auto old = status_of(path); old && S_ISLNK(old->st_mode)) {
    fail_file(output, "its other file, ", name.native(), ", is a symbolic link; remove that, or choose another name");
  }
  return path;
}

OutputFile::OutputFile(const Path& path, bool overwrite)
    : target_(target_of(path)), overwrite_(overwrite), file_(-1, path) {
  const auto old = status_of(target_);
  if (old && !S_ISREG(old->st_mode)) fail_file(path, "it exists and is not a regular file; choose another name");
  if (old && !overwrite) fail_exists(path);

  file_ = File(::open(target_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666), path);
  if (file_.descriptor() < 0 || !status_of(proc_name(file_))) {
    remove_abandoned(target_);
    hidden_ = hidden_name(target_);
    const int descriptor = ::open(hidden_.c_str(), new_file_flags, 0666);
    if (descriptor < 0) fail_system(path, "create it", errno);
    file_ = File(descriptor, path);
    try_lock(file_);
  }
  if (old) fchmod(file_.descriptor(), old->st_mode & 0777);
}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : target_(std::move(other.target_)),
      overwrite_(other.overwrite_),
      hidden_(std::exchange(other.hidden_, {})),
      file_(std::move(other.file_)) {}

OutputFile::~OutputFile() {
  if (!hidden_.empty()) unlink(hidden_.c_str());
}

Path OutputFile::staging() const { return hidden_.empty() ? Path(proc_name(file_)) : hidden_; }

void OutputFile::take_hidden_name() {
  if (!hidden_.empty()) return;
  Path name = hidden_name(target_);
  check_published(link_nameless(file_, name), file_.path());
  hidden_ = std::move(name);
}

void OutputFile::commit() {
  file_.flush();
  int error = hidden_.empty() ? link_nameless(file_, target_) : rename_to_new(hidden_, target_);
  if (error == EEXIST && overwrite_) {
    take_hidden_name();
    file_.sync();
    sync_names_beside(target_);
    check_published(rename_with(hidden_, target_, 0), file_.path());
    hidden_.clear();
    is_committed_ = true;
    return sync_names_beside(target_);
  }
  check_published(error, file_.path());
  hidden_.clear();
}

void OutputFile::commit_with_header(OutputFile& header) {
  file_.flush();
  header.file_.flush();
  take_hidden_name();
  // Both reach the disk before either replaces anything, so that the two renamings follow each other at once.
  if (status_of(target_) || status_of(header.target_)) {
    file_.sync();
    header.file_.sync();
    sync_names_beside(target_);
  }
  const bool replaced = publish(hidden_, target_, overwrite_, file_.path());
  try {
    header.commit();
  } catch (...) {
    // A header that has its name, and failed only in the wait for the disk, needs the new data.
    if (!header.is_committed_) replaced ? rename_with(hidden_, target_, 0) : unlink(target_.c_str());
    throw;
  }
  unlink(std::exchange(hidden_, {}).c_str());
}

OutputFolder::OutputFolder(const Path& path, bool overwrite, bool (*is_replaceable)(const Path&))
    : path_(path),
      target_(target_of(path)),
      overwrite_(overwrite),
      is_replaceable_(is_replaceable),
      hidden_(hidden_name(target_)) {
  check_target();
  remove_abandoned(target_);
  if (mkdir(hidden_.c_str(), 0777) != 0) fail_system(path, "create it", errno);
  try_lock(lock_.emplace(open_to_lock(hidden_)));
}

OutputFolder::~OutputFolder() { remove_quietly(hidden_); }

void OutputFolder::check_target() const {
  const auto old = status_of(target_);
  if (!old) return;
  if (!overwrite_) fail_exists(path_);
  std::error_code error;
  if (!S_ISDIR(old->st_mode) || !(fs::is_empty(target_, error) || is_replaceable_(target_))) {
    fail_file(path_, "it exists and is not a folder of this format, so it is not replaced; choose another name");
  }
}

File OutputFolder::create(const Path& relative) const {
  const Path inside = relative.lexically_normal();
  if (inside.empty() || inside.is_absolute() || *inside.begin() == "..") {
    fail_file(path_, "'", relative.native(), "' would lie outside it");
  }
  const Path location = hidden_ / inside;
  int descriptor = ::open(location.c_str(), new_file_flags, 0666);
  if (descriptor < 0 && errno == ENOENT) {
    std::error_code error;
    fs::create_directories(location.parent_path(), error);
    if (error) fail_system(path_ / inside, "create it", error.value());
    descriptor = ::open(location.c_str(), new_file_flags, 0666);
  }
  if (descriptor < 0) {
    const int error = errno;
    fail_system(path_ / inside, "create it", error);
  }
  return {descriptor, path_ / inside};
}

File OutputFolder::reopen(const Path& relative) const {
  const Path shown = path_ / relative;
  const int descriptor = ::open((hidden_ / relative).c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) fail_system(shown, "write it", errno);
  return {descriptor, shown};
}

void OutputFolder::check_room(std::int64_t bytes) const {
  File(::open(hidden_.c_str(), O_RDONLY | O_CLOEXEC), path_).check_room(bytes);
}

void OutputFolder::keep(const Path& name) const {
  constexpr auto whole = fs::copy_options::recursive | fs::copy_options::copy_symlinks;
  std::error_code error;
  fs::copy(target_ / name, hidden_ / name, whole | fs::copy_options::create_hard_links, error);
  if (!error) return;
  // Not every file system has hard links.
  remove_quietly(hidden_ / name);
  fs::copy(target_ / name, hidden_ / name, whole, error);
  if (error) fail_system(path_ / name, "keep it", error.value());
}

void OutputFolder::commit() {
  check_target();
  if (status_of(target_)) {
    sync_tree(hidden_, path_);
    sync_names_beside(target_);
  }
  // The old files go only when the new name is on the disk.
  if (publish(hidden_, target_, overwrite_, path_)) sync_names_beside(target_);
  remove_quietly(std::exchange(hidden_, {}));
}

void OutputFolder::check_member(const Path& name, bool overwrite) const {
  const auto old = status_of(target_.parent_path() / name);
  const Path shown = (path_.parent_path() / name).lexically_normal();
  if (old && !S_ISREG(old->st_mode)) fail_file(shown, "it exists and is not a regular file; choose another name");
  if (old && !overwrite) fail_exists(shown);
}

void OutputFolder::commit_members(const std::vector<Path>& names, bool overwrite) {
  const Path folder = target_.parent_path();
  for (const Path& name : names) check_member(name, overwrite);
  const bool replaces =
      std::ranges::any_of(names, [&](const Path& name) { return status_of(folder / name).has_value(); });
  if (replaces) sync_tree(hidden_, path_);
  std::vector<bool> replaced;
  try {
    for (const Path& name : names) {
      std::error_code ignored;
      fs::create_directories((folder / name).parent_path(), ignored);
      replaced.push_back(publish(hidden_ / name, folder / name, overwrite, path_.parent_path() / name));
    }
  } catch (...) {
    for (std::size_t i = 0; i < replaced.size(); ++i) {
      replaced[i] ? rename_with(hidden_ / names[i], folder / names[i], 0)
                  : rename_with(folder / names[i], hidden_ / names[i], 0);
    }
    throw;
  }
  // The old files go only when the new names are on the disk.
  for (std::size_t i = 0; i < names.size() && replaces; ++i) {
    if (i == 0 || names[i].parent_path() != names[i - 1].parent_path()) sync_names_beside(folder / names[i]);
  }
  remove_quietly(std::exchange(hidden_, {}));
}

}  // namespace tamis::io

#include "io/store/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

namespace tamis::io {

void fail_system(const Path& path, std::string_view action, int error_number) {
  fail_file(path, "cannot ", action, ": ",
            error_number == ENOSPC ? "the disk is full" : std::generic_category().message(error_number));
}

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void File::write(std::int64_t offset, const void* from, std::int64_t bytes) const {
  for (std::int64_t done = 0; done < bytes;) {
    const ssize_t count = pwrite(descriptor_, static_cast<const char*>(from) + done, bytes - done, offset + done);
    if (count < 0 && errno != EINTR) fail_system(path_, "write it", errno);
    done += std::max<ssize_t>(count, 0);
  }
}

void File::check_room(std::int64_t bytes) const {
  // Some file systems report no size at all.
  struct statvfs disk {};
  if (fstatvfs(descriptor_, &disk) != 0 || disk.f_blocks == 0) return;
  const auto free_bytes = static_cast<std::int64_t>(disk.f_bfree * disk.f_frsize);
  struct stat status {};
  if (fstat(descriptor_, &status) != 0 || bytes - status.st_size <= free_bytes) return;
  fail_file(path_, "cannot write it: the disk is full (it needs at least ", readable_bytes(bytes), ", and ",
            readable_bytes(free_bytes), " are free)");
}

void File::reserve(std::int64_t bytes) const {
  // Asking first spares other programs a disk that is full for a moment.
  check_room(bytes);
  if (fallocate(descriptor_, 0, 0, bytes) != 0 && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) {
    fail_system(path_, "write it", errno);
  }
}

void File::flush() const {
  const int copy = fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
  if (copy < 0 || (::close(copy) != 0 && errno != EINTR)) fail_system(path_, "write it", errno);
}

void File::sync() const {
  // Some file systems have nothing to wait for, and say so.
  if (fsync(descriptor_) != 0 && errno != EINVAL && errno != ENOSYS && errno != EOPNOTSUPP) {
    fail_system(path_, "write it", errno);
  }
}

}  // namespace tamis::io

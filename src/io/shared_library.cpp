#include "io/shared_library.hpp"

#include <dlfcn.h>

#include <utility>

#include "core/fail.hpp"

namespace tamis::io {

SharedLibrary::SharedLibrary(const char* file, std::string need)
    : file_(file), need_(std::move(need)), handle_(dlopen(file, RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr) fail_loading();
}

SharedLibrary::Symbol SharedLibrary::operator[](const char* name) const {
  void* const address = dlsym(handle_, name);
  if (address == nullptr) fail_loading();
  return {address};
}

void SharedLibrary::fail_loading() const {
  const char* const cause = dlerror();
  fail<FileError>(need_, ", which cannot be loaded: ", cause != nullptr ? cause : "", "; install ", file_);
}

}  // namespace tamis::io

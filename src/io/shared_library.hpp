// Libraries that are opened when a file first needs them, so that they cost the other files no time at start-up.
#pragma once

#include <string>

namespace tamis::io {

/// It stays open until the process ends.
class SharedLibrary {
 public:
  /// Becomes a pointer to whatever function or variable is asked for.
  struct Symbol {
    template <class Target>
    operator Target*() const {
      return reinterpret_cast<Target*>(address);
    }

    void* address;
  };

  /// `need` begins the FileError that is thrown if the library, or later a symbol, is missing.
  SharedLibrary(const char* file, std::string need);

  [[nodiscard]] Symbol operator[](const char* name) const;

 private:
  [[noreturn]] void fail_loading() const;

  const char* file_;
  std::string need_;
  void* handle_;
};

}  // namespace tamis::io

#include "io/store/location.hpp"

#include <filesystem>

#include "core/ascii.hpp"

namespace tamis::io {

// Keys are spelled as paths are. None of these looks at the file system.

std::string normal_key(const std::string& key) {
  const auto normal = std::filesystem::path(key).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

std::string Store::resolved(const std::string& key) const { return normal_key(key); }

std::unique_ptr<const Bytes> Store::find(const std::string& key, const Portion& /*portion*/) const {
  return kind(key) == Kind::missing ? nullptr : open(key);
}

Location Location::parent() const {
  const std::string folder = std::filesystem::path(key_).parent_path();
  return {store_, folder.empty() ? "." : folder};
}

Location Location::operator/(std::string_view relative) const {
  if (key_ == "." || relative.starts_with('/')) return {store_, std::string(relative)};
  return {store_, std::string(key_).append(key_.ends_with('/') ? "" : "/").append(relative)};
}

std::vector<std::string> Location::names() const {
  std::vector<std::string> found;
  store_->list(key_, [&](std::string_view each) {
    found.emplace_back(each);
    return true;
  });
  return found;
}

bool has_extension(const std::string& name, std::string_view extension) {
  const std::size_t end = name.find_last_not_of('/') + 1;
  return end >= extension.size() && lower_case(name.substr(end - extension.size(), extension.size())) == extension;
}

std::string without_extension(const std::string& name) { return std::filesystem::path(name).replace_extension(); }

}  // namespace tamis::io

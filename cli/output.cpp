#include "output.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <new>

#include "core/fail.hpp"
#include "io/store/url.hpp"

namespace tamis::cli {

namespace {

/// Any word of the command line may end up in a message. A URL there ends at a blank, but for the signs before that.
std::string without_secrets(std::string_view message) {
  std::string result;
  for (std::size_t i = 0; i < message.size();) {
    const std::string_view rest = message.substr(i);
    if (!io::is_url(rest)) {
      result += message[i++];
      continue;
    }
    const std::string_view word = rest.substr(0, rest.find_first_of(" \n"));
    const std::string_view url = word.substr(0, word.find_last_not_of(":;,')") + 1);
    result += io::without_credentials(url);
    i += url.size();
  }
  return result;
}

}  // namespace

int print(std::string_view result) {
  if (std::fwrite(result.data(), 1, result.size(), stdout) != result.size() || std::fflush(stdout) != 0) {
    fail<FileError>("cannot write to standard output: ", std::strerror(errno));
  }
  return 0;
}

void say(std::string_view message) { std::fputs(printable(message).c_str(), stderr); }

int complain(const std::exception& error, std::string_view subject) {
  const std::string_view message = dynamic_cast<const std::bad_alloc*>(&error) != nullptr
                                       ? "out of memory; --memory sets a smaller budget"
                                       : error.what();
  const bool names_subject = message.find(subject) != std::string_view::npos;
  say(text("tamis: ", names_subject ? "" : text(subject, ": "), message, '\n'));
  return dynamic_cast<const ArgumentError*>(&error) != nullptr ? mistake_status : failure_status;
}

std::string printable(std::string_view message) {
  std::string safe = without_secrets(message);
  std::ranges::replace_if(
      safe, [](unsigned char c) { return (c < ' ' && c != '\n') || c == 0x7f; }, '?');
  return safe;
}

std::string readable_shape(const Shape& shape) {
  std::string list;
  for (const Axis axis : shape.axes()) list += text(list.empty() ? "" : ",", letter(axis), '=', shape.length(axis));
  return list;
}

std::string device_name(Device device) { return device.is_cuda() ? text("cuda:", device.ordinal()) : "cpu"; }

std::string readable_time(double seconds) {
  if (seconds < 1) return text(std::round(seconds * 1e4) / 10, " ms");
  if (seconds < 60) return text(std::round(seconds * 10) / 10, " s");
  const long long whole = std::llround(seconds);
  return whole < 3600 ? text(whole / 60, " min ", whole % 60, " s")
                      : text(whole / 3600, " h ", whole / 60 % 60, " min");
}

}  // namespace tamis::cli

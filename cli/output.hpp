// Results go to standard output; messages and progress go to standard error.
#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "tamis/view.hpp"

namespace tamis::cli {

inline constexpr int failure_status = 1;
inline constexpr int mistake_status = 2;

/// Writes a result, and gives the exit status 0. It throws if the result cannot be written.
int print(std::string_view result);

/// Writes a message. It may quote a file, so control characters other than line ends are replaced.
void say(std::string_view message);

/// Says what went wrong, naming `subject` if the error does not, and gives the exit status for it.
int complain(const std::exception& error, std::string_view subject = {});

/// Replaces the characters that would control a terminal, except line ends, and leaves credentials out of URLs.
std::string printable(std::string_view message);

/// Such as "z=5,y=64,x=64".
std::string readable_shape(const Shape& shape);

/// Such as "cpu" or "cuda:0", as `--device` takes it.
std::string device_name(Device device);

/// Such as "12 ms", "3.4 s" or "2 min 5 s".
std::string readable_time(double seconds);

}  // namespace tamis::cli

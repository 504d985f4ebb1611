// An image that was cut along one axis into pieces of any length.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/format.hpp"

namespace tamis::io {

struct Piece {
  /// For messages.
  std::string name;
  std::function<std::unique_ptr<Source>()> open;
};

/// `options.axes`, if given, has that axis. A piece that lacks the axis has a length of 1 there. Messages call the
/// whole `name`.
std::unique_ptr<Source> join_pieces(const Location& name, std::vector<Piece> pieces, Axis axis,
                                    const ReadOptions& options, const Context& context);

}  // namespace tamis::io

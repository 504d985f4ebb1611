// The kernels that procedures are written with. Each engine has every family of them.
#pragma once

#include <memory>

namespace tamis {

struct Toolkits {};

}  // namespace tamis

// Having outputs say which chain made them.
#pragma once

#include <span>
#include <string>

#include "tamis/pipeline.hpp"

namespace tamis::syntax {

/// For `with_made_by`, and empty for no operations. A file that an option names is shown as FILE, so no path is in it.
std::string credit_for(std::span<const Operation> chain);

/// What it saves on the way then names the operations before that.
Pipeline crediting_saves(Pipeline pipeline);

}  // namespace tamis::syntax

// Writes an image as many files, which a name with fields stands for.
#pragma once

#include <memory>

#include "io/folder/name_template.hpp"
#include "io/store/file.hpp"
#include "tamis/io.hpp"

namespace tamis::io {

/// A file for each place on the axes of the `fields`, counting from 0. They all appear on `commit`.
std::unique_ptr<Sink> create_split(const Path& name, const NameTemplate& fields, const Description& description,
                                   const WriteOptions& options, const Context& context);

}  // namespace tamis::io

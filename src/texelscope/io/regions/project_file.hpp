#pragma once

#include <string>

#include "core/project.hpp"

namespace txs::io {

/// Reads no shader file and no image. Throws FileError.
Project readProject(const std::string& path);

/// Atomic. Throws FileError.
void writeProject(const std::string& path, const Project& project);

} // namespace txs::io

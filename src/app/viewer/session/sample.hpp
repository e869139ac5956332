#pragma once

#include "core/project.hpp"

namespace txs::viewer {

/// Generates a picture of stained cells in the state folder, so that every command works on it as
/// on any file, and returns a project with regions on it. Throws FileError.
Project writeSample();

} // namespace txs::viewer

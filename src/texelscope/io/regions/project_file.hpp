#pragma once

#include <functional>
#include <string>

#include "core/project.hpp"

namespace txs::io {

/// Reads no shader file and no image. Throws FileError. `notice` gets a line that names the file.
Project readProject(const std::string& path,
                    const std::function<void(const std::string&)>& notice = {});

/// Tells a large region file from one without holding it. Throws FileError.
bool mayBeProject(const std::string& path);

/// Atomic. Throws FileError.
void writeProject(const std::string& path, const Project& project);

/// The text of a project file that would lie in `baseFolder`. With an empty `baseFolder` its paths
/// are absolute, so that the text can be kept anywhere.
std::string projectToText(const Project& project, const std::string& baseFolder);

/// Relative paths start from `baseFolder`. Throws Error.
Project projectFromText(std::string text, const std::string& baseFolder,
                        const std::function<void(const std::string&)>& tell = {});

} // namespace txs::io

#pragma once

#include <string>

#include "core/project.hpp"
#include "io/json.hpp"

namespace txs::io::region_io {

bool isProject(const JsonObject& root);
Project projectFrom(const JsonObject& root, const std::string& baseFolder);

} // namespace txs::io::region_io

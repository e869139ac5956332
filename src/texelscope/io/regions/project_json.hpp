#pragma once

#include <string>

#include "core/project.hpp"
#include "io/regions/draft.hpp"

namespace txs::io::region_io {

/// One of "regions".
void readProjectRegion(const JsonObject& object, Draft& draft);
Json regionJson(const Region& region);

bool isProject(const JsonObject& root);
Project projectFrom(const JsonObject& root, const std::string& baseFolder);

} // namespace txs::io::region_io

#pragma once

#include <string>
#include <unordered_map>

#include "io/regions/draft.hpp"

namespace txs::io::region_io {

/// By id.
using CategoryNames = std::unordered_map<std::string, std::string>;

/// Whether it is a box alone. Detection sets write an empty "segmentation", or none.
bool isBoxOnly(const JsonObject& annotation);

/// Adds the region of an image's annotation of that number, if it has an area or `evenEmpty`.
void addAnnotation(std::string_view text, std::size_t number, const CategoryNames& categories,
                   const RegionOptions& options, Draft& draft, bool evenEmpty = false);

} // namespace txs::io::region_io

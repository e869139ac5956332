#pragma once

#include <string>
#include <vector>

#include "core/region.hpp"

namespace txs::document {

// Text for the clipboard. The first three throw Error for a bitmap, which has no vertices.

/// `[[x,y],...]`, or a list of those if there are several rings.
std::string toJson(const std::vector<Region>& regions);

/// Integer arrays for `cv2.fillPoly`, floored as the `opencv` rule does.
std::string toNumpy(const std::vector<Region>& regions);
std::string toCpp(const std::vector<Region>& regions);

/// One word for a POSIX shell.
std::string shellQuote(const std::string& word);

/// `texelscope` and the arguments, each quoted.
std::string commandLine(const std::vector<std::string>& arguments);

} // namespace txs::document

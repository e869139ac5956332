#pragma once

#include <string>

#include "io/regions/format.hpp"
#include "io/regions/yolo/class_list.hpp"

namespace txs::io::region_io {

const RegionFormat& yoloFormat();
std::string rewriteYolo(const Revision& revision, Writing& writing);

/// Those of the folder that the file is in, with the writing's own classes among them.
YoloClassList& yoloClassesFor(const std::string& file, Writing& writing);

} // namespace txs::io::region_io

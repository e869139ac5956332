#pragma once

#include <string>

#include "engine/inputs/inputs.hpp"

namespace txs::document {

/// The folder with the LabelMe or YOLO files of the `images` that were listed from `folder`: that
/// one itself, or the "labels" that stands beside its "images". Empty if they have none. Other
/// files of their names, such as captions, do not count.
std::string labelsBeside(const std::string& folder, const engine::InputList& images);

} // namespace txs::document

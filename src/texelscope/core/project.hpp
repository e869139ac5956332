#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/metadata.hpp"
#include "core/object_spec.hpp"
#include "core/recipe.hpp"
#include "core/region.hpp"

namespace txs {

/// What the viewer compares the processed frame with.
struct SideB {
    /// An image, a stack or a folder, as it is stored. If empty, side A's input after `chain`.
    std::string path{};
    FilterChain chain{};
    Stage stage = Stage::Fragment;
    bool onCpu = false;
    bool operator==(const SideB&) const = default;
};

/// What a project file holds. In memory its paths are usable as they are; on disk they are
/// relative to the project, so that a folder can move.
struct Project {
    /// An image, a stack or a folder. Empty if there is none.
    std::string image{};
    /// The size that the regions were drawn on.
    std::optional<Size> imageSize{};
    Recipe recipe{};
    std::vector<Region> regions{};
    std::vector<Mark> marks{};
    /// Found in each frame, and measured after `regions`.
    std::optional<ObjectSpec> objects{};
    /// In place of the inputs' own: see io::ReadOptions.
    std::optional<PixelSize> pixelSize{};
    std::optional<SideB> sideB{};
    bool operator==(const Project&) const = default;
};

} // namespace txs

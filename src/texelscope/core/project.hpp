#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/metadata.hpp"
#include "core/recipe.hpp"
#include "core/region.hpp"
#include "core/region_recipe.hpp"

namespace txs {

/// What the viewer compares the processed frame with.
struct SideB {
    /// An image, a stack or a folder, as it is stored. If empty, side A's input after `chain`.
    std::string path{};
    FilterChain chain{};
    Stage stage = Stage::Fragment;
    bool onCpu = false;
    /// If it is not empty, side B is the regions of this file or folder. They are scored against
    /// those of side A, as `overlap` does with the options below.
    std::string regions{};
    double iou = 0.5;
    std::optional<double> minScore{};
    bool ignoreClasses = false;
    bool operator==(const SideB&) const = default;
};

/// Values by keyword, as engine/job/options.hpp spells them. A switch has an empty one.
using StoredOptions = std::map<std::string, std::string>;

/// How the viewer showed the picture. None of it changes a figure.
struct ProjectView {
    /// The values shown as black and white.
    using Window = std::array<double, 2>;
    struct Channel {
        Window window{0, 1};
        /// 0xRRGGBB.
        std::uint32_t color = 0xffffff;
        bool shown = true;
        bool operator==(const Channel&) const = default;
    };

    Window window{0, 1};
    /// One for each channel but alpha, or none where they share the window.
    std::vector<Channel> channels{};
    /// The one channel to show, or -1 for all.
    int channel = -1;
    /// The colour map's name.
    std::string map{};
    double exposure = 0;
    /// Those of the Regions panel.
    std::vector<std::string> columns{};
    bool operator==(const ProjectView&) const = default;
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
    RegionRecipe regionRecipe{};
    /// In place of the inputs' own: see io::ReadOptions.
    std::optional<PixelSize> pixelSize{};
    std::optional<SideB> sideB{};
    StoredOptions options{};
    std::optional<ProjectView> view{};
    /// Region files or folders that give each image or frame its own, in place of `regions`.
    std::vector<std::string> labels{};
    /// Further inputs, which follow `image`.
    std::vector<std::string> moreImages{};

    /// With no regions to lie in, its objects are sought anywhere.
    [[nodiscard]] RegionRecipe regionRecipeToRun() const {
        RegionRecipe own = regionRecipe;
        own.anywhere = own.anywhere || (regions.empty() && labels.empty());
        return own.withoutIdleParts();
    }
    bool operator==(const Project&) const = default;
};

} // namespace txs

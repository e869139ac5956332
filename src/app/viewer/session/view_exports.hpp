#pragma once

#include <functional>

#include "viewer/session/session.hpp"

namespace txs::viewer {

/// The frame on screen and what applies to it, as copies that another thread can work on.
class ViewSnapshot {
public:
    /// Throws Error if the viewer's device cannot run the recipe.
    ViewSnapshot(const Session& session, Recipe recipe);

    struct Processed {
        /// Those on this plane, and then the objects.
        std::vector<Region> regions{};
        Image pixels{};
        MissingSamples missing{};
    };
    [[nodiscard]] Processed process() const;
    /// The regions as a mask, or as labels.
    [[nodiscard]] Image drawRegions(bool labels) const;
    /// With the pixel size that the user has set.
    [[nodiscard]] engine::InputFrame input(ImageView pixels, const MissingSamples& missing) const {
        return {frame_->path, info_, frame_->position.frame, pixels, missing};
    }
    [[nodiscard]] const Metadata& metadata() const {
        return info_.seriesOf(frame_->position.frame).metadata;
    }

private:
    [[nodiscard]] std::vector<Region> regions(device::Device& device) const;

    std::shared_ptr<const Frame> frame_;
    io::ImageInfo info_;
    std::vector<Region> drawn_;
    std::optional<ObjectSpec> objects_;
    Recipe recipe_;
    DeviceOpener openDevice_;
};

// These need an open image, and may throw.

void exportFigure(Session& session);
void exportLineProfiles(Session& session);
/// Every frame of the file on screen, or each of its projections.
void exportStack(Session& session);

} // namespace txs::viewer

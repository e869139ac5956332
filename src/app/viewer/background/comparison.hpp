#pragma once

#include "core/project.hpp"
#include "document/document.hpp"
#include "engine/comparison/frame_pair.hpp"
#include "gl/textures.hpp"
#include "viewer/background/frame.hpp"

namespace txs::viewer {

/// What the window wants of a comparison. Side A is the processed frame.
struct Rival {
    /// With the sources of its shaders.
    SideB side{};
    /// Side A's, among which a frame finds its partner.
    std::shared_ptr<const engine::InputList> inputs{};
    /// Raised to have B's file read again.
    std::uint64_t reloads = 0;
    /// The one to give the figures of, or 0 for the whole frame.
    document::RegionId region = 0;
    /// The channel of the error map, or -1 for the largest error of any. Empty for no map.
    std::optional<int> mapChannel{};
    bool operator==(const Rival&) const = default;
};

/// The frame of side B's files that goes with one of side A.
struct Partner {
    /// Null if there is none.
    std::shared_ptr<const Frame> frame{};
    /// Why there is none, or else why `frame` is an earlier version than the one on disk.
    std::string error{};
    /// What a change of would change this.
    document::FileVersion source{};
};

struct ErrorTable {
    /// What the sides were brought to.
    ImageFormat format{};
    /// Of the whole frame, or of the region if there is one.
    std::vector<engine::ErrorFigures> channels{};
    document::RegionId region = 0;

    /// Of one channel, or with -1 of them all.
    [[nodiscard]] engine::ErrorFigures of(int channel) const {
        return channel >= 0 && channel < std::ssize(channels)
                   ? channels[static_cast<std::size_t>(channel)]
                   : engine::pooled(channels);
    }
};

struct ErrorPicture {
    std::shared_ptr<const gl::GpuImage> image{};
    double largestFinite = 0;
};

struct Comparison {
    /// Empty where side B is a chain.
    Partner partner{};
    /// Side B's picture. Null if the sides cannot be compared, and `error` says why.
    std::shared_ptr<const gl::GpuImage> rival{};
    std::string error{};
    /// What the figures must be read with.
    std::vector<std::string> notes{};
    /// Of a warm run of each chain.
    double seconds = 0;
    double rivalSeconds = 0;

    // Until the results are complete, these may be of an earlier request.
    std::shared_ptr<const ErrorTable> errors{};
    ErrorPicture difference{};
};

} // namespace txs::viewer

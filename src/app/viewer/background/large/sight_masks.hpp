#pragma once

#include <map>

#include "viewer/background/cached.hpp"
#include "viewer/background/object_stages.hpp"

namespace txs::viewer {

/// The masks that tint a large frame's regions and objects. They are made for what is in sight, and
/// no finer than the window, so that their size follows the window's and not the frame's.
class SightMasks {
public:
    /// Sets the results' `mask` of each region, `maskScale` and `objectsInSight`.
    void update(const Request& request, gl::Device& screen, Results& results);

private:
    struct Kept {
        std::shared_ptr<const Region> region{};
        /// The part of it that the mask holds.
        Rect area{};
        std::shared_ptr<const gl::RegionMask> mask{};
    };

    void updateRegions(const Rect& sight, Size level, gl::Device& screen, Results& results);

    double scale_ = 0;
    std::map<document::RegionId, Kept> kept_;
    Cached<std::tuple<std::shared_ptr<const FoundObjects>, Rect, double>,
           std::shared_ptr<const ObjectLayers>>
        objects_;
};

} // namespace txs::viewer

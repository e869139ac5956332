#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "io/regions/draft.hpp"

namespace txs::io::region_io {

/// The name that CVAT gives that frame of a video.
std::string frameName(std::size_t frame);
/// The reverse, for a name with any folder and extension.
std::optional<std::size_t> frameNamed(std::string_view image);

/// A draft whose regions keep to frames. One frame costs its own regions and the tracks, however
/// long the file is. Threads may share one.
class FramedDraft {
public:
    /// The draft and the options outlive this.
    FramedDraft(const Draft& draft, const RegionOptions& options);

    /// Nothing if the target is no frame in particular. A single image may be one of a sequence, by
    /// its name, unless it is the `ownImage` that the draft is for. Throws Unlabelled.
    std::optional<std::size_t> frameOf(const RegionTarget& target, bool ownImage);
    [[nodiscard]] Draft on(std::size_t frame) const;
    /// An image for each frame from the first to the last that the draft names.
    [[nodiscard]] std::vector<RegionTarget> images() const;

private:
    /// Places among the draft's regions, and then among its marks.
    using Places = std::vector<std::size_t>;

    void notice(std::once_flag& once, const std::string& line) const;

    const Draft& draft_;
    Draft::FrameNames names_ = draft_.frameNames;
    const RegionOptions& options_;
    /// All but the shapes.
    Draft bare_;
    std::unordered_map<std::size_t, Places> byFrame_;
    Places lasting_;
    std::size_t first_ = SIZE_MAX;
    std::size_t last_ = 0;
    std::once_flag pastEnd_;
    std::once_flag byName_;
};

} // namespace txs::io::region_io

#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "engine/tiles/windows.hpp"
#include "viewer/background/large/made_levels.hpp"

namespace txs::viewer {

/// A frame at one resolution.
struct Level {
    /// It has `windows`, and is valid while its pyramid is.
    engine::Picture picture{};
    /// See document/levels.hpp.
    double scale = 1;
    /// It is still being made, and holds a few stray samples where it has not been.
    bool rough = false;
};

/// A large frame's levels: those of its file and, if none of them is small, others that are made.
/// Threads may share it.
class Pyramid {
public:
    using OpenLevel = std::function<std::unique_ptr<io::ImageFile>(std::size_t level)>;

    /// `full` is that frame of the file. With no `open`, the file's own levels are passed over.
    Pyramid(engine::Picture full, std::shared_ptr<io::ImageFile> file, std::size_t frame,
            const OpenLevel& open);

    /// Those that can be read now, from full resolution down. The last is small.
    [[nodiscard]] std::vector<Level> levels() const;
    /// It changes with `levels`, and with the pixels of a rough one.
    [[nodiscard]] std::uint64_t revision() const { return made_ ? made_->revision() : 0; }
    /// Null unless some are still to be made.
    [[nodiscard]] MadeLevels* unfinished() const {
        return made_ && !made_->finished() ? made_.get() : nullptr;
    }
    /// The most pixels of a picture that is shown whole.
    [[nodiscard]] std::int64_t overviewPixels() const { return overviewPixels_; }

private:
    void addOwnLevels(std::size_t frame, const OpenLevel& open);

    std::shared_ptr<io::ImageFile> file_;
    std::vector<Level> own_;
    std::int64_t overviewPixels_;
    std::unique_ptr<MadeLevels> made_;
};

/// The same picture, but `before` is told of each window that is about to be read, and may throw.
engine::Picture watched(engine::Picture picture, std::function<void(const Rect&)> before);

} // namespace txs::viewer

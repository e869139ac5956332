#pragma once

#include <cstddef>

#include "core/metadata.hpp"

namespace txs::document {

/// Keeps a video's frames to the wall clock, whatever their spacing.
class VideoClock {
public:
    /// That frame is shown `now`. `speed` is 1 for the video's own rate.
    VideoClock(const Metadata& video, std::size_t frame, double now, double speed)
        : speed_(speed), start_(now - video.secondsAt(frame).value_or(0) / speed) {}

    [[nodiscard]] double timeOf(const Metadata& video, std::size_t frame) const {
        return start_ + video.secondsAt(frame).value_or(0) / speed_;
    }
    /// The last frame that is due, of those from `first` to `last`, or else `first`.
    [[nodiscard]] std::size_t dueAt(const Metadata& video, double now, std::size_t first,
                                    std::size_t last) const {
        while (first < last && timeOf(video, first + 1) <= now) {
            ++first;
        }
        return first;
    }

private:
    double speed_;
    double start_;
};

} // namespace txs::document

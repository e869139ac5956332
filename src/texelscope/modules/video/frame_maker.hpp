#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "appearance.hpp"
#include "scaler.hpp"

namespace txs::io::video {

/// Makes decoded pictures upright grey or RGB frames, on any number of threads at once.
class FrameMaker {
public:
    FrameMaker(const VideoInput& input, const Appearance& appearance)
        : input_(input), appearance_(appearance) {}

    /// A picture of another size is scaled to fit.
    void make(const AVFrame& picture, MutableImageView into);

private:
    /// What one thread needs.
    struct Bench {
        Scaler scaler;
        Owned<AVFrame> rearranged;
        Owned<AVFrame> padded;
    };

    void makeGrey(Bench& bench, const AVFrame& picture, MutableImageView into) const;
    void makeRgb(Bench& bench, const AVFrame& picture, MutableImageView into) const;
    void turnPlanes(const AVFrame& picture, Owned<AVFrame>& into) const;

    const VideoInput& input_;
    const Appearance& appearance_;
    std::mutex mutex_;
    std::vector<Bench> idle_;
};

} // namespace txs::io::video

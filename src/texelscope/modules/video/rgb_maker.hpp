#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "scaler.hpp"

namespace txs::io::video {

/// The EXIF orientation that a stream's display matrix stands for.
int orientationOf(const AVStream& stream, const VideoNotice& notice);

/// Makes decoded pictures upright RGB, on any number of threads at once.
class RgbMaker {
public:
    RgbMaker(const VideoInput& input, int orientation) : input_(input), orientation_(orientation) {}

    /// A picture of another size is scaled to fit.
    void make(const AVFrame& picture, MutableImageView into);

private:
    /// What one thread needs.
    struct Bench {
        Scaler scaler;
        Owned<AVFrame> turned;
        Owned<AVFrame> padded;
    };

    void makeOn(Bench& bench, const AVFrame& picture, MutableImageView into) const;
    void turnPlanes(const AVFrame& picture, Owned<AVFrame>& turned) const;

    const VideoInput& input_;
    int orientation_;
    std::mutex mutex_;
    std::vector<Bench> idle_;
};

} // namespace txs::io::video

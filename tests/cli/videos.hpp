#pragma once

#include <string>
#include <vector>

#include "shell.hpp"

namespace txs::test {

/// The ffmpeg command makes the videos, and says what is in them.
class Videos : public Shell {
protected:
    void ffmpeg(const std::string& arguments) const { ok("ffmpeg -v error -y " + arguments); }
    /// A moving pattern at 25 frames a second. `options` may start with more inputs.
    void film(const std::string& name, const std::string& options, int frames = 30,
              const std::string& size = "96x64") const;

    /// Every frame as ffmpeg converts it, given the format that they should have.
    std::vector<Image> ffmpegFrames(const std::string& name, const ImageFormat& format) const;
    /// From the first frame, as ffprobe gives them.
    std::vector<double> ffmpegTimes(const std::string& name) const;
    std::string probe(const std::string& name, const std::string& stream,
                      const std::string& entries) const;
    /// Where each packet of the video starts, in the order stored.
    std::vector<std::size_t> offsetsOf(const std::string& name) const;

    /// In order, and then in a seeded order with nothing kept, so that every read has to seek.
    void expectFrames(const std::string& name, const std::vector<Image>& expected) const;
    void expectFramesOfFfmpeg(const std::string& name, const ImageFormat& format) const {
        expectFrames(name, ffmpegFrames(name, format));
    }

    const std::string h264 = "-c:v libx264 -pix_fmt yuv420p -g 8 -bf 3 -b_strategy 0 ";
    const std::string hevc = "-c:v libx265 -g 8 -x265-params log-level=none ";
    const ImageFormat small{96, 64, 3};
};

} // namespace txs::test

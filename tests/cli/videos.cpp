#include "videos.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "io/image/image_file.hpp"

namespace txs::test {

void Videos::film(const std::string& name, const std::string& options, int frames,
                  const std::string& size) const {
    ffmpeg("-f lavfi -i testsrc=r=25:s=" + size + ":d=" + std::to_string(frames * 0.04) + " " +
           options + " " + name);
}

std::vector<Image> Videos::ffmpegFrames(const std::string& name, const ImageFormat& format) const {
    const bool grey = format.channels == 1;
    const std::string bytes = ok(
        "ffmpeg -v fatal -i " + name + " -fps_mode passthrough -pix_fmt " +
        (format.type == SampleType::U8 ? (grey ? "gray" : "rgb24") : (grey ? "gray16" : "rgb48")) +
        " -f rawvideo -");
    EXPECT_EQ(bytes.size() % format.bytes(), 0U) << name;
    std::vector<Image> frames;
    for (std::size_t at = 0; at + format.bytes() <= bytes.size(); at += format.bytes()) {
        std::memcpy(frames.emplace_back(format).view().data, &bytes[at], format.bytes());
    }
    return frames;
}

std::vector<double> Videos::ffmpegTimes(const std::string& name) const {
    std::vector<double> times;
    for (const std::string& line : linesOf(probe(name, "v", "frame=pts_time"))) {
        times.push_back(std::stod(line));
    }
    for (auto time = times.rbegin(); time != times.rend(); ++time) {
        *time -= times.front();
    }
    return times;
}

std::string Videos::probe(const std::string& name, const std::string& stream,
                          const std::string& entries) const {
    return ok("ffprobe -v error -select_streams " + stream + " -show_entries " + entries +
              " -of default=nw=1:nk=1 " + name);
}

std::vector<std::size_t> Videos::offsetsOf(const std::string& name) const {
    std::vector<std::size_t> offsets;
    for (const std::string& line : linesOf(probe(name, "v", "packet=pos"))) {
        if (line != "N/A") {
            offsets.push_back(std::stoul(line));
        }
    }
    return offsets;
}

void Videos::expectFrames(const std::string& name, const std::vector<Image>& expected) const {
    SCOPED_TRACE(name);
    const auto file = io::openImage(folder / name, {.threads = 2});
    ASSERT_EQ(file->info().frames, expected.size());
    file->expect([](std::size_t) { return 0; });
    std::vector<std::size_t> order(expected.size());
    std::iota(order.begin(), order.end(), 0);
    Image frame;
    for (int pass = 0; pass < 2; ++pass) {
        for (const std::size_t number : order) {
            file->read(number, frame);
            ASSERT_TRUE(samePixels(frame.view(), expected[number].view()))
                << "frame " << number << ", pass " << pass;
        }
        std::shuffle(order.begin(), order.end(), std::mt19937(1));
    }
}

} // namespace txs::test

#include "io/video/video_writer.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <vector>

#include <fmt/core.h>

#include "core/thread_pool.hpp"
#include "io/image/decoder.hpp"
#include "io/image/extension.hpp"
#include "io/video/codecs.hpp"
#include "io/video/video_file.hpp"

namespace txs::io {
namespace {

class VideoWriter final : public ImageWriter {
public:
    VideoWriter(const std::string& path, const ImageFormat& format, std::size_t frames,
                const Metadata& metadata, const FrameSource& from)
        : ImageWriter(path, format, frames), notice_(from.notice), file_(path) {
        VideoOutput output{
            .lossless = hasExtensionAmong(path, ".mkv"),
            .format = format,
            .seconds = secondsOf(metadata),
            .source = from.file != nullptr ? videoSourceOf(*from.file) : nullptr,
            .write = [this](std::uint64_t offset,
                            std::span<const std::byte> bytes) { file_.writeAt(offset, bytes); },
            .notice = [this](const std::string& cause) { noticeOnce(cause); },
            .threads = from.threads > 0 ? from.threads : ThreadPool::availableCores()};
        if (from.firstFrame <= from.lastFrame) {
            output.sound = {from.firstFrame, from.lastFrame};
        }
        const bool lossless = output.lossless;
        naming([&] { sink_ = videoModule().create(std::move(output)); });
        if (!lossless) {
            noticeOnce(fmt::format("H.264 is lossy{}, so the samples change; .mkv keeps them",
                                   format.type == SampleType::U8 ? "" : ", and has 8 bits here"));
        }
    }

private:
    void put(ImageView frame, const MissingSamples& /*missing*/) override {
        naming([&] { sink_->append(frame); });
    }

    void commit() override {
        naming([&] { sink_->finish(); });
        file_.commit();
    }

    std::vector<double> secondsOf(const Metadata& metadata) {
        constexpr double usualRate = 25;
        constexpr double longestSeconds = 1e9;
        std::vector<double> seconds(frames());
        // The slices of one time point would all be shown at once.
        bool known = metadata.depth <= 1;
        for (std::size_t frame = 1; known && frame < frames(); ++frame) {
            seconds[frame] =
                metadata.secondsAt(frame).value_or(NAN) - metadata.secondsAt(0).value_or(NAN);
            known = seconds[frame] >= seconds[frame - 1] && seconds[frame] < longestSeconds;
        }
        if (!known && frames() > 1) {
            noticeOnce(fmt::format("the frames have no times of their own, so {} are shown a "
                                   "second",
                                   usualRate));
            for (std::size_t frame = 0; frame < frames(); ++frame) {
                seconds[frame] = static_cast<double>(frame) / usualRate;
            }
        }
        return seconds;
    }

    void noticeOnce(const std::string& cause) {
        if (notice_ && noticed_.insert(cause).second) {
            notice_(path() + ": " + cause);
        }
    }

    void naming(const std::function<void()>& work) const try { work(); } catch (const FileError&) {
        throw;
    } catch (const Error& error) {
        throw FileError(path(), error.what());
    }

    std::function<void(const std::string&)> notice_;
    std::set<std::string> noticed_;
    AtomicFile file_;
    std::unique_ptr<VideoSink> sink_;
};

} // namespace

bool writesVideo(std::string_view path) {
    return hasExtensionAmong(path, ".mkv .mp4");
}

std::unique_ptr<ImageWriter> createVideo(const std::string& path, const ImageFormat& format,
                                         std::size_t frames, const Metadata& metadata,
                                         const FrameSource& from) {
    const bool picture = (format.channels == 1 || format.channels == 3) &&
                         (format.type == SampleType::U8 || format.type == SampleType::U16) &&
                         frames > 0;
    // A video says what its white is. A camera's deep samples seldom fill their range, and would
    // come out black.
    const bool deepEnough = format.type == SampleType::U8 || hasExtensionAmong(path, ".mkv") ||
                            (from.file != nullptr && videoSourceOf(*from.file) != nullptr);
    if (!picture || !deepEnough) {
        throw FileError(path, fmt::format("{} cannot hold {}; use {}.tif or .npy, in the name or "
                                          "with --ext",
                                          hasExtensionAmong(path, ".mkv") ? ".mkv" : ".mp4",
                                          describe(format), picture ? ".mkv, " : ""));
    }
    return std::make_unique<VideoWriter>(path, format, frames, metadata, from);
}

} // namespace txs::io

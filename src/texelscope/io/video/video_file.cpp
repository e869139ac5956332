#include "io/video/video_file.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "core/thread_pool.hpp"
#include "io/image/decoder.hpp"
#include "io/image/extension.hpp"
#include "io/image/orientation.hpp"
#include "io/module.hpp"
#include "io/video/picture_cache.hpp"

namespace txs::io {
namespace {

using namespace std::string_view_literals;

bool holdsAt(std::string_view head, std::size_t offset, std::string_view signature) {
    return head.size() >= offset && head.substr(offset).starts_with(signature);
}

bool looksLikeMovie(std::string_view head) {
    const auto anyAt = [&](std::size_t offset, std::initializer_list<std::string_view> words) {
        return std::any_of(words.begin(), words.end(),
                           [&](std::string_view word) { return holdsAt(head, offset, word); });
    };
    // Photographs come in this container too, as tiles that would pass for frames.
    if (holdsAt(head, 4, "ftyp")) {
        return !anyAt(8, {"avif", "heic", "heix", "mif1", "crx "});
    }
    return head.starts_with('\0') && anyAt(4, {"moov", "mdat", "wide", "free", "skip"});
}

bool looksLikeTransportStream(std::string_view head) {
    const auto syncsEvery = [&](std::size_t first, std::size_t stride) {
        std::size_t packets = 0;
        while (holdsAt(head, first + packets * stride, "G")) {
            ++packets;
        }
        return packets >= 3 && first + packets * stride >= std::min<std::size_t>(head.size(), 4096);
    };
    // A table of boxes may have such a column, but has no byte that is not text.
    return (syncsEvery(0, 188) || syncsEvery(4, 192)) &&
           head.substr(0, 1024).find('\xFF') != std::string_view::npos;
}

/// H.264 or HEVC, from a parameter set, a delimiter or a message.
bool looksLikeBareStream(std::string_view head) {
    return head.size() > 4 && head.starts_with("\0\0\0\x01"sv) &&
           "\x67\x47\x27\x09\x06\x40\x46"sv.find(head[4]) != std::string_view::npos;
}

class VideoFile final : public Decoder {
public:
    VideoFile(InputFile&& input, const ReadOptions& options) : Decoder(std::move(input), options) {
        source_ = videoModule().open(
            {.size = file().size(),
             .read = [this](std::uint64_t offset, std::size_t count,
                            void* into) { file().read(offset, count, into); },
             .checkSize =
                 [most = options.maxPixels](Size size) {
                     checkedFormat(static_cast<std::uint64_t>(size.width),
                                   static_cast<std::uint64_t>(size.height), 3, SampleType::U8,
                                   most);
                 },
             .maxPixels = options.maxPixels,
             .turn = copyUpright,
             .notice = [this](const std::string& cause) { warnOnce(cause); },
             .orient = options.orient,
             .threads = options.threads > 0 ? options.threads : ThreadPool::availableCores()});
        const VideoFacts& facts = source_->facts();
        ImageInfo info{.format = facts.format,
                       .frames = facts.seconds.size() + (facts.breakage.empty() ? 0 : 1),
                       .extension = ".mkv",
                       .lossy = facts.lossy,
                       .cutShort = !facts.breakage.empty()};
        info.metadata = {.depth = 1, .timePoints = info.frames, .frameTimes = facts.seconds};
        info.metadata.frameTimes.resize(info.frames, facts.seconds.back());
        publish(info);
    }

    [[nodiscard]] const VideoSource& source() const { return *source_; }

    void expect(const ExpectedReads& reads) override { cache_.expect(reads); }

private:
    void decode(std::size_t frame, Image& into) override {
        into.reset(storedFormat());
        decodeFrames(frame, 1, into.view().data);
    }

    void decodeFrames(std::size_t first, std::size_t count, std::byte* into) override try {
        const ImageFormat& format = storedFormat();
        for (std::size_t i = 0; i < count; ++i) {
            picture(first + i)->toFrame({format, into + i * format.bytes(), format.rowBytes()});
        }
    } catch (const FileError&) {
        throw;
    } catch (const Error& error) {
        throw BadImage(error.what());
    }

    std::shared_ptr<const VideoPicture> picture(std::size_t frame) {
        if (frame >= source_->facts().seconds.size()) {
            throw BadImage(source_->facts().breakage);
        }
        if (auto kept = cache_.take(frame)) {
            return kept;
        }
        const std::lock_guard lock(decoding_);
        if (auto kept = cache_.take(frame)) {
            return kept;
        }
        std::shared_ptr<const VideoPicture> wanted;
        const auto keep = [&](std::size_t number, std::shared_ptr<const VideoPicture> made) {
            reached_ = number + 1;
            if (number == frame) {
                wanted = made;
            }
            cache_.add(number, std::move(made), frame);
        };
        // Seeking past a frame that another thread is about to ask for would make it seek back.
        for (const std::size_t earlier : cache_.awaited(reached_ <= frame ? reached_ : 0, frame)) {
            try {
                source_->decodeTo(earlier, keep);
            } catch (const Error&) {
                break; // Whoever reads that frame is told.
            }
        }
        source_->decodeTo(frame, keep);
        cache_.take(frame);
        return wanted;
    }

    std::unique_ptr<VideoSource> source_;
    PictureCache cache_;
    std::mutex decoding_;
    /// The frame after the last that was decoded.
    std::size_t reached_ = 0;
};

} // namespace

bool hasVideoExtension(std::string_view path) {
    return hasExtensionAmong(path, ".mp4 .m4v .mov .3gp .3g2 .f4v .mkv .webm .avi .ts .mts .m2ts "
                                   ".m2t .mpg .mpeg .vob .m1v .m2v .flv .wmv .asf .ogv .mxf .dv "
                                   ".ivf .y4m .nut .h264 .264 .avc .h265 .265 .hevc") ||
           isMotionJpegPath(path);
}

bool isMotionJpegPath(std::string_view path) {
    return hasExtensionAmong(path, ".mjpeg .mjpg");
}

bool looksLikeVideo(std::string_view head) {
    // Matroska, FLV, ASF, Ogg, MXF, IVF, Y4M, NUT, and MPEG's program stream and bare video.
    constexpr std::array signatures{
        "\x1A\x45\xDF\xA3"sv, "FLV\x01"sv,          "\x30\x26\xB2\x75\x8E\x66"sv,
        "OggS\0"sv,           "\x06\x0E\x2B\x34"sv, "DKIF\0"sv,
        "YUV4MPEG2 "sv,       "nut/multimedia"sv,   "\0\0\x01\xBA"sv,
        "\0\0\x01\xB3"sv};
    return std::ranges::any_of(signatures, [&](auto start) { return head.starts_with(start); }) ||
           (head.starts_with("RIFF") && holdsAt(head, 8, "AVI ")) || looksLikeMovie(head) ||
           looksLikeTransportStream(head) || looksLikeBareStream(head);
}

std::unique_ptr<ImageFile> openVideo(InputFile&& file, const ReadOptions& options) try {
    return std::make_unique<VideoFile>(std::move(file), options);
} catch (const FileError&) {
    throw;
} catch (const Error& error) {
    throw BadImage(error.what());
}

const VideoSource* videoSourceOf(const ImageFile& file) {
    const auto* video = dynamic_cast<const VideoFile*>(&file);
    return video != nullptr ? &video->source() : nullptr;
}

const VideoModule& videoModule() {
    static const auto* const module =
        static_cast<const VideoModule*>(loadModule("video", "FFmpeg's libraries (ffmpeg)"));
    return *module;
}

} // namespace txs::io

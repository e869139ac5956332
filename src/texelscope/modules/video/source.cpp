#include "source.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace txs::io::video {
namespace {

class Picture final : public VideoPicture {
public:
    Picture(Owned<AVFrame> frame, FrameMaker& maker) : frame_(std::move(frame)), maker_(maker) {}

    [[nodiscard]] std::size_t bytes() const override {
        std::size_t total = sizeof(AVFrame);
        for (const AVBufferRef* buffer : frame_->buf) {
            total += buffer != nullptr ? buffer->size : 0;
        }
        return total;
    }
    void toFrame(MutableImageView into) const override { maker_.make(*frame_, into); }

private:
    Owned<AVFrame> frame_;
    FrameMaker& maker_;
};

/// The one that the ffmpeg command takes: the largest, with a bonus for the default.
AVStream& mainStream(const AVFormatContext& container, const VideoNotice& notice) {
    const auto score = [](const AVStream* stream) {
        const bool byDefault = (stream->disposition & AV_DISPOSITION_DEFAULT) != 0;
        return std::int64_t{stream->codecpar->width} * stream->codecpar->height +
               (byDefault ? 5'000'000 : 0);
    };
    AVStream* best = nullptr;
    int count = 0;
    for (AVStream* stream : std::span(container.streams, container.nb_streams)) {
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
            (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0) {
            best = count++ == 0 || score(stream) > score(best) ? stream : best;
        }
    }
    if (best == nullptr) {
        throw Error("it holds no video stream; name a file with pictures");
    }
    if (avcodec_find_decoder(best->codecpar->codec_id) == nullptr) {
        throw Error(std::string("this FFmpeg has no decoder for its codec (") +
                    avcodec_get_name(best->codecpar->codec_id) + "); export it as H.264 or FFV1");
    }
    if (count > 1) {
        notice("of its " + std::to_string(count) + " video streams, only stream " +
               std::to_string(best->index) + " is read; take out another with ffmpeg -map");
    }
    return *best;
}

} // namespace

Source::Source(VideoInput input)
    : input_(std::move(input)), demuxer_(input_, true),
      stream_(mainStream(demuxer_.container(), input_.notice)) {
    const AVCodecParameters& codec = *stream_.codecpar;
    const bool sized = codec.width > 0 && codec.height > 0;
    if (sized) {
        input_.checkSize({codec.width, codec.height});
    }
    demuxer_.keepOnly(AVMEDIA_TYPE_VIDEO);
    index_ = indexFrames(input_, demuxer_, stream_);
    if (!sized || av_pix_fmt_desc_get(static_cast<AVPixelFormat>(codec.format)) == nullptr) {
        throw Error(describeDamage(0, "no picture can be decoded"));
    }
    appearance_ = appearanceOf(input_, stream_, firstKeyframe().get());
    facts_.format = appearance_.format;
    facts_.lossy = (avcodec_descriptor_get(codec.codec_id)->props & AV_CODEC_PROP_LOSSY) != 0;
    facts_.breakage = index_.breakage;
    facts_.seconds.reserve(index_.stamps.size());
    for (const std::int64_t stamp : index_.stamps) {
        const auto ticks = static_cast<double>(av_sat_sub64(stamp, index_.stamps[0]));
        facts_.seconds.push_back(ticks * stream_.time_base.num / stream_.time_base.den);
    }
}

Owned<AVFrame> Source::firstKeyframe() const try {
    if (!index_.mayTurn && stream_.codecpar->format != AV_PIX_FMT_PAL8) {
        return nullptr;
    }
    const PacketMark& key = index_.keys[0].packet;
    Playhead playhead(input_, stream_, key.number + 1, 1);
    playhead.startAt(key, key.number + 1);
    return playhead.next();
} catch (const BadPicture&) {
    return nullptr; // Whoever reads it is told.
}

AVRational Source::pixelShape() const {
    const AVRational shape = av_guess_sample_aspect_ratio(&demuxer_.container(), &stream_, nullptr);
    return swapsSides(appearance_.orientation) && shape.num != 0 ? av_inv_q(shape) : shape;
}

void Source::decodeTo(std::size_t frame, const Take& take) {
    const auto after = std::upper_bound(
        index_.keys.begin(), index_.keys.end(), frame,
        [](std::size_t wanted, const Keyframe& known) { return wanted < known.frame; });
    const auto key = static_cast<std::size_t>(after - index_.keys.begin()) - 1;
    // Starting afresh throws away the pictures that are under way.
    if (!next_ || *next_ > frame || index_.keys[key].packet.number > playhead_->packetsRead()) {
        startAt(key, key);
    }
    // A keyframe may lean on earlier pictures, as in an open group or a gradual refresh.
    bool failedOnce = false;
    for (std::size_t back = 1;; back *= 2) {
        try {
            if (runTo(frame, take)) {
                return;
            }
            if (back > 2 * key) {
                throw BadPicture("its picture is missing");
            }
        } catch (const BadPicture& bad) {
            if (std::exchange(failedOnce, true) || key == 0) {
                next_.reset();
                throw Error(describeDamage(frame, bad.what()));
            }
        } catch (...) {
            next_.reset();
            throw;
        }
        startAt(key - std::min(back, key), key);
    }
}

void Source::startAt(std::size_t key, std::size_t trusted) {
    next_.reset();
    if (!playhead_) {
        playhead_.emplace(input_, stream_, std::ssize(index_.frameOf), input_.threads);
    }
    playhead_->startAt(index_.keys[key].packet, index_.keys[trusted].packet.number);
    next_ = index_.keys[trusted].frame;
    inStep_ = false;
}

bool Source::runTo(std::size_t frame, const Take& take) {
    const AVCodecParameters& codec = *stream_.codecpar;
    while (*next_ <= frame) {
        Owned<AVFrame> picture = playhead_->next();
        if (!picture) {
            return false;
        }
        const auto packet = static_cast<std::size_t>(picture->pts);
        const std::size_t number =
            packet < index_.frameOf.size() ? index_.frameOf[packet] : FrameIndex::notShown;
        if (number == FrameIndex::notShown || (!inStep_ && number < *next_)) {
            continue;
        }
        if (inStep_ && number != *next_) {
            throw BadPicture("its pictures are not those that the container lists");
        }
        if (number > frame) {
            return false;
        }
        if (picture->width != codec.width || picture->height != codec.height) {
            input_.notice("its frames change size, and are all scaled to one");
        }
        if (input_.orient && asksForAnotherTurn(*picture, appearance_)) {
            input_.notice("its rotation changes, and every frame is turned as the first is");
        }
        inStep_ = true;
        next_ = number + 1;
        take(number, std::make_shared<Picture>(std::move(picture), maker_));
    }
    return true;
}

} // namespace txs::io::video

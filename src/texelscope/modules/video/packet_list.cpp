#include "packet_list.hpp"

#include <algorithm>

extern "C" {
#include <libavutil/imgutils.h>
}

#include "framing.hpp"
#include "playhead.hpp"

namespace txs::io::video {
namespace {

bool makesOnePicture(AVCodecID codec, const AVPacket& packet) {
    constexpr int longestEmptyMpeg4Picture = 19;
    constexpr int vp8ShowFrame = 0x10;
    switch (codec) {
    case AV_CODEC_ID_H264:
    case AV_CODEC_ID_HEVC:
    case AV_CODEC_ID_VP9:
    case AV_CODEC_ID_AV1:
    case AV_CODEC_ID_FFV1:
        return true;
    case AV_CODEC_ID_VP8:
        return (packet.data[0] & vp8ShowFrame) != 0;
    case AV_CODEC_ID_MPEG4:
        return packet.size > longestEmptyMpeg4Picture;
    default:
        return (avcodec_descriptor_get(codec)->props & AV_CODEC_PROP_INTRA_ONLY) != 0;
    }
}

std::vector<std::uint8_t> samplesOf(const AVFrame& picture) {
    const auto format = static_cast<AVPixelFormat>(picture.format);
    const int size = av_image_get_buffer_size(format, picture.width, picture.height, 1);
    require(size, "hold such a frame");
    std::vector<std::uint8_t> samples(static_cast<std::size_t>(size));
    av_image_copy_to_buffer(samples.data(), size, picture.data, picture.linesize, format,
                            picture.width, picture.height, 1);
    return samples;
}

class PacketLister {
public:
    PacketLister(const VideoInput& input, Demuxer& demuxer, AVStream& stream)
        : input_(input), demuxer_(demuxer), stream_(stream),
          framing_(checkFraming(input, demuxer.container(), stream)), counter_(*stream.codecpar) {}

    PacketList run() {
        list_.statesEnd = framing_.statesEnd;
        list_.countStep = counter_.usualStep();
        read();
        if (list_.keys.empty()) {
            list_.keys.emplace_back();
        }
        // In these, the end of a packet shows only by the start of the next.
        if (list_.cut && isContainer(demuxer_.container(), "mpegts,mpeg,ogg,nut,mjpeg")) {
            dropFrom(size() - 1);
        }
        for (const std::int64_t end : openEnds_) {
            if (end > list_.keys[0].number && end <= size() && endsInsidePicture(end)) {
                list_.cut = "part of a picture is missing";
                dropFrom(end - 1);
            }
        }
        return std::move(list_);
    }

private:
    [[nodiscard]] std::int64_t size() const { return std::ssize(list_.packets); }

    void read() {
        const auto reaches = [](const AVPacket* packet, std::uint64_t offset) {
            return packet == nullptr ||
                   (packet->pos >= 0 && static_cast<std::uint64_t>(packet->pos) >= offset);
        };
        // A transport stream's packets have this flag at each join too.
        const bool heedsFlag = !isContainer(demuxer_.container(), "mpegts");
        for (;;) {
            const AVPacket* packet = demuxer_.next(stream_.index);
            while (openEnds_.size() < framing_.openEnds.size() &&
                   reaches(packet, framing_.openEnds[openEnds_.size()])) {
                openEnds_.push_back(size());
            }
            if (framing_.fault && reaches(packet, framing_.fault->offset)) {
                list_.cut = framing_.fault->cause;
            } else if (!demuxer_.damage().empty()) {
                list_.cut = demuxer_.damage();
            } else if (packet != nullptr && heedsFlag &&
                       (packet->flags & AV_PKT_FLAG_CORRUPT) != 0) {
                list_.cut = "part of a picture is missing";
            }
            if (packet == nullptr || list_.cut) {
                return;
            }
            add(*packet);
        }
    }

    void add(const AVPacket& packet) {
        if (packet.pos > anchor_.offset) {
            anchor_ = {size(),     packet.pos,  packet.pts,
                       packet.dts, packet.size, std::max<std::int64_t>(anchor_.offset, 0)};
        }
        if ((packet.flags & AV_PKT_FLAG_KEY) != 0) {
            list_.mayTurn =
                list_.keys.empty() ? mayAskForTurn(*stream_.codecpar, packet) : list_.mayTurn;
            list_.keys.push_back({size(), anchor_});
        }
        if (packet.dts != AV_NOPTS_VALUE) {
            if (clockRestarts(demuxer_.container(), lastTime_, packet.dts)) {
                list_.recordingOffsets.push_back(anchor_.offset);
            }
            lastTime_ = packet.dts;
        }
        list_.packets.push_back({packet.pts, packet.dts,
                                 list_.statesEnd ? 0 : counter_.count(packet),
                                 static_cast<std::uint32_t>(list_.recordingOffsets.size() - 1),
                                 (packet.flags & AV_PKT_FLAG_DISCARD) != 0});
        list_.regular = list_.regular && makesOnePicture(stream_.codecpar->codec_id, packet);
        // Less is a mark that the stream has ended.
        constexpr int leastPictureBytes = 13;
        lastIsMark_ = packet.size < leastPictureBytes;
        lastEndsInHeaders_ = !list_.statesEnd && endsInHeaders(stream_.codecpar->codec_id, packet);
    }

    void dropFrom(std::int64_t number) {
        list_.packets.resize(number > list_.keys[0].number ? static_cast<std::size_t>(number) : 0);
        while (list_.keys.size() > 1 && list_.keys.back().number >= number) {
            list_.keys.pop_back();
        }
    }

    /// These decoders read zeros past the end of a cut slice, and find no fault. Other bytes in
    /// their place make another picture of it, while a whole slice never reaches them.
    bool endsInsidePicture(std::int64_t end) {
        const AVCodecParameters& codec = *stream_.codecpar;
        if (codec.codec_id != AV_CODEC_ID_H264 && codec.codec_id != AV_CODEC_ID_HEVC) {
            return end == size() && lastEndsInHeaders_;
        }
        auto key = std::ranges::upper_bound(list_.keys, end - 1, {}, &PacketMark::number) - 1;
        std::optional<LastPicture> plain = lastPicture(*key, end, false);
        // One that is shown before its keyframe needs the group before, and a gradual refresh may
        // need several.
        for (std::ptrdiff_t back = 1;
             plain && plain->packet < (back == 1 ? end - 1 : 0) && key != list_.keys.begin();
             back *= 2) {
            key -= std::min(back, key - list_.keys.begin());
            plain = lastPicture(*key, end, false);
        }
        if (!plain) {
            return false; // Whoever reads the frame that is at fault is told.
        }
        const bool fields = codec.field_order > AV_FIELD_PROGRESSIVE;
        if (plain->packet < end - (fields || (lastIsMark_ && end == size()) ? 2 : 1)) {
            return true;
        }
        return lastPicture(*key, end, true) != plain;
    }

    struct LastPicture {
        std::int64_t packet = -1;
        std::vector<std::uint8_t> samples{};
        bool operator==(const LastPicture&) const = default;
    };

    /// The one that is stored last before `end`. Nothing if decoding fails.
    std::optional<LastPicture> lastPicture(const PacketMark& key, std::int64_t end,
                                           bool padded) try {
        Playhead playhead(input_, stream_, end, input_.threads);
        if (padded) {
            playhead.padLastPacket();
        }
        playhead.startAt(key);
        Owned<AVFrame> last;
        while (Owned<AVFrame> picture = playhead.next()) {
            if (!last || picture->pts > last->pts) {
                last = std::move(picture);
            }
        }
        return last ? LastPicture{last->pts, samplesOf(*last)} : LastPicture{};
    } catch (const BadPicture&) {
        return std::nullopt;
    }

    const VideoInput& input_;
    Demuxer& demuxer_;
    AVStream& stream_;
    Framing framing_;
    PictureCounter counter_;

    PacketList list_;
    /// How many packets come before each of the framing's.
    std::vector<std::int64_t> openEnds_;
    PacketMark::Anchor anchor_;
    std::int64_t lastTime_ = AV_NOPTS_VALUE;
    bool lastIsMark_ = false;
    bool lastEndsInHeaders_ = false;
};

} // namespace

PacketList listPackets(const VideoInput& input, Demuxer& demuxer, AVStream& stream) {
    return PacketLister(input, demuxer, stream).run();
}

bool clockRestarts(const AVFormatContext& container, std::int64_t from, std::int64_t to) {
    constexpr std::int64_t halfTheClock = std::int64_t{1} << 32;
    return from != AV_NOPTS_VALUE && isContainer(container, "mpegts,mpeg") &&
           (to < from || av_sat_sub64(to, from) > halfTheClock);
}

} // namespace txs::io::video

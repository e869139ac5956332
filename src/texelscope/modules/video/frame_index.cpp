#include "frame_index.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <string_view>

namespace txs::io::video {
namespace {

/// More than any codec holds back.
constexpr std::int64_t mostReordering = 64;
/// How many frames are decoded to see whether the container's order is the true one.
constexpr std::size_t trialFrames = 24;

struct PacketNote {
    std::int64_t pts = AV_NOPTS_VALUE;
    std::int64_t dts = AV_NOPTS_VALUE;
    bool hidden = false;
};

/// The numbers of the packets that make frames, in the order shown.
using Order = std::vector<std::size_t>;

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

class Indexer {
public:
    Indexer(const VideoInput& input, Demuxer& demuxer, AVStream& stream)
        : input_(input), demuxer_(demuxer), stream_(stream) {}

    FrameIndex run() {
        readPackets();
        if (!packets_.empty()) {
            order_ = orderByStamps();
            if (!regular_ || !confirmOrder()) {
                orderByDecoding();
            }
        }
        std::erase_if(order_, [&](std::size_t packet) { return packets_[packet].hidden; });
        if (cut_) {
            // A lost picture may belong before those that the decoder was still holding back.
            const auto held = static_cast<std::size_t>(stream_.codecpar->video_delay);
            order_.resize(order_.size() - std::min(held, order_.size()));
            index_.breakage = "the video is cut short or damaged at frame " +
                              std::to_string(order_.size()) + " (" + *cut_ + "); copy it again";
        }
        if (order_.empty()) {
            throw Error(index_.breakage.empty() ? "the video has no frame; export it again"
                                                : index_.breakage);
        }
        numberFrames();
        stampFrames();
        return std::move(index_);
    }

private:
    void readPackets() {
        std::int64_t lastOffset = -1;
        for (;;) {
            const AVPacket* packet = demuxer_.next(stream_.index);
            if (!demuxer_.damage().empty()) {
                cut_ = demuxer_.damage();
            } else if (packet != nullptr && (packet->flags & AV_PKT_FLAG_CORRUPT) != 0) {
                cut_ = "part of a picture is missing";
            }
            if (packet == nullptr || cut_) {
                break;
            }
            if ((packet->flags & AV_PKT_FLAG_KEY) != 0) {
                keys_.push_back({static_cast<std::int64_t>(packets_.size()),
                                 packet->pos > lastOffset ? packet->pos : -1, packet->pts,
                                 packet->dts});
            }
            lastOffset = std::max(lastOffset, packet->pos);
            packets_.push_back(
                {packet->pts, packet->dts, (packet->flags & AV_PKT_FLAG_DISCARD) != 0});
            allHavePts_ = allHavePts_ && packet->pts != AV_NOPTS_VALUE;
            regular_ = regular_ && makesOnePicture(stream_.codecpar->codec_id, *packet);
        }
        if (keys_.empty()) {
            keys_.emplace_back();
        }
        if (!cut_ && endsBeforeItsHeaderSays()) {
            cut_ = "its end is missing";
        }
    }

    /// An AVI that is cut between two chunks reads like a whole one, but has lost its index.
    [[nodiscard]] bool endsBeforeItsHeaderSays() const {
        if (std::string_view(demuxer_.container().iformat->name) != "avi") {
            return false;
        }
        std::array<std::uint8_t, 4> length{};
        input_.read(4, length.size(), length.data());
        const std::uint32_t claimed = AV_RL32(length.data());
        // One that was written to a pipe claims no length.
        return claimed != std::numeric_limits<std::uint32_t>::max() && claimed > input_.size;
    }

    [[nodiscard]] std::size_t firstKey() const { return static_cast<std::size_t>(keys_[0].number); }

    [[nodiscard]] Order orderByStamps() const {
        Order order(packets_.size() - firstKey());
        std::iota(order.begin(), order.end(), firstKey());
        if (allHavePts_) {
            std::stable_sort(order.begin(), order.end(), [&](std::size_t one, std::size_t other) {
                return packets_[one].pts < packets_[other].pts;
            });
        }
        return order;
    }

    /// Also drops the frames at the start that need pictures from before it.
    bool confirmOrder() {
        const AVCodecParameters& codec = *stream_.codecpar;
        const bool reorders = codec.video_delay > 0;
        if (reorders && !allHavePts_) {
            return false;
        }
        for (std::size_t i = 0; i < order_.size(); ++i) {
            const auto moved = static_cast<std::int64_t>(order_[i] - firstKey() - i);
            const bool tied =
                allHavePts_ && i > 0 && packets_[order_[i]].pts == packets_[order_[i - 1]].pts;
            if (std::abs(moved) > mostReordering || (tied && reorders)) {
                return false;
            }
        }
        // The two fields of a picture may be two packets.
        const bool fields = codec.field_order > AV_FIELD_PROGRESSIVE;
        const bool stampsInStoredOrder = std::is_sorted(order_.begin(), order_.end());
        const bool doubtful = fields || reorders == stampsInStoredOrder;
        return (!doubtful && order_[0] == firstKey()) || startMatches();
    }

    bool startMatches() {
        const Order seen = decode(trialFrames);
        const auto first = std::find(order_.begin(), order_.end(), seen.empty() ? 0 : seen[0]);
        if (seen.empty() || first - order_.begin() > mostReordering ||
            std::mismatch(seen.begin(), seen.end(), first, order_.end()).first != seen.end()) {
            return false;
        }
        order_.erase(order_.begin(), first);
        return true;
    }

    void orderByDecoding() {
        order_ = decode(packets_.size());
        if (fault_) {
            cut_.reset();
            index_.breakage = describeDamage(order_.size(), *fault_);
        }
    }

    Order decode(std::size_t most) {
        Playhead playhead(input_, stream_, static_cast<std::int64_t>(packets_.size()));
        playhead.startAt(keys_[0]);
        Order seen;
        std::vector<bool> used(packets_.size());
        fault_.reset();
        try {
            for (Owned<AVFrame> picture; seen.size() < most && (picture = playhead.next());) {
                const auto packet = static_cast<std::size_t>(picture->pts);
                if (packet >= used.size() || used[packet]) {
                    throw BadPicture("a picture has no packet of its own");
                }
                used[packet] = true;
                seen.push_back(packet);
            }
        } catch (const BadPicture& bad) {
            fault_ = bad.what();
        }
        return seen;
    }

    void numberFrames() {
        index_.frameOf.assign(packets_.size(), FrameIndex::notShown);
        for (std::size_t frame = 0; frame < order_.size(); ++frame) {
            index_.frameOf[order_[frame]] = static_cast<std::uint32_t>(frame);
        }
        index_.keys = {{keys_[0], 0}};
        for (const PacketMark& key : keys_) {
            const std::uint32_t frame = index_.frameOf[static_cast<std::size_t>(key.number)];
            if (frame != FrameIndex::notShown && frame > index_.keys.back().frame) {
                index_.keys.push_back({key, frame});
            }
        }
        if (firstKey() > 0) {
            input_.notice("it starts between two keyframes, so frame 0 is the first that can be "
                          "decoded");
        }
    }

    /// Where the container has no time for a frame, or its clock jumps back, the rate stands in.
    void stampFrames() {
        const AVRational rate = av_guess_frame_rate(&demuxer_.container(), &stream_, nullptr);
        const std::int64_t usual =
            av_rescale_q(1, rate.num > 0 && rate.den > 0 ? av_inv_q(rate) : AVRational{1, 25},
                         stream_.time_base);
        const bool byPts = std::all_of(order_.begin(), order_.end(), [&](std::size_t packet) {
            return packets_[packet].pts != AV_NOPTS_VALUE;
        });
        Order stored = order_;
        std::sort(stored.begin(), stored.end());
        // Some tools write the times in the order stored, whatever the order shown.
        const bool asStored =
            !byPts || std::is_sorted(stored.begin(), stored.end(), [&](auto one, auto other) {
                return packets_[one].pts < packets_[other].pts;
            });
        std::vector<std::int64_t>& stamps = index_.stamps;
        std::int64_t shift = 0;
        bool clockSeen = false;
        for (const std::size_t packet : asStored ? stored : order_) {
            const std::int64_t own = byPts ? packets_[packet].pts : packets_[packet].dts;
            const std::int64_t following = stamps.empty() ? 0 : av_sat_add64(stamps.back(), usual);
            if (own != AV_NOPTS_VALUE && !stamps.empty() && !clockSeen) {
                shift = av_sat_sub64(following, own);
            } else if (own != AV_NOPTS_VALUE && clockSeen &&
                       av_sat_add64(own, shift) < stamps.back()) {
                shift = av_sat_sub64(following, own);
                input_.notice("its clock jumps back, so the times go on from the frame before");
            }
            clockSeen = clockSeen || own != AV_NOPTS_VALUE;
            stamps.push_back(own == AV_NOPTS_VALUE ? following : av_sat_add64(own, shift));
        }
    }

    const VideoInput& input_;
    Demuxer& demuxer_;
    AVStream& stream_;

    std::vector<PacketNote> packets_;
    std::vector<PacketMark> keys_;
    bool allHavePts_ = true;
    /// Each packet is known to make one picture.
    bool regular_ = true;
    /// What is wrong with the container after the last packet, and with the last decoding.
    std::optional<std::string> cut_;
    std::optional<std::string> fault_;
    Order order_;
    FrameIndex index_;
};

} // namespace

FrameIndex indexFrames(const VideoInput& input, Demuxer& demuxer, AVStream& stream) {
    return Indexer(input, demuxer, stream).run();
}

std::string describeDamage(std::size_t frame, const std::string& detail) {
    return "the video is damaged at frame " + std::to_string(frame) + " (" + detail +
           "); copy it again, or keep what can be seen with: ffmpeg -i IN -c:v ffv1 OUT.mkv";
}

} // namespace txs::io::video

#include "frame_index.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "packet_list.hpp"

namespace txs::io::video {
namespace {

/// More than any codec holds back.
constexpr std::int64_t mostReordering = 64;
/// How many frames are decoded to see whether the container's order is the true one.
constexpr std::size_t trialFrames = 24;

/// The numbers of the packets that make frames, in the order shown.
using Order = std::vector<std::size_t>;

class Indexer {
public:
    Indexer(const VideoInput& input, Demuxer& demuxer, AVStream& stream)
        : input_(input), demuxer_(demuxer), stream_(stream),
          list_(listPackets(input, demuxer, stream)),
          allHavePts_(std::ranges::none_of(
              packets_, [](const PacketNote& packet) { return packet.pts == AV_NOPTS_VALUE; })) {}

    FrameIndex run() {
        if (!packets_.empty()) {
            order_ = orderByStamps();
            if (!list_.regular || !confirmOrder()) {
                orderByDecoding();
            }
        }
        if (!list_.statesEnd && !cut_ && !fault_ && skipsPicturesAtItsEnd()) {
            cut_ = "its end is missing";
        }
        std::erase_if(order_, [&](std::size_t packet) { return packets_[packet].hidden; });
        if (cut_) {
            // A lost picture may belong before those that the decoder was still holding back.
            order_.resize(order_.size() - heldBack());
            index_.breakage = "the video is cut short or damaged at frame " +
                              std::to_string(order_.size()) + " (" + *cut_ + "); copy it again";
        }
        if (order_.empty()) {
            throw Error(index_.breakage.empty() ? "the video has no frame; export it again"
                                                : index_.breakage);
        }
        index_.mayTurn = list_.mayTurn;
        numberFrames();
        stampFrames();
        return std::move(index_);
    }

private:
    [[nodiscard]] std::size_t heldBack() const {
        return std::min(static_cast<std::size_t>(stream_.codecpar->video_delay), order_.size());
    }

    /// A stream that is cut between two packets may have lost pictures that are shown before its
    /// last ones. That shows where the pictures had kept an even pace until then.
    [[nodiscard]] bool skipsPicturesAtItsEnd() const {
        if (order_.empty() || (list_.countStep == 0 && !allHavePts_)) {
            return false;
        }
        const auto stepTo = [&](std::size_t frame) {
            const PacketNote& from = packets_[order_[frame - 1]];
            const PacketNote& to = packets_[order_[frame]];
            return list_.countStep > 0 ? to.count - from.count : av_sat_sub64(to.pts, from.pts);
        };
        const std::size_t tail = std::max<std::size_t>(order_.size() - heldBack(), 1);
        std::vector<std::int64_t> steps;
        for (std::size_t frame = tail - 1; frame > 0 && steps.size() < trialFrames; --frame) {
            if (stepTo(frame) > 0) {
                steps.push_back(stepTo(frame));
            }
        }
        if (steps.empty()) {
            steps.push_back(list_.countStep > 0 ? list_.countStep : usualInterval());
        }
        const auto [least, most] = std::ranges::minmax(steps);
        for (std::size_t frame = tail; most - least <= least / 8 && frame < order_.size();
             ++frame) {
            if (av_sat_sub64(stepTo(frame), most) > most / 2) {
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] std::int64_t usualInterval() const {
        const AVRational rate = av_guess_frame_rate(&demuxer_.container(), &stream_, nullptr);
        return av_rescale_q(1, rate.num > 0 && rate.den > 0 ? av_inv_q(rate) : AVRational{1, 25},
                            stream_.time_base);
    }

    [[nodiscard]] auto timeOf(std::size_t packet) const {
        return std::tuple(packets_[packet].recording, packets_[packet].pts);
    }

    [[nodiscard]] std::size_t firstKey() const { return static_cast<std::size_t>(keys_[0].number); }

    [[nodiscard]] Order orderByStamps() const {
        Order order(packets_.size() - firstKey());
        std::iota(order.begin(), order.end(), firstKey());
        if (allHavePts_) {
            std::stable_sort(order.begin(), order.end(), [&](std::size_t one, std::size_t other) {
                return timeOf(one) < timeOf(other);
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
            const bool tied = allHavePts_ && i > 0 && timeOf(order_[i]) == timeOf(order_[i - 1]);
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
        Playhead playhead(input_, stream_, std::ssize(packets_), input_.threads);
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
        const std::int64_t usual = usualInterval();
        const bool byPts = std::all_of(order_.begin(), order_.end(), [&](std::size_t packet) {
            return packets_[packet].pts != AV_NOPTS_VALUE;
        });
        Order stored = order_;
        std::sort(stored.begin(), stored.end());
        // Some tools write the times in the order stored, whatever the order shown.
        const bool asStored =
            !byPts || std::is_sorted(stored.begin(), stored.end(), [&](auto one, auto other) {
                return timeOf(one) < timeOf(other);
            });
        std::vector<std::int64_t>& stamps = index_.stamps;
        // The sound goes by the times at which pictures are shown, which are a little later.
        const PacketNote& first = packets_[stored[0]];
        const std::int64_t delay =
            byPts || first.pts == AV_NOPTS_VALUE || first.dts == AV_NOPTS_VALUE
                ? 0
                : av_sat_sub64(first.pts, first.dts);
        std::int64_t shift = 0;
        std::optional<std::uint32_t> recording;
        for (const std::size_t number : asStored ? stored : order_) {
            const PacketNote& packet = packets_[number];
            const std::int64_t following = stamps.empty() ? 0 : av_sat_add64(stamps.back(), usual);
            if (!byPts && packet.dts == AV_NOPTS_VALUE) {
                stamps.push_back(following);
                continue;
            }
            const std::int64_t own = byPts ? packet.pts : av_sat_add64(packet.dts, delay);
            if (!stamps.empty() &&
                (recording != packet.recording || av_sat_add64(own, shift) < stamps.back())) {
                shift = av_sat_sub64(following, own);
                if (recording) {
                    input_.notice("its clock jumps back, so the times go on from the frame before");
                }
            }
            if (std::exchange(recording, packet.recording) != packet.recording) {
                index_.recordings.push_back({list_.recordingOffsets[packet.recording], shift});
            }
            stamps.push_back(av_sat_add64(own, shift));
        }
    }

    const VideoInput& input_;
    Demuxer& demuxer_;
    AVStream& stream_;

    PacketList list_;
    const std::vector<PacketNote>& packets_ = list_.packets;
    const std::vector<PacketMark>& keys_ = list_.keys;
    std::optional<std::string>& cut_ = list_.cut;
    bool allHavePts_;
    /// What was wrong with the last decoding.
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

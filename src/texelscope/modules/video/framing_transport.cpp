// The MPEG transport stream: ITU-T H.222.0.

#include <map>

#include "framing.hpp"

namespace txs::io::video {
namespace {

constexpr std::size_t transportBytes = 188;
constexpr std::uint64_t syncByte = 0x47;

struct TransportPacket {
    explicit TransportPacket(std::string_view text) {
        const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
        markedBad = (bytes[1] & 0x80) != 0;
        startsUnit = (bytes[1] & 0x40) != 0;
        pid = AV_RB16(bytes + 1) & 0x1FFF;
        counter = bytes[3] & 0xF;
        std::size_t header = 4;
        if ((bytes[3] & 0x20) != 0) {
            const std::size_t length = std::min<std::size_t>(bytes[4], transportBytes - 5);
            header += 1 + length;
            restartsCounter = length > 0 && (bytes[5] & 0x80) != 0;
            constexpr std::size_t withClockAlone = 7;
            stuffed = length == 0 || bytes[5] == 0 ||
                      (length > withClockAlone && bytes[header - 1] == 0xFF);
        }
        payload = (bytes[3] & 0x10) != 0 ? text.substr(header) : std::string_view();
    }

    /// Whether it starts a PES packet, which holds a picture or some sound.
    [[nodiscard]] bool startsPes() const {
        return startsUnit && payload.size() >= 9 && field(0, 3) == 1;
    }
    [[nodiscard]] bool startsVideo() const { return startsPes() && field(3, 1) >> 4 == 0xE; }
    /// 0 where it is left open.
    [[nodiscard]] std::uint64_t pesBytes() const {
        return startsPes() && field(4, 2) > 0 ? 6 + field(4, 2) : 0;
    }
    [[nodiscard]] std::optional<std::int64_t> decodingTime() const {
        const std::uint64_t times = startsPes() ? field(7, 1) >> 6 : 0;
        const std::size_t at = times == 3 ? 14 : 9;
        if (times < 2 || payload.size() < at + 5) {
            return std::nullopt;
        }
        return static_cast<std::int64_t>((field(at, 1) & 0xE) << 29 | field(at + 1, 2) >> 1 << 15 |
                                         field(at + 3, 2) >> 1);
    }

    int pid = 0;
    int counter = 0;
    bool markedBad = false;
    bool startsUnit = false;
    bool restartsCounter = false;
    /// It is filled up, as the last of a PES packet nearly always has to be.
    bool stuffed = false;
    std::string_view payload;

private:
    [[nodiscard]] std::uint64_t field(std::size_t at, std::size_t count) const {
        return loadUnsigned(payload.data() + at, count, std::endian::big);
    }
};

class TransportWalk {
public:
    TransportWalk(FileBytes& file, int pid) : file_(file), pid_(pid) {}

    Framing run() {
        std::uint64_t at = 0;
        std::size_t stride = 0;
        for (; at < file_.size() && (stride = strideAt(at)) == 0; ++at) {
        }
        // In M2TS, the four bytes of a time come before each packet.
        const std::size_t before = stride == 192 ? 4 : 0;
        for (; stride != 0 && at < file_.size() + before; at += stride) {
            const std::string_view bytes = file_.at(at, transportBytes);
            if (bytes.size() < transportBytes) {
                return failed(Framing::cutAt(pictureStart_));
            }
            if (static_cast<std::uint8_t>(bytes[0]) != syncByte) {
                return failed(Framing::brokenAt(pictureStart_));
            }
            if (!take(TransportPacket(bytes), at - std::min<std::uint64_t>(at, before))) {
                return failed(Framing::brokenAt(pictureStart_, "some of its packets are lost"));
            }
        }
        for (const auto& [pid, stream] : streams_) {
            if (stream.bytesLeft > 0) {
                return failed(Framing::cutAt(pictureStart_));
            }
            if (stream.isVideo && stream.first > pictureStart_) {
                return failed(Framing::brokenAt(stream.first, "it goes on in another stream"));
            }
        }
        noteEnd(file_.size());
        return {.openEnds = openEnds_};
    }

private:
    struct Stream {
        std::uint64_t first = 0;
        bool isVideo = false;
        int counter = -1;
        /// Of a PES packet that states its length.
        std::uint64_t bytesLeft = 0;
    };

    /// From one packet to the next, or 0 if none starts there.
    std::size_t strideAt(std::uint64_t at) {
        for (const std::size_t stride : {transportBytes, std::size_t{192}, std::size_t{204}}) {
            std::size_t found = 0;
            constexpr std::size_t enough = 8;
            while (found < enough && file_.big(at + found * stride, 1) == syncByte) {
                ++found;
            }
            if (found == enough || (found > 1 && at + found * stride >= file_.size())) {
                return stride;
            }
        }
        return 0;
    }

    /// False if some of the video is lost before it.
    bool take(const TransportPacket& packet, std::uint64_t at) {
        if (packet.payload.empty()) {
            return true;
        }
        Stream& stream = streams_.try_emplace(packet.pid, Stream{.first = at}).first->second;
        if (packet.pid == pid_) {
            const bool follows = stream.counter < 0 || packet.counter == (stream.counter + 1) % 16;
            if (packet.markedBad || (!follows && !packet.restartsCounter && !isJoin(packet))) {
                return false;
            }
            if (!follows) {
                noteEnd(at);
            }
            notePicture(packet, at, stream);
        }
        stream.counter = packet.counter;
        stream.isVideo = stream.isVideo || packet.startsVideo();
        stream.bytesLeft = packet.startsUnit ? packet.pesBytes() : stream.bytesLeft;
        stream.bytesLeft -= std::min<std::uint64_t>(stream.bytesLeft, packet.payload.size());
        return true;
    }

    void notePicture(const TransportPacket& packet, std::uint64_t at, const Stream& stream) {
        if (packet.startsUnit) {
            pictureStart_ = at;
        }
        if (const std::optional<std::int64_t> time = packet.decodingTime()) {
            interval_ = time_ && *time > *time_ ? *time - *time_ : interval_;
            time_ = time;
        }
        const std::uint64_t left = packet.startsUnit ? packet.pesBytes() : stream.bytesLeft;
        pictureEnded_ = left > 0 ? left <= packet.payload.size() : packet.stuffed;
    }

    /// Where packets are lost, time has passed. Where recordings are joined, the clock goes back
    /// or straight on, or else the counters of the video and the program table both start afresh.
    bool isJoin(const TransportPacket& packet) {
        const std::optional<std::int64_t> time = packet.decodingTime();
        const auto table = streams_.find(0);
        return time && time_ &&
               (*time - *time_ <= interval_ * 3 / 2 ||
                (packet.counter == 0 && table != streams_.end() && table->second.counter == 0));
    }

    void noteEnd(std::uint64_t at) {
        if (!pictureEnded_) {
            openEnds_.push_back(at);
        }
    }

    [[nodiscard]] Framing failed(Framing framing) const {
        framing.openEnds = openEnds_;
        return framing;
    }

    FileBytes& file_;
    int pid_;
    std::map<int, Stream> streams_;
    std::vector<std::uint64_t> openEnds_;

    // Of the video's latest PES packet.
    std::uint64_t pictureStart_ = 0;
    bool pictureEnded_ = true;
    std::optional<std::int64_t> time_;
    std::int64_t interval_ = 0;
};

} // namespace

Framing checkTransportStream(FileBytes& file, int pid) {
    return TransportWalk(file, pid).run();
}

} // namespace txs::io::video

// Matroska and WebM: RFC 9559, and RFC 8794 for their elements.

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include <libdeflate.h>

#include "framing.hpp"

namespace txs::io::video {
namespace {

enum ElementId : std::uint32_t {
    EbmlHeader = 0x1A45DFA3,
    Segment = 0x18538067,
    Tracks = 0x1654AE6B,
    TrackEntry = 0xAE,
    TrackNumber = 0xD7,
    Cluster = 0x1F43B675,
    BlockGroup = 0xA0,
    Block = 0xA1,
    SimpleBlock = 0xA3,
    Checksum = 0xBF,
    Padding = 0xEC,
};

/// SeekHead, Info, Cues, Attachments, Chapters, Tags and a signature.
constexpr std::array<std::uint32_t, 7> besideClusters{
    0x114D9B74, 0x1549A966, 0x1C53BB6B, 0x1941A469, 0x1043A770, 0x1254C367, 0x1B538667};
/// Timestamp, Position, PrevSize, EncryptedBlock and SilentTracks.
constexpr std::array<std::uint32_t, 5> besideBlocks{0xE7, 0xA7, 0xAB, 0xAF, 0x5854};

struct Element {
    /// 0 if these bytes start none.
    std::uint32_t id = 0;
    std::uint64_t data = 0;
    /// Past the file's end if it is cut. That of `data` where the size is left open.
    std::uint64_t end = 0;
    bool sized = true;
};

class MatroskaWalk {
public:
    explicit MatroskaWalk(FileBytes& file) : file_(file) {}

    /// A recorder leaves the sizes of the segment and its clusters open, so their children are
    /// taken as one run.
    Framing run() {
        std::uint64_t segmentEnd = 0;
        std::uint64_t at = 0;
        while (at < file_.size() && (segmentEnd == 0 || at < segmentEnd)) {
            const Element element = elementAt(at);
            const bool open = element.id == Segment || element.id == Cluster;
            if (!open && element.end > file_.size()) {
                return segmentEnd == 0 || segmentEnd > file_.size() ? Framing::cutAt(at)
                                                                    : Framing::brokenAt(at);
            }
            if ((!open && !element.sized) || (at < clusterEnd_ && element.end > clusterEnd_) ||
                !makesSense(element)) {
                return Framing::brokenAt(at);
            }
            if (element.id == Segment && element.end > element.data) {
                segmentEnd = element.end;
            } else if (element.id == Cluster) {
                clusterEnd_ = element.end;
                if (!checksumHolds(element)) {
                    return Framing::brokenAt(at, "a checksum fails");
                }
            }
            at = open ? element.data : element.end;
        }
        return std::max(segmentEnd, clusterEnd_) > file_.size()
                   ? Framing::cutAt(at)
                   : Framing{.statesEnd = segmentEnd != 0};
    }

private:
    /// Of the number that starts there: from 1 to 8 bytes, or 9 if it is none.
    std::size_t widthAt(std::uint64_t at) {
        return at >= file_.size() ? 1
                                  : 1 + static_cast<std::size_t>(std::countl_zero(
                                            static_cast<std::uint8_t>(file_.big(at, 1))));
    }

    static std::uint64_t valueBits(std::size_t width) {
        return (std::uint64_t{1} << 7 * width) - 1;
    }

    Element elementAt(std::uint64_t at) {
        const std::size_t idWidth = widthAt(at);
        const std::size_t sizeWidth = widthAt(at + idWidth);
        if (idWidth > 4 || sizeWidth > 8) {
            return {.data = at, .end = at};
        }
        const std::uint64_t data = at + idWidth + sizeWidth;
        const std::uint64_t size = file_.big(at + idWidth, sizeWidth) & valueBits(sizeWidth);
        const bool sized = size != valueBits(sizeWidth);
        return {static_cast<std::uint32_t>(file_.big(at, idWidth)), data,
                sized ? data + size : data, sized};
    }

    bool makesSense(const Element& element) {
        const auto isAmong = [&](const auto& ids) {
            return std::ranges::find(ids, element.id) != ids.end();
        };
        switch (element.id) {
        case EbmlHeader:
        case Segment:
        case Cluster:
        case Checksum:
        case Padding:
            return true;
        case Tracks:
            return forEachChild(element, TrackEntry, [&](const Element& entry) {
                return forEachChild(entry, TrackNumber, [&](const Element& number) {
                    tracks_.insert(
                        file_.big(number.data, std::min<std::size_t>(number.end - number.data, 8)));
                    return true;
                });
            });
        case BlockGroup:
            return forEachChild(element, Block,
                                [&](const Element& block) { return namesATrack(block); });
        case SimpleBlock:
            return namesATrack(element);
        default:
            return isAmong(besideClusters) || isAmong(besideBlocks);
        }
    }

    /// False unless the children fill it, and `visit` is true of each that has this id.
    template <typename Visit> bool forEachChild(const Element& parent, ElementId id, Visit visit) {
        for (std::uint64_t at = parent.data; at < parent.end;) {
            const Element child = elementAt(at);
            if (child.id == 0 || child.end > parent.end || (child.id == id && !visit(child))) {
                return false;
            }
            at = child.end;
        }
        return true;
    }

    bool namesATrack(const Element& block) {
        const std::size_t width = widthAt(block.data);
        // The tracks may be listed after the clusters.
        return width <= 8 && (tracks_.empty() ||
                              tracks_.contains(file_.big(block.data, width) & valueBits(width)));
    }

    bool checksumHolds(const Element& cluster) {
        const Element first = elementAt(cluster.data);
        if (!cluster.sized || cluster.end > file_.size() || first.id != Checksum) {
            return true;
        }
        const std::uint64_t stated = file_.little(first.data, 4);
        std::uint32_t sum = 0;
        for (std::uint64_t at = first.end; at < cluster.end;) {
            const std::string_view bytes =
                file_.at(at, std::min<std::uint64_t>(cluster.end - at, 256 << 10));
            sum = libdeflate_crc32(sum, bytes.data(), bytes.size());
            at += bytes.size();
        }
        return sum == stated;
    }

    FileBytes& file_;
    std::set<std::uint64_t> tracks_;
    std::uint64_t clusterEnd_ = 0;
};

} // namespace

Framing checkMatroska(FileBytes& file) {
    return MatroskaWalk(file).run();
}

} // namespace txs::io::video

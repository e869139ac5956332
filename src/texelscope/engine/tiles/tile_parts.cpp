#include "engine/tiles/tile_parts.hpp"

#include <cstring>
#include <type_traits>

#include "core/error.hpp"

namespace txs::engine {
namespace {

constexpr std::string_view partsSignature = "texelscope tiles 1\n";

struct PartWriter {
    std::string bytes{partsSignature};

    template <typename Plain> void plain(Plain& value) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    template <typename Item> void length(std::vector<Item>& list) {
        std::uint64_t count = list.size();
        plain(count);
    }
};

struct PartReader {
    std::string_view bytes;

    static void require(bool sound) {
        if (!sound) {
            throw Error(
                "a part of the tiles is damaged, or from another release; measure it again");
        }
    }
    template <typename Plain> void plain(Plain& value) {
        require(bytes.size() >= sizeof value);
        std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
        bytes.remove_prefix(sizeof value);
    }
    template <typename Item> void length(std::vector<Item>& list) {
        std::uint64_t count = 0;
        plain(count);
        require(count <= bytes.size() / sizeof count);
        list.resize(count);
    }
};

/// The one layout, for reading and for writing.
template <typename Stream> struct PartLayout {
    Stream& stream;

    template <typename... Fields> void fields(Fields&... each) { (pass(each), ...); }

    template <typename Plain> void pass(Plain& value) {
        static_assert(std::is_trivially_copyable_v<Plain>);
        stream.plain(value);
    }
    template <typename Item> void pass(std::vector<Item>& list) {
        stream.length(list);
        for (Item& item : list) {
            pass(item);
        }
    }
    void pass(bool& flag) {
        std::uint8_t byte = flag ? 1 : 0;
        stream.plain(byte);
        flag = byte != 0;
    }
    void pass(ChannelStatistics& of) {
        fields(of.integral, of.count, of.integerSum, of.integerSquares, of.floatSum,
               of.floatDeviations, of.min, of.max);
    }
    void pass(ValueCounts::Entry& of) { fields(of.value, of.count); }
    void pass(Tally& of) { fields(of.count, of.nonzero, of.quantiles, of.values.entries); }
    void pass(PartTotals::OfRegion& of) { fields(of.region, of.tiles, of.pieces, of.tallies); }
    void pass(PartTotals& of) {
        fields(of.index, of.parts, of.tileCount, of.regionCount, of.regions);
    }
};

} // namespace

void TileParts::keep(std::size_t frame, PartTotals totals) {
    const std::scoped_lock lock(mutex_);
    frames_[frame].push_back(std::move(totals));
}

std::span<const PartTotals> TileParts::of(std::size_t frame) const {
    const auto found = frames_.find(frame);
    return found == frames_.end() ? std::span<const PartTotals>() : found->second;
}

std::string TileParts::toBytes() {
    PartWriter writer;
    for (auto& [frame, parts] : frames_) {
        for (PartTotals& part : parts) {
            std::uint64_t number = frame;
            PartLayout<PartWriter>{writer}.fields(number, part);
        }
    }
    return std::move(writer.bytes);
}

void TileParts::addBytes(std::string_view bytes) {
    PartReader::require(bytes.starts_with(partsSignature));
    for (PartReader reader{bytes.substr(partsSignature.size())}; !reader.bytes.empty();) {
        std::uint64_t frame = 0;
        PartTotals part;
        PartLayout<PartReader>{reader}.fields(frame, part);
        keep(frame, std::move(part));
    }
}

} // namespace txs::engine

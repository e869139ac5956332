#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "io/image/samples.hpp"
#include "io/image/zarr/codecs.hpp"
#include "io/image/zarr/node.hpp"

namespace txs::io {

/// One number for each axis of an array.
using ZarrIndex = std::vector<std::uint64_t>;

/// Throws Error unless each is a whole number.
ZarrIndex zarrIndexOf(JsonValue list);

/// The chunks of one array. Threads may share it.
class ZarrArray {
public:
    /// Refuses a chunk of over `maxSamples`. Throws BadImage, or Error for a fault in the metadata.
    ZarrArray(ZarrStore store, const ZarrNode& node, std::uint64_t maxSamples);

    /// Its samples as `type` has them, or nothing if it is absent, and so all `fill`.
    [[nodiscard]] std::optional<Buffer> readChunk(const ZarrIndex& place) const;

    ZarrIndex shape;
    /// Within a shard, if it has those.
    ZarrIndex chunk;
    /// Of the samples in a chunk.
    ZarrIndex strides;
    StoredType type;
    Number fill;

private:
    struct Shard {
        std::string key;
        std::optional<InputFile> file;
        /// An offset and a size for each chunk.
        Buffer index{};
    };

    void readVersion2(const JsonObject& description, ZarrIndex& order);
    void readVersion3(const JsonObject& description, ZarrIndex& order);
    void readCodecs(JsonValue list, ZarrIndex& order);
    void readSharding(const JsonObject& settings, ZarrIndex& order);
    [[nodiscard]] std::string keyOf(const ZarrIndex& place) const;
    [[nodiscard]] std::shared_ptr<const Shard> shardAt(const std::string& key) const;
    [[nodiscard]] std::optional<Buffer> codedChunk(const std::string& key,
                                                   std::uint64_t inShard) const;

    ZarrStore store_;
    std::string keyStart_;
    char separator_ = '.';
    std::vector<ZarrCodec> codecs_;
    std::size_t chunkBytes_ = 0;
    /// Empty where there are no shards.
    ZarrIndex chunksInShard_;
    std::vector<ZarrCodec> indexCodecs_;
    std::size_t indexBytes_ = 0;
    bool indexFirst_ = false;
    mutable std::mutex mutex_;
    /// The latest few.
    mutable std::deque<std::shared_ptr<const Shard>> shards_;
};

} // namespace txs::io

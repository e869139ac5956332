#include "io/image/zarr/array.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "core/error.hpp"
#include "io/bytes.hpp"
#include "io/image/decoder.hpp"
#include "io/image/npy_header.hpp"

namespace txs::io {
namespace {

constexpr std::size_t shardEntryBytes = 16;

void requireOfArray(bool holds, std::string_view what) {
    if (!holds) {
        throw Error(fmt::format("{} cannot be right", what));
    }
}

std::uint64_t productOf(const ZarrIndex& lengths) {
    return std::accumulate(lengths.begin(), lengths.end(), std::uint64_t{1}, saturatingProduct);
}

/// From a name such as "uint16".
StoredType zarr3Type(const std::string& name) {
    const std::size_t digits = std::min(name.find_first_of("123468"), name.size());
    const std::string kind = name.substr(0, digits);
    unsigned bits = 8;
    std::from_chars(name.data() + digits, name.data() + name.size(), bits);
    if (kind != "bool" && kind != "uint" && kind != "int" && kind != "float" && kind != "complex") {
        failUnsupported(fmt::format("the Zarr type '{}'", printableExcerpt(name)));
    }
    return npyType(fmt::format("'<{}{}'", kind.front(), bits / 8));
}

/// A complex one's is a pair, and a float's may be its bits in hexadecimal.
Number zarrFill(JsonValue stated, StoredType type) {
    const JsonValue value = stated.isArray() ? stated.first() : stated;
    if (value.isNull() || value.isBoolean()) {
        return value.boolean(false) ? 1.0 : 0.0;
    }
    const std::string text = value.text();
    if (std::uint64_t bits = 0; text.starts_with("0x") && type.bytes <= sizeof bits) {
        std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16);
        Image sample({1, 1, 1, type.readAs()});
        type.bigEndian = false;
        decodeSamples(reinterpret_cast<const std::uint8_t*>(&bits), type, 1, sample.view().data);
        return exactSampleAt(sample.view(), 0, 0, 0);
    }
    const std::optional<Number> number = Number::parse(text);
    requireOfArray(number && (isFloating(type.readAs()) || holdsValue(type.readAs(), *number)),
                   "its fill_value");
    return number.value();
}

} // namespace

ZarrIndex zarrIndexOf(JsonValue list) {
    constexpr std::size_t mostAxes = 32;
    requireOfArray(list.isArray() && list.size() <= mostAxes, "a list of lengths");
    ZarrIndex numbers;
    for (const JsonValue item : list) {
        const double number = item.number();
        requireOfArray(number >= 0 && number < 0x1p53 && number == std::floor(number), "a length");
        numbers.push_back(static_cast<std::uint64_t>(number));
    }
    return numbers;
}

ZarrArray::ZarrArray(ZarrStore store, const ZarrNode& node, std::uint64_t maxSamples)
    : shape(zarrIndexOf(node.description().required("shape"))), store_(std::move(store)),
      keyStart_(node.path()) {
    // The axes of a chunk as it is stored, the slowest first.
    ZarrIndex order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    node.version() == 2 ? readVersion2(node.description(), order)
                        : readVersion3(node.description(), order);
    requireOfArray(chunk.size() == shape.size() && productOf(chunk) > 0, "its chunks' shape");
    requireOfArray(separator_ == '.' || separator_ == '/', "its separator");
    if (productOf(chunk) > maxSamples) {
        throw BadImage(fmt::format("a chunk of {} is over the limit of {} samples; raise "
                                   "--max-pixels if the store is sound",
                                   fmt::join(chunk, "x"), maxSamples));
    }
    if (std::ranges::count_if(codecs_, [](ZarrCodec codec) { return codec != ZarrCodec::Crc32c; }) >
        1) {
        failUnsupported("a Zarr chunk that is compressed twice");
    }
    fill = zarrFill(node.description()["fill_value"], type);
    strides.resize(shape.size());
    std::uint64_t samples = 1;
    for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
        strides[*axis] = samples;
        samples *= chunk[*axis];
    }
    chunkBytes_ = samples * type.bytes;
}

void ZarrArray::readVersion2(const JsonObject& description, ZarrIndex& order) {
    if (!description.required("dtype").isString()) {
        failUnsupported("a Zarr array of records");
    }
    type = npyType("'" + description["dtype"].text() + "'");
    chunk = zarrIndexOf(description.required("chunks"));
    separator_ =
        description.has("dimension_separator") ? description["dimension_separator"].text()[0] : '.';
    if (description["order"].text() == "F") {
        std::ranges::reverse(order);
    }
    for (const JsonValue filter : description["filters"]) {
        codecs_.push_back(zarrCodecNamed(JsonObject(filter).required("id").text()));
    }
    if (description.has("compressor")) {
        codecs_.push_back(
            zarrCodecNamed(JsonObject(description["compressor"]).required("id").text()));
    }
}

void ZarrArray::readVersion3(const JsonObject& description, ZarrIndex& order) {
    const JsonObject grid(description.required("chunk_grid"));
    if (!description.required("data_type").isString() ||
        grid.required("name").text() != "regular" ||
        !description["storage_transformers"].isEmpty()) {
        failUnsupported("this extension of Zarr");
    }
    type = zarr3Type(description["data_type"].text());
    chunk = zarrIndexOf(JsonObject(grid.required("configuration")).required("chunk_shape"));
    const JsonObject keys(description.required("chunk_key_encoding"));
    const bool prefixed = keys.required("name").text() != "v2";
    const JsonValue separator = JsonObject(keys["configuration"])["separator"];
    separator_ = !separator.isNull() ? separator.text()[0] : prefixed ? '/' : '.';
    keyStart_ += prefixed ? std::string{'c', separator_} : "";
    readCodecs(description.required("codecs"), order);
}

void ZarrArray::readCodecs(JsonValue list, ZarrIndex& order) {
    for (const JsonValue item : list) {
        const std::string name =
            item.isString() ? item.text() : JsonObject(item).required("name").text();
        const JsonObject settings(item.isString() ? JsonValue()
                                                  : JsonObject(item)["configuration"]);
        if (name == "bytes") {
            type.bigEndian = type.bytes > 1 && settings["endian"].text() == "big";
        } else if (name == "transpose") {
            ZarrIndex next = zarrIndexOf(settings.required("order"));
            requireOfArray(std::ranges::is_permutation(next, order), "its order of axes");
            std::ranges::transform(next, next.begin(),
                                   [&](std::uint64_t axis) { return order[axis]; });
            order = next;
        } else if (name != "sharding_indexed") {
            codecs_.push_back(zarrCodecNamed(name));
        } else if (list.size() == 1 && chunksInShard_.empty()) {
            readSharding(settings, order);
        } else {
            failUnsupported("a Zarr shard within another codec");
        }
    }
}

void ZarrArray::readSharding(const JsonObject& settings, ZarrIndex& order) {
    const ZarrIndex shard = std::exchange(chunk, zarrIndexOf(settings.required("chunk_shape")));
    requireOfArray(chunk.size() == shard.size() && !shard.empty() && productOf(chunk) > 0,
                   "its shards' shape");
    for (std::size_t axis = 0; axis < shard.size(); ++axis) {
        requireOfArray(shard[axis] > 0 && shard[axis] % chunk[axis] == 0, "its shards' shape");
        chunksInShard_.push_back(shard[axis] / chunk[axis]);
    }
    constexpr std::uint64_t mostInShard = std::uint64_t{1} << 22;
    if (productOf(chunksInShard_) > mostInShard) {
        throw BadImage(fmt::format(
            "its shards are over the limit of {} chunks; save it with smaller ones", mostInShard));
    }
    indexBytes_ = productOf(chunksInShard_) * shardEntryBytes;
    indexFirst_ = settings["index_location"].text() == "start";
    for (const JsonValue item : settings.required("index_codecs")) {
        const JsonObject codec(item);
        if (codec.required("name").text() == "crc32c") {
            indexCodecs_.push_back(ZarrCodec::Crc32c);
        } else if (codec["name"].text() != "bytes" ||
                   JsonObject(codec["configuration"])["endian"].text() == "big") {
            failUnsupported("this form of a Zarr shard's index");
        }
    }
    readCodecs(settings.required("codecs"), order);
}

std::string ZarrArray::keyOf(const ZarrIndex& place) const {
    return fmt::format("{}{}", keyStart_, fmt::join(place, std::string_view(&separator_, 1)));
}

std::shared_ptr<const ZarrArray::Shard> ZarrArray::shardAt(const std::string& key) const {
    const std::scoped_lock lock(mutex_);
    if (const auto known = std::ranges::find(shards_, key, &Shard::key); known != shards_.end()) {
        return *known;
    }
    auto shard = std::make_shared<Shard>(Shard{key, store_(key)});
    if (const std::optional<InputFile>& file = shard->file) {
        const std::size_t size = indexBytes_ + 4 * indexCodecs_.size();
        if (file->size() < size) {
            failTruncated();
        }
        Buffer coded(size);
        file->read(indexFirst_ ? 0 : file->size() - size, size, coded.data());
        shard->index = decodeZarrBytes(std::move(coded), indexCodecs_, indexBytes_);
    }
    constexpr std::size_t mostOpen = 32;
    constexpr std::size_t mostIndexBytes = std::size_t{16} << 20;
    if (shards_.size() > std::min(mostOpen, mostIndexBytes / indexBytes_)) {
        shards_.pop_front();
    }
    return shards_.emplace_back(std::move(shard));
}

std::optional<Buffer> ZarrArray::codedChunk(const std::string& key, std::uint64_t inShard) const {
    const auto readPart = [&](const InputFile& file, std::uint64_t offset, std::uint64_t size) {
        if (offset > file.size() || size > file.size() - offset) {
            failTruncated();
        }
        if (size > 2 * chunkBytes_ + 4096) {
            failDamaged("it is far larger than a chunk");
        }
        Buffer coded(size);
        file.read(offset, size, coded.data());
        return coded;
    };
    if (chunksInShard_.empty()) {
        const std::optional<InputFile> file = store_(key);
        return file ? std::optional(readPart(*file, 0, file->size())) : std::nullopt;
    }
    const std::shared_ptr<const Shard> shard = shardAt(key);
    if (!shard->file) {
        return std::nullopt;
    }
    const std::uint8_t* entry = shard->index.data() + inShard * shardEntryBytes;
    const std::uint64_t offset = loadUnsigned(entry, 8, std::endian::little);
    const std::uint64_t size = loadUnsigned(entry + 8, 8, std::endian::little);
    return (offset & size) == UINT64_MAX ? std::nullopt
                                         : std::optional(readPart(*shard->file, offset, size));
}

std::optional<Buffer> ZarrArray::readChunk(const ZarrIndex& place) const {
    ZarrIndex file = place;
    std::uint64_t inShard = 0;
    for (std::size_t axis = 0; axis < chunksInShard_.size(); ++axis) {
        inShard = inShard * chunksInShard_[axis] + place[axis] % chunksInShard_[axis];
        file[axis] /= chunksInShard_[axis];
    }
    const std::string key = keyOf(file);
    try {
        std::optional<Buffer> coded = codedChunk(key, inShard);
        return coded ? std::optional(decodeZarrBytes(std::move(*coded), codecs_, chunkBytes_))
                     : std::nullopt;
    } catch (const BadImage& bad) {
        throw BadImage(chunksInShard_.empty()
                           ? fmt::format("chunk {}: {}", printableExcerpt(key), bad.what())
                           : fmt::format("chunk {} of shard {}: {}", inShard, printableExcerpt(key),
                                         bad.what()));
    }
}

} // namespace txs::io

#include "io/regions/json_scan.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "io/rapidjson.hpp"
#include "io/regions/draft.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

constexpr std::uint64_t chunkBytes = 64 << 10;

/// RapidJSON's Stream concept, over one chunk of the file at a time. Past the end it gives NUL.
class ChunkStream {
public:
    using Ch = char;

    explicit ChunkStream(const Content& file) : file_(file) { load(0); }

    [[nodiscard]] char Peek() const { return *at_; }
    char Take() {
        const char taken = *at_++;
        if (at_ >= end_) [[unlikely]] {
            load(offset_ + chunk_.size());
        }
        return taken;
    }
    [[nodiscard]] std::size_t Tell() const {
        return offset_ + static_cast<std::size_t>(at_ - chunk_.data());
    }
    // Parsing "in place" hands each string to these. Only short keys matter here, so the rest is
    // dropped.
    char* PutBegin() {
        kept_ = 0;
        return string_.data();
    }
    void Put(char letter) {
        if (kept_ < string_.size()) {
            string_[kept_++] = letter;
        }
    }
    std::size_t PutEnd(char*) const { return kept_; }

    [[nodiscard]] std::string textSince(std::uint64_t from) const {
        return file_.unicode(from >= offset_ ? chunk_.substr(from - offset_, Tell() - from)
                                             : file_.read({from, Tell() - from}));
    }

    /// Passes over the items of the list that starts there, if they can be skimmed.
    std::optional<JsonItems> skim(std::uint64_t list) {
        std::optional<JsonItems> items = skimObjects(file_, list);
        if (items) {
            load(items->whole.offset + items->whole.size - 1);
        }
        return items;
    }

private:
    [[gnu::noinline]] void load(std::uint64_t offset) {
        offset_ = offset;
        chunk_ = file_.read({offset, chunkBytes});
        at_ = chunk_.data();
        end_ = at_ + chunk_.size();
    }

    const char* at_ = nullptr;
    const char* end_ = nullptr;
    const Content& file_;
    std::string chunk_;
    std::uint64_t offset_ = 0;
    std::array<char, 32> string_{};
    std::size_t kept_ = 0;
};

class Outliner : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Outliner> {
public:
    Outliner(ChunkStream& stream, bool skims) : stream_(stream), skims_(skims) {}
    JsonOutline take() { return std::move(outline_); }

    bool Null() { return true; }
    bool Uint(unsigned value) { return Uint64(value); }
    bool Uint64(std::uint64_t value) {
        if (depth_ == annotationDepth_ && field_ == Field::Id) {
            outline_.highestId = std::max(outline_.highestId, value);
            field_ = Field::Other;
        } else if (depth_ == annotationDepth_ && field_ == Field::ImageId) {
            annotation_.imageId = std::to_string(value);
            field_ = Field::Other;
        }
        return Default();
    }
    /// Any number or boolean.
    bool Default() {
        ++numbers_;
        if (holdsVertices_ && numbers_ % 2 == 0 && ++vertices_ > limits::verticesInFile) {
            checkVertexCount(vertices_);
        }
        return field_ == Field::Other || fieldValue();
    }
    bool String(const char*, rapidjson::SizeType, bool) { return Default(); }

    bool Key(const char* text, rapidjson::SizeType length, bool) {
        const std::string_view key(text, length);
        holdsVertices_ = isAnyOf(key, {"segmentation", "coordinates", "points", "rings"});
        numbers_ = 0;
        constexpr std::size_t mostKeys = 256;
        if ((depth_ == 1 || (depth_ == 2 && rootKey_.empty() && items_ == 1)) &&
            outline_.keys.size() < mostKeys) {
            outline_.keys.insert(lowerCase(key));
        }
        if (depth_ == 1) {
            rootKey_ = lowerCase(key);
            if (rootKey_ == "features") {
                outline_.features.reset();
            }
        } else if (depth_ == annotationDepth_) {
            field_ = sameWord(key, "image_id")       ? Field::ImageId
                     : sameWord(key, "segmentation") ? Field::Segmentation
                     : sameWord(key, "id")           ? Field::Id
                     : sameWord(key, "bbox")         ? Field::Box
                                                     : Field::Other;
            fieldStart_ = stream_.Tell();
        }
        return true;
    }

    bool StartObject() {
        enter();
        if (depth_ == annotationDepth_) {
            annotation_ = {.start = stream_.Tell() - 1};
        }
        return true;
    }
    bool EndObject(rapidjson::SizeType) {
        if (depth_ == annotationDepth_) {
            endAnnotation();
        }
        if (skims_ && depth_ == 2 && annotationDepth_ == 2 && items_ == 1 &&
            outline_.annotations.empty() && outline_.keys.contains("type") &&
            outline_.keys.contains("geometry")) {
            outline_.features = stream_.skim(outline_.root.offset);
        }
        return leave();
    }
    bool StartArray() {
        enter();
        if (depth_ == 1 || (depth_ == 2 && rootKey_ == "annotations")) {
            annotationDepth_ = depth_ + 1;
        } else if (skims_ && depth_ == 2 && rootKey_ == "features") {
            outline_.features = stream_.skim(memberStart_);
        }
        return true;
    }
    bool EndArray(rapidjson::SizeType) {
        if (depth_ + 1 == annotationDepth_) {
            annotationDepth_ = -1;
        }
        return leave();
    }

private:
    enum class Field : std::uint8_t { Other, Id, ImageId, Segmentation, Box };

    struct Annotation {
        std::uint64_t start = 0;
        std::string imageId{};
        bool hasSegments = false;
        bool hasBox = false;
    };

    void enter() {
        checkJsonDepth(++depth_);
        numbers_ = 0;
        if (depth_ == 1) {
            outline_.root.offset = stream_.Tell() - 1;
        } else if (depth_ == 2) {
            memberStart_ = stream_.Tell() - 1;
            ++items_;
        }
    }

    bool leave() {
        outline_.root.size = stream_.Tell() - outline_.root.offset;
        if (depth_-- == 2 && !rootKey_.empty()) {
            outline_.members[rootKey_] = {memberStart_, stream_.Tell() - memberStart_};
        }
        return true;
    }

    bool fieldValue() {
        annotation_.hasSegments |= field_ == Field::Segmentation;
        annotation_.hasBox |= field_ == Field::Box;
        if ((field_ == Field::ImageId || field_ == Field::Id) && depth_ == annotationDepth_) {
            const JsonDocument json(fromNextJsonValue(stream_.textSince(fieldStart_)));
            const std::string id = json.root().identifier();
            if (field_ == Field::ImageId) {
                annotation_.imageId = id;
            } else {
                outline_.highestId = std::max(outline_.highestId, idNumber(id));
            }
        }
        field_ = Field::Other;
        return true;
    }

    void endAnnotation() {
        field_ = Field::Other;
        if (annotation_.imageId.empty() && annotationDepth_ == 2) {
            return;
        }
        outline_.segmented |= annotation_.hasSegments;
        outline_.annotations[annotation_.imageId].push_back(
            {annotation_.start, stream_.Tell() - annotation_.start});
        if (!annotation_.hasSegments && !annotation_.hasBox) {
            ++outline_.emptyAnnotations;
        }
    }

    ChunkStream& stream_;
    bool skims_;
    JsonOutline outline_;
    int depth_ = 0;
    std::string rootKey_;
    std::uint64_t memberStart_ = 0;
    std::size_t items_ = 0;

    bool holdsVertices_ = true;
    std::size_t numbers_ = 0;
    std::size_t vertices_ = 0;

    int annotationDepth_ = -1;
    Annotation annotation_;
    Field field_ = Field::Other;
    std::uint64_t fieldStart_ = 0;
};

std::string placeOf(const Content& file, std::uint64_t offset) {
    std::uint64_t line = 1;
    std::uint64_t lineStart = 0;
    for (std::uint64_t at = 0; at < offset; at += chunkBytes) {
        const std::string chunk = file.read({at, std::min(chunkBytes, offset - at)});
        if (const std::size_t last = chunk.rfind('\n'); last != std::string::npos) {
            line += static_cast<std::uint64_t>(std::count(chunk.begin(), chunk.end(), '\n'));
            lineStart = at + last + 1;
        }
    }
    return fmt::format("line {}, column {}", line, offset - lineStart + 1);
}

/// Counting the lists that end in a number is many times quicker than parsing them.
void refuseTooManyPairs(const Content& file) {
    if (file.size() / std::string_view("[0,0],").size() < limits::verticesInFile) {
        return;
    }
    std::size_t pairs = 0;
    for (std::uint64_t at = 0; at < file.size(); at += chunkBytes) {
        const std::string chunk = file.read({at, chunkBytes + 1});
        unsigned found = 0;
        for (std::size_t index = 1; index < chunk.size(); ++index) {
            const auto digit = static_cast<std::uint8_t>(chunk[index - 1] - '0');
            found += static_cast<unsigned>(digit < 10) & static_cast<unsigned>(chunk[index] == ']');
        }
        checkVertexCount(pairs += found);
    }
}

} // namespace

std::uint64_t idNumber(std::string_view id) {
    std::uint64_t number = 0;
    std::from_chars(id.data(), id.data() + id.size(), number);
    return number;
}

std::optional<std::uint64_t> wholeId(std::string_view id) {
    const std::uint64_t number = idNumber(id);
    return std::to_string(number) == id ? std::optional(number) : std::nullopt;
}

JsonOutline scanJson(const Content& file, bool skimsFeatures) {
    refuseTooManyPairs(file);
    ChunkStream stream(file);
    Outliner outliner(stream, skimsFeatures);
    const rapidjson::ParseResult result =
        rapidjson::Reader().Parse<lenientJson | rapidjson::kParseInsituFlag>(stream, outliner);
    if (!result.IsError()) {
        return outliner.take();
    }
    if (stream.Tell() >= file.size()) {
        throw Error("the JSON ends too early, so the file is incomplete; copy or export it again");
    }
    throw Error(fmt::format("{}: not valid JSON ({}); correct it, or export the file again",
                            placeOf(file, result.Offset()), jsonErrorCause(result.Code())));
}

} // namespace txs::io::region_io

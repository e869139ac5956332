#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/number.hpp"
#include "io/image/tiff_tags.hpp"

namespace txs::io {

/// What a TIFF directory says of its page, with the standard's defaults.
struct TiffDirectory {
    std::uint64_t offset = 0;
    /// Of the first strip or tile.
    std::uint64_t dataOffset = 0;
    /// Of its strip, if it has just one.
    std::uint64_t dataBytes = 0;
    /// How many strips or tiles it lists.
    std::uint64_t blocks = 0;
    /// 0, or 1 + its place among the other files of a set.
    std::size_t file = 0;
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    /// Of a tile. A strip has only a height.
    std::uint32_t blockWidth = UINT32_MAX;
    std::uint32_t blockHeight = UINT32_MAX;
    /// Planes within the one page, as SGI's extension has them.
    std::uint32_t depth = 1;
    std::uint16_t bits = 1;
    std::uint16_t samples = 1;
    std::uint16_t sampleFormat = 1;
    std::uint16_t photometric = 1;
    std::uint16_t compression = 1;
    std::uint16_t orientation = 1;
    bool tiled = false;
    bool planar = false;
    bool lowBitFirst = false;
    /// A thumbnail or a pyramid level.
    bool reduced = false;
    /// Zero where another page's samples are missing.
    bool isMask = false;
    /// The first extra sample is declared not to be alpha.
    bool extraIsData = false;
    /// It is declared to be alpha by which the colours have been multiplied.
    bool premultiplied = false;
    bool hasDescription = false;
    bool hasSubDirectories = false;
    /// From GDAL's tag.
    std::optional<Number> nodata{};
    std::shared_ptr<const TiffDirectory> mask{};
};

/// From the text that GDAL writes.
std::optional<Number> parseGdalNodata(std::string text);

using TiffPages = std::vector<TiffDirectory>;

/// Walks a file's chain of directories at one read each. libtiff takes several times as long, too
/// long for a stack of many pages to open at once.
class TiffChain {
public:
    explicit TiffChain(const InputFile& file);
    /// From that directory on.
    TiffChain(const InputFile& file, std::uint64_t offset);

    /// Reads on until `count` directories are known, or all of them. A page gets its `mask` once
    /// that has been read.
    const TiffPages& read(std::size_t count = SIZE_MAX);
    [[nodiscard]] TiffTags tagsOf(const TiffDirectory& page) {
        return {file_, window_, page.offset};
    }
    /// Whether a nodata tag that was read held something other than a number.
    [[nodiscard]] bool sawBadNodata() const { return sawBadNodata_; }
    /// Whether a mask did not fit the page before it.
    [[nodiscard]] bool sawBadMask() const { return sawBadMask_; }

private:
    void readDirectory();
    void apply(const TiffTags& tags, const TiffTag& tag, TiffDirectory& directory);

    const InputFile& file_;
    FileWindow window_;
    std::uint64_t next_;
    std::uint64_t tagsWalked_ = 0;
    bool sawBadNodata_ = false;
    bool sawBadMask_ = false;
    TiffPages directories_;
    /// The place of the latest that is neither a mask nor reduced.
    std::optional<std::size_t> latestImage_;
};

} // namespace txs::io

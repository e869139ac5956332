#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "io/file.hpp"

namespace txs::io {

/// What a TIFF directory says of its page, with the standard's defaults.
struct TiffDirectory {
    std::uint64_t offset = 0;
    /// Of the first strip or tile.
    std::uint64_t dataOffset = 0;
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    std::uint16_t bits = 1;
    std::uint16_t samples = 1;
    std::uint16_t sampleFormat = 1;
    std::uint16_t photometric = 1;
    std::uint16_t compression = 1;
    std::uint16_t orientation = 1;
    bool tiled = false;
    bool planar = false;
    /// A thumbnail, a pyramid level or a transparency mask.
    bool auxiliary = false;
    /// The first extra sample is declared not to be alpha.
    bool extraIsData = false;
};

/// Walks a file's chain of directories at one read each. libtiff takes several times as long, too
/// long for a stack of many pages to open at once.
class TiffChain {
public:
    explicit TiffChain(const InputFile& file);

    /// Reads on until `count` directories are known, or all of them.
    const std::vector<TiffDirectory>& read(std::size_t count = SIZE_MAX);
    /// Of the first page, once that is read.
    [[nodiscard]] const std::string& description() const { return description_; }
    [[nodiscard]] bool bigEndian() const { return order_ == std::endian::big; }

private:
    struct Entry;
    void readDirectory();
    [[nodiscard]] Entry entryAt(const std::uint8_t* bytes) const;
    [[nodiscard]] std::uint64_t firstValue(const Entry& entry);
    void apply(const Entry& entry, TiffDirectory& directory);

    const InputFile& file_;
    FileWindow window_;
    std::endian order_;
    /// Of an offset: 4, or 8 in BigTIFF.
    std::size_t wordBytes_;
    std::uint64_t next_;
    std::uint64_t bytesWalked_ = 0;
    std::vector<TiffDirectory> directories_;
    std::string description_;
};

} // namespace txs::io

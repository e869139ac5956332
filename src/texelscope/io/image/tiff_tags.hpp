#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/file.hpp"

namespace txs::io {

/// What the first bytes of a TIFF file say.
struct TiffHeader {
    explicit TiffHeader(const InputFile& file);

    std::endian order;
    /// Of an offset: 4, or 8 in BigTIFF.
    std::size_t wordBytes;
    std::uint64_t firstDirectory;
};

struct TiffTag {
    std::uint16_t number;
    std::uint16_t type;
    std::uint64_t count;
    /// In the file, of the values.
    std::uint64_t offset;
    /// The values, if they fit in the directory itself.
    std::optional<std::array<char, 8>> within;
};

/// The entries of one directory. Values are read when they are asked for, and ones that lie
/// outside the file throw BadImage.
class TiffTags {
public:
    /// `window` is on `file`, and both outlive this.
    TiffTags(const InputFile& file, FileWindow& window, std::uint64_t offset);

    [[nodiscard]] const std::vector<TiffTag>& all() const { return tags_; }
    [[nodiscard]] std::endian order() const { return header_.order; }
    /// Of the next directory, or 0.
    [[nodiscard]] std::uint64_t next() const { return next_; }

    /// Null if absent. Some writers repeat a tag: `skipped` passes over that many.
    [[nodiscard]] const TiffTag* find(unsigned number, std::size_t skipped = 0) const;
    /// 0 where the type is not a whole number's.
    [[nodiscard]] std::uint64_t whole(const TiffTag& tag, std::uint64_t index = 0) const;
    /// Each of these is empty where the tag is absent.
    [[nodiscard]] std::vector<std::uint64_t> wholes(unsigned number) const;
    [[nodiscard]] std::optional<double> real(unsigned number) const;
    /// Of a fraction, by one division, so that 20/13 gives just 0.65.
    [[nodiscard]] std::optional<double> reciprocal(unsigned number) const;
    [[nodiscard]] std::string bytes(const TiffTag* tag, std::size_t most = SIZE_MAX) const;
    /// Up to the first zero byte.
    [[nodiscard]] std::string text(const TiffTag* tag, std::size_t most = SIZE_MAX) const;

    /// For a tag that points to others, or holds more than its type and count say.
    [[nodiscard]] std::string bytesAt(std::uint64_t offset, std::uint64_t size) const;

private:
    const InputFile* file_;
    FileWindow* window_;
    TiffHeader header_;
    std::vector<TiffTag> tags_;
    std::uint64_t next_;
};

} // namespace txs::io

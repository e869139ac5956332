#include "io/image/tiff_tags.hpp"

#include <algorithm>
#include <cstring>

#include <tiff.h>

#include "io/bytes.hpp"
#include "io/image/decoder.hpp"

namespace txs::io {
namespace {

std::size_t tiffWholeBytes(unsigned type) {
    return type == TIFF_BYTE || type == TIFF_ASCII || type == TIFF_UNDEFINED ? 1
           : type == TIFF_SHORT || type == TIFF_SSHORT                       ? 2
           : type == TIFF_LONG || type == TIFF_SLONG || type == TIFF_IFD     ? 4
           : type == TIFF_LONG8 || type == TIFF_IFD8                         ? 8
                                                                             : 0;
}

std::uint64_t tiffValueBytes(const TiffTag& tag) {
    const bool wide =
        tag.type == TIFF_RATIONAL || tag.type == TIFF_SRATIONAL || tag.type == TIFF_DOUBLE;
    return saturatingProduct(tag.count, wide                     ? 8
                                        : tag.type == TIFF_FLOAT ? 4
                                                                 : tiffWholeBytes(tag.type));
}

} // namespace

TiffHeader::TiffHeader(const InputFile& file)
    : order(file.head().starts_with('M') ? std::endian::big : std::endian::little),
      wordBytes(headerField(file.head(), 2, 2, order) == TIFF_VERSION_BIG ? 8 : 4),
      firstDirectory(headerField(file.head(), wordBytes, wordBytes, order)) {}

TiffTags::TiffTags(const InputFile& file, FileWindow& window, std::uint64_t offset)
    : file_(&file), window_(&window), header_(file) {
    constexpr std::uint64_t mostEntries = 4096;
    const std::size_t word = header_.wordBytes;
    const std::size_t countBytes = word == 8 ? 8 : 2;
    const std::size_t entryBytes = 4 + 2 * word;
    const std::uint64_t entries = loadUnsigned(window.at(offset, countBytes), countBytes, order());
    if (entries == 0 || entries > mostEntries) {
        failDamaged("a TIFF directory has an impossible number of tags");
    }
    offset += countBytes;
    const std::uint8_t* entry = window.at(offset, entries * entryBytes + word);
    tags_.resize(entries);
    for (TiffTag& tag : tags_) {
        tag.number = static_cast<std::uint16_t>(loadUnsigned(entry, 2, order()));
        tag.type = static_cast<std::uint16_t>(loadUnsigned(entry + 2, 2, order()));
        tag.count = loadUnsigned(entry + 4, word, order());
        if (tiffValueBytes(tag) <= word) {
            tag.offset = offset + 4 + word;
            std::memcpy(tag.within.emplace().data(), entry + 4 + word, word);
        } else {
            tag.offset = loadUnsigned(entry + 4 + word, word, order());
        }
        entry += entryBytes;
        offset += entryBytes;
    }
    next_ = loadUnsigned(entry, word, order());
}

const TiffTag* TiffTags::find(unsigned number, std::size_t skipped) const {
    const auto found = std::find_if(tags_.begin(), tags_.end(), [&](const TiffTag& tag) {
        return tag.number == number && tag.count > 0 && skipped-- == 0;
    });
    return found == tags_.end() ? nullptr : &*found;
}

std::uint64_t TiffTags::whole(const TiffTag& tag, std::uint64_t index) const {
    const std::size_t size = tiffWholeBytes(tag.type);
    if (size == 0 || index >= tag.count) {
        return 0;
    }
    if (tag.within) {
        return loadUnsigned(tag.within->data() + index * size, size, order());
    }
    return loadUnsigned(bytesAt(tag.offset + index * size, size).data(), size, order());
}

std::vector<std::uint64_t> TiffTags::wholes(unsigned number) const {
    const TiffTag* tag = find(number);
    const std::size_t size = tag != nullptr ? tiffWholeBytes(tag->type) : 0;
    const std::string stored = size > 0 ? bytes(tag) : "";
    std::vector<std::uint64_t> values;
    for (std::size_t at = 0; at < stored.size(); at += size) {
        values.push_back(loadUnsigned(&stored[at], size, order()));
    }
    return values;
}

std::optional<double> TiffTags::real(unsigned number) const {
    const TiffTag* tag = find(number);
    if (tag == nullptr) {
        return std::nullopt;
    }
    const std::string stored = bytes(tag, 8);
    const auto field = [&](std::size_t at, std::size_t size) {
        return headerField(stored, at, size, order());
    };
    switch (tag->type) {
    case TIFF_RATIONAL:
    case TIFF_SRATIONAL:
        return field(4, 4) == 0
                   ? 0
                   : static_cast<double>(field(0, 4)) / static_cast<double>(field(4, 4));
    case TIFF_FLOAT:
        return std::bit_cast<float>(static_cast<std::uint32_t>(field(0, 4)));
    case TIFF_DOUBLE:
        return std::bit_cast<double>(field(0, 8));
    default:
        return static_cast<double>(whole(*tag));
    }
}

std::optional<double> TiffTags::reciprocal(unsigned number) const {
    const std::optional<double> value = real(number);
    if (!value || *value == 0 || find(number)->type != TIFF_RATIONAL) {
        return value ? std::optional(1 / *value) : std::nullopt;
    }
    const std::string stored = bytes(find(number), 8);
    return static_cast<double>(headerField(stored, 4, 4, order())) /
           static_cast<double>(headerField(stored, 0, 4, order()));
}

std::string TiffTags::bytes(const TiffTag* tag, std::size_t most) const {
    if (tag == nullptr) {
        return {};
    }
    const std::uint64_t size = std::min<std::uint64_t>(tiffValueBytes(*tag), most);
    return tag->within ? std::string(tag->within->data(), size) : bytesAt(tag->offset, size);
}

std::string TiffTags::text(const TiffTag* tag, std::size_t most) const {
    std::string stored = bytes(tag, most);
    stored.resize(std::min(stored.find('\0'), stored.size()));
    return stored;
}

std::string TiffTags::bytesAt(std::uint64_t offset, std::uint64_t size) const {
    if (offset > file_->size() || size > file_->size() - offset) {
        failTruncated();
    }
    std::string stored(size, '\0');
    // A long value would make the window as long, and every later read with it.
    if (size <= 256) {
        std::memcpy(stored.data(), window_->at(offset, size), size);
    } else {
        file_->read(offset, size, stored.data());
    }
    return stored;
}

} // namespace txs::io

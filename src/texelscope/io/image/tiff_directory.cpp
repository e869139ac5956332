#include "io/image/tiff_directory.hpp"

#include <algorithm>

#include <tiff.h>

#include "io/bytes.hpp"
#include "io/image/decoder.hpp"

namespace txs::io {

struct TiffChain::Entry {
    std::uint64_t tag;
    std::uint64_t count;
    /// 0 for a type that is neither text nor a whole number.
    std::size_t valueBytes;
    /// The values if they fit in a word, or else their offset.
    const std::uint8_t* field;
};

TiffChain::TiffChain(const InputFile& file)
    : file_(file), window_(file, 1024),
      order_(file.head()[0] == 'M' ? std::endian::big : std::endian::little),
      wordBytes_(headerField(file.head(), 2, 2, order_) == TIFF_VERSION_BIG ? 8 : 4),
      next_(headerField(file.head(), wordBytes_, wordBytes_, order_)) {
    if (next_ == 0) {
        failDamaged("the TIFF has no pages");
    }
}

const std::vector<TiffDirectory>& TiffChain::read(std::size_t count) {
    while (next_ != 0 && directories_.size() < count) {
        readDirectory();
    }
    return directories_;
}

void TiffChain::readDirectory() {
    constexpr std::uint64_t mostEntries = 4096;
    const std::size_t countBytes = wordBytes_ == 8 ? 8 : 2;
    const std::size_t entryBytes = 4 + 2 * wordBytes_;
    const std::uint64_t entries = loadUnsigned(window_.at(next_, countBytes), countBytes, order_);
    if (entries == 0 || entries > mostEntries) {
        failDamaged("a TIFF directory has an impossible number of tags");
    }
    const std::size_t size = entries * entryBytes + wordBytes_;
    const std::uint8_t* inWindow = window_.at(next_ + countBytes, size);
    // Copied, because a value that lies elsewhere moves the window.
    const std::vector<std::uint8_t> bytes(inWindow, inWindow + size);
    bytesWalked_ += size;
    // Any loop soon comes back to the directory that is now half way along.
    if (bytesWalked_ > file_.size() ||
        (!directories_.empty() && directories_[directories_.size() / 2].offset == next_)) {
        failDamaged("the TIFF's pages form a loop");
    }
    TiffDirectory& directory = directories_.emplace_back();
    directory.offset = next_;
    // Backwards, so that the first of a repeated tag wins, as in libtiff.
    for (std::size_t i = entries; i-- > 0;) {
        apply(entryAt(&bytes[i * entryBytes]), directory);
    }
    next_ = loadUnsigned(&bytes[entries * entryBytes], wordBytes_, order_);
}

TiffChain::Entry TiffChain::entryAt(const std::uint8_t* bytes) const {
    const std::uint64_t type = loadUnsigned(bytes + 2, 2, order_);
    const std::size_t valueBytes = type == TIFF_BYTE || type == TIFF_ASCII     ? 1
                                   : type == TIFF_SHORT || type == TIFF_SSHORT ? 2
                                   : type == TIFF_LONG || type == TIFF_SLONG   ? 4
                                   : type == TIFF_LONG8                        ? 8
                                                                               : 0;
    return {loadUnsigned(bytes, 2, order_), loadUnsigned(bytes + 4, wordBytes_, order_), valueBytes,
            bytes + 4 + wordBytes_};
}

std::uint64_t TiffChain::firstValue(const Entry& entry) {
    const std::uint8_t* value = entry.field;
    if (saturatingProduct(entry.count, entry.valueBytes) > wordBytes_) {
        value = window_.at(loadUnsigned(entry.field, wordBytes_, order_), entry.valueBytes);
    }
    return loadUnsigned(value, entry.valueBytes, order_);
}

void TiffChain::apply(const Entry& entry, TiffDirectory& directory) {
    if (entry.count == 0 || entry.valueBytes == 0) {
        return;
    }
    const auto set = [&]<typename Field>(Field& field) {
        field = static_cast<Field>(firstValue(entry));
    };
    switch (entry.tag) {
    case TIFFTAG_IMAGEWIDTH:
        return set(directory.width);
    case TIFFTAG_IMAGELENGTH:
        return set(directory.height);
    case TIFFTAG_BITSPERSAMPLE:
        return set(directory.bits);
    case TIFFTAG_SAMPLESPERPIXEL:
        return set(directory.samples);
    case TIFFTAG_SAMPLEFORMAT:
        return set(directory.sampleFormat);
    case TIFFTAG_PHOTOMETRIC:
        return set(directory.photometric);
    case TIFFTAG_COMPRESSION:
        return set(directory.compression);
    case TIFFTAG_ORIENTATION:
        return set(directory.orientation);
    case TIFFTAG_TILEWIDTH:
        return set(directory.tiled);
    case TIFFTAG_STRIPOFFSETS:
    case TIFFTAG_TILEOFFSETS:
        return set(directory.dataOffset);
    case TIFFTAG_PLANARCONFIG:
        directory.planar = firstValue(entry) == PLANARCONFIG_SEPARATE;
        return;
    case TIFFTAG_EXTRASAMPLES:
        directory.extraIsData = firstValue(entry) == EXTRASAMPLE_UNSPECIFIED;
        return;
    case TIFFTAG_SUBFILETYPE:
        directory.auxiliary |= (firstValue(entry) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
        return;
    case TIFFTAG_OSUBFILETYPE:
        directory.auxiliary |= firstValue(entry) == OFILETYPE_REDUCEDIMAGE;
        return;
    case TIFFTAG_IMAGEDESCRIPTION:
        // Micro-Manager writes two: OME-XML, which says more, and then ImageJ's.
        if (directories_.size() == 1 && entry.count > wordBytes_) {
            description_.resize(std::min(entry.count, file_.size()));
            file_.read(loadUnsigned(entry.field, wordBytes_, order_), description_.size(),
                       description_.data());
            bytesWalked_ += description_.size();
            if (bytesWalked_ > file_.size()) {
                failDamaged("the TIFF's descriptions overlap");
            }
        }
        return;
    default:
        return;
    }
}

} // namespace txs::io

#include "io/image/tiff_directory.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include <tiff.h>

#include "io/image/decoder.hpp"
#include "io/strings.hpp"

namespace txs::io {

// Writers round the extremes of f32 to a few digits, and GDAL takes those for the extremes.
std::optional<Number> parseGdalNodata(std::string text) {
    std::replace(text.begin(), text.end(), ',', '.');
    const std::optional<Number> value = Number::parse(trimmed(text));
    if (value && std::abs(std::abs(*value) / FLT_MAX - 1) < 2e-6) {
        return std::copysign(double{FLT_MAX}, *value);
    }
    return value;
}

TiffChain::TiffChain(const InputFile& file) : TiffChain(file, TiffHeader(file).firstDirectory) {}

TiffChain::TiffChain(const InputFile& file, std::uint64_t offset)
    : file_(file), window_(file, 1024), next_(offset) {
    if (next_ == 0) {
        failDamaged("the TIFF has no pages");
    }
}

const TiffPages& TiffChain::read(std::size_t count) {
    while (next_ != 0 && directories_.size() < count) {
        readDirectory();
    }
    return directories_;
}

void TiffChain::readDirectory() {
    constexpr std::uint64_t leastTagBytes = 12;
    const TiffTags tags(file_, window_, next_);
    tagsWalked_ += tags.all().size();
    // Any loop soon comes back to the directory that is now half way along.
    if (tagsWalked_ * leastTagBytes > file_.size() ||
        (!directories_.empty() && directories_[directories_.size() / 2].offset == next_)) {
        failDamaged("the TIFF's pages form a loop");
    }
    TiffDirectory directory{.offset = next_};
    // Backwards, so that the first of a repeated tag wins, as in libtiff.
    for (auto tag = tags.all().rbegin(); tag != tags.all().rend(); ++tag) {
        if (tag->count > 0) {
            apply(tags, *tag, directory);
        }
    }
    directory.isMask |= directory.photometric == PHOTOMETRIC_MASK;
    if (!directory.reduced && !directory.isMask) {
        latestImage_ = directories_.size();
    } else if (!directory.reduced && latestImage_) {
        TiffDirectory& page = directories_[*latestImage_];
        const bool fits = directory.width == page.width && directory.height == page.height &&
                          (directory.samples == 1 || directory.samples == page.samples);
        page.mask = fits ? std::make_shared<const TiffDirectory>(directory) : page.mask;
        sawBadMask_ |= !fits;
    }
    directories_.push_back(std::move(directory));
    next_ = tags.next();
}

void TiffChain::apply(const TiffTags& tags, const TiffTag& tag, TiffDirectory& directory) {
    const auto set = [&]<typename Field>(Field& field) {
        field = static_cast<Field>(tags.whole(tag));
    };
    switch (tag.number) {
    case TIFFTAG_IMAGEWIDTH:
        return set(directory.width);
    case TIFFTAG_IMAGELENGTH:
        return set(directory.height);
    case TIFFTAG_IMAGEDEPTH:
        return set(directory.depth);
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
        set(directory.tiled);
        return set(directory.blockWidth);
    case TIFFTAG_TILELENGTH:
        return set(directory.blockHeight);
    case TIFFTAG_ROWSPERSTRIP:
        // Some writers leave it beside their tiles.
        return tags.find(TIFFTAG_TILELENGTH) == nullptr ? set(directory.blockHeight) : void();
    case TIFFTAG_SUBIFD:
        directory.hasSubDirectories = true;
        return;
    case TIFFTAG_STRIPOFFSETS:
    case TIFFTAG_TILEOFFSETS:
        directory.blocks = tag.count;
        return set(directory.dataOffset);
    case TIFFTAG_STRIPBYTECOUNTS:
        // A longer list lies elsewhere, and would cost a read.
        directory.dataBytes = tag.count == 1 ? tags.whole(tag) : 0;
        return;
    case TIFFTAG_FILLORDER:
        directory.lowBitFirst = tags.whole(tag) == FILLORDER_LSB2MSB;
        return;
    case TIFFTAG_PLANARCONFIG:
        directory.planar = tags.whole(tag) == PLANARCONFIG_SEPARATE;
        return;
    case TIFFTAG_EXTRASAMPLES:
        directory.extraIsData = tags.whole(tag) == EXTRASAMPLE_UNSPECIFIED;
        directory.premultiplied = tags.whole(tag) == EXTRASAMPLE_ASSOCALPHA;
        return;
    case TIFFTAG_SUBFILETYPE:
        directory.reduced |= (tags.whole(tag) & FILETYPE_REDUCEDIMAGE) != 0;
        directory.isMask |= (tags.whole(tag) & FILETYPE_MASK) != 0;
        return;
    case TIFFTAG_OSUBFILETYPE:
        directory.reduced |= tags.whole(tag) == OFILETYPE_REDUCEDIMAGE;
        return;
    case TIFFTAG_IMAGEDESCRIPTION:
        directory.hasDescription = true;
        return;
    case TIFFTAG_GDAL_NODATA:
        directory.nodata = tag.type == TIFF_ASCII ? parseGdalNodata(tags.text(&tag, 256))
                                                  : std::optional<Number>(tags.real(tag.number));
        sawBadNodata_ |= !directory.nodata;
        return;
    default:
        return;
    }
}

} // namespace txs::io

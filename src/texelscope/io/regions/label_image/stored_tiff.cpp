// libtiff replaces a page's strips or tiles where they are, so its tags and compression stay.

#include <algorithm>
#include <cstdio>
#include <memory>

#include <tiffio.h>

#include "io/regions/label_image/stored_pixels.hpp"

namespace txs::io::region_io {
namespace {

void requireTiff(bool done) {
    if (!done) {
        throw Error("this kind of TIFF is not written back; export the regions instead");
    }
}

/// A page of a TIFF in memory, which may grow.
class MemoryTiff {
public:
    MemoryTiff(std::string_view bytes, const char* mode, std::size_t page) : bytes_(bytes) {
        const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
            TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
        const auto quiet = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), quiet, nullptr);
        TIFFOpenOptionsSetWarningHandlerExtR(options.get(), quiet, nullptr);
        tiff_.reset(TIFFClientOpenExt(
            "labels", mode, this, read, write, seek, [](thandle_t) { return 0; },
            [](thandle_t handle) -> toff_t { return self(handle).bytes_.size(); }, nullptr, nullptr,
            options.get()));
        requireTiff(tiff_ != nullptr &&
                    (page == 0 || TIFFSetDirectory(get(), static_cast<tdir_t>(page)) == 1));
    }
    MemoryTiff(const MemoryTiff&) = delete;
    MemoryTiff& operator=(const MemoryTiff&) = delete;

    [[nodiscard]] TIFF* get() const { return tiff_.get(); }
    template <typename Value> [[nodiscard]] Value field(ttag_t tag) const {
        Value value{};
        TIFFGetFieldDefaulted(get(), tag, &value);
        return value;
    }
    std::string finish() {
        requireTiff(TIFFFlush(get()) == 1);
        tiff_.reset();
        return std::move(bytes_);
    }

private:
    static MemoryTiff& self(thandle_t handle) { return *static_cast<MemoryTiff*>(handle); }
    static tmsize_t read(thandle_t handle, void* into, tmsize_t count) {
        MemoryTiff& file = self(handle);
        const std::size_t got =
            file.bytes_.copy(static_cast<char*>(into), static_cast<std::size_t>(count),
                             std::min(file.position_, file.bytes_.size()));
        file.position_ += got;
        return static_cast<tmsize_t>(got);
    }
    static tmsize_t write(thandle_t handle, void* from, tmsize_t count) {
        MemoryTiff& file = self(handle);
        // A directory starts at an even place, which may be one past the end.
        if (file.position_ > file.bytes_.size() + 8) {
            return -1;
        }
        const auto size = static_cast<std::size_t>(count);
        file.bytes_.resize(std::max(file.bytes_.size(), file.position_ + size));
        std::copy_n(static_cast<const char*>(from), size, &file.bytes_[file.position_]);
        file.position_ += size;
        return count;
    }
    static toff_t seek(thandle_t handle, toff_t offset, int whence) {
        MemoryTiff& file = self(handle);
        return file.position_ = offset + (whence == SEEK_CUR   ? file.position_
                                          : whence == SEEK_END ? file.bytes_.size()
                                                               : 0);
    }

    std::string bytes_;
    std::size_t position_ = 0;
    std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

/// A decoded strip or tile.
struct LabelBlock {
    std::uint32_t number = 0;
    /// Within the image.
    Rect area{};
    std::size_t firstChannel = 0;
    std::size_t channels = 1;
    std::size_t rowBytes = 0;
    std::vector<std::uint8_t> bytes{};

    /// `visit` gets a row, a sample's index in it, and that sample's place in `pixels`.
    template <typename Visit> void forEachSample(const StoredPixels& pixels, Visit&& visit) {
        for (int y = 0; y < area.height; ++y) {
            std::uint8_t* row = &bytes[static_cast<std::size_t>(y) * rowBytes];
            std::size_t index = 0;
            for (int x = area.x; x < area.right(); ++x) {
                for (std::size_t channel = 0; channel < channels; ++channel) {
                    visit(row, index++,
                          pixels.offsetOf(x, area.y + y) +
                              (firstChannel + channel) * pixels.sampleBytes());
                }
            }
        }
    }
};

template <typename Visit>
void forEachLabelBlock(const MemoryTiff& file, const StoredPixels& pixels, Visit&& visit) {
    TIFF* tiff = file.get();
    const bool tiled = TIFFIsTiled(tiff) != 0;
    const auto side = [&](ttag_t tag, int most) {
        return static_cast<int>(std::clamp<std::int64_t>(file.field<std::uint32_t>(tag), 1, most));
    };
    const Size step{tiled ? side(TIFFTAG_TILEWIDTH, pixels.size.width) : pixels.size.width,
                    side(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, pixels.size.height)};
    const bool planar = file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    LabelBlock block{.channels = planar ? 1 : pixels.channels,
                     .rowBytes = tiled ? TIFFTileRowSize64(tiff) : TIFFScanlineSize64(tiff)};
    for (; block.firstChannel < pixels.channels; block.firstChannel += block.channels) {
        for (int y = 0; y < pixels.size.height; y += step.height) {
            for (int x = 0; x < pixels.size.width; x += step.width, ++block.number) {
                block.area = intersect({x, y, step.width, step.height}, Rect::of(pixels.size));
                block.bytes.assign(tiled ? TIFFTileSize64(tiff)
                                         : block.rowBytes *
                                               static_cast<std::size_t>(block.area.height),
                                   0);
                const auto decode = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
                // A sparse file stores nothing for a block of zeros.
                requireTiff(
                    TIFFGetStrileByteCount(tiff, block.number) == 0 ||
                    decode(tiff, block.number, block.bytes.data(), std::ssize(block.bytes)) >= 0);
                visit(block);
            }
        }
    }
}

/// Puts an uncompressed block where it was. Opened for writing, libtiff would cut a long strip into
/// many, and write the offsets of them all under the old number of rows. False if it has no place.
bool overwriteBlock(const MemoryTiff& old, LabelBlock& block, std::size_t sampleBytes,
                    std::string& file) {
    const std::uint64_t at = TIFFGetStrileOffset(old.get(), block.number);
    if (old.field<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE ||
        TIFFGetStrileByteCount(old.get(), block.number) == 0) {
        return false;
    }
    requireTiff(at <= file.size() && block.bytes.size() <= file.size() - at);
    for (std::size_t sample = 0; TIFFIsByteSwapped(old.get()) != 0 && sample < block.bytes.size();
         sample += sampleBytes) {
        std::reverse(block.bytes.data() + sample, block.bytes.data() + sample + sampleBytes);
    }
    if (old.field<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB) {
        TIFFReverseBits(block.bytes.data(), std::ssize(block.bytes));
    }
    std::ranges::copy(block.bytes, &file[at]);
    return true;
}

} // namespace

StoredPixels loadTiff(std::string_view file, std::size_t page) {
    const MemoryTiff tiff(file, "rmc", page);
    const auto format = tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    const auto photometric = tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
    StoredPixels pixels{{tiff.field<int>(TIFFTAG_IMAGEWIDTH), tiff.field<int>(TIFFTAG_IMAGELENGTH)},
                        format == SAMPLEFORMAT_INT      ? StoredType::Kind::Signed
                        : format == SAMPLEFORMAT_IEEEFP ? StoredType::Kind::Float
                                                        : StoredType::Kind::Unsigned,
                        tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
                        tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)};
    requireTiff(std::has_single_bit(pixels.bits) && pixels.bits <= 64 && pixels.channels <= 4 &&
                photometric <= PHOTOMETRIC_PALETTE && pixels.size.width > 0 &&
                pixels.size.height > 0 &&
                static_cast<std::uint64_t>(pixels.size.area()) <= limits::defaultMaxPixels);
    const std::uint16_t* red = nullptr;
    const std::uint16_t* green = nullptr;
    const std::uint16_t* blue = nullptr;
    if (photometric == PHOTOMETRIC_PALETTE && pixels.bits <= 16 &&
        TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &red, &green, &blue) == 1) {
        for (std::size_t index = 0; index < std::size_t{1} << pixels.bits; ++index) {
            pixels.palette.push_back(static_cast<std::uint32_t>(
                red[index] >> 8 << 16 | green[index] >> 8 << 8 | blue[index] >> 8));
        }
    }
    pixels.bytes.resize(pixels.offsetOf(0, pixels.size.height));
    const std::size_t size = pixels.sampleBytes();
    forEachLabelBlock(tiff, pixels, [&](LabelBlock& block) {
        block.forEachSample(pixels, [&](const std::uint8_t* row, std::size_t index,
                                        std::size_t at) {
            if (pixels.bits < 8) {
                pixels.bytes[at] =
                    static_cast<char>(packedSample(row, index, static_cast<unsigned>(pixels.bits)));
            } else {
                std::copy_n(row + index * size, size, &pixels.bytes[at]);
            }
        });
    });
    return pixels;
}

std::string storeTiff(std::string_view file, const StoredPixels& pixels, std::size_t page) {
    const MemoryTiff old(file, "rmc", page);
    std::string bytes(file);
    std::vector<LabelBlock> toEncode;
    const std::size_t size = pixels.sampleBytes();
    forEachLabelBlock(old, pixels, [&](LabelBlock& block) {
        const std::vector<std::uint8_t> before = block.bytes;
        block.forEachSample(pixels, [&](std::uint8_t* row, std::size_t index, std::size_t at) {
            if (pixels.bits < 8) {
                putPackedSample(row, index, pixels.bits, pixels.bytes[at]);
            } else {
                std::copy_n(&pixels.bytes[at], size, row + index * size);
            }
        });
        if (block.bytes != before && !overwriteBlock(old, block, size, bytes)) {
            toEncode.push_back(block);
        }
    });
    if (toEncode.empty()) {
        return bytes;
    }
    MemoryTiff tiff(bytes, "r+mc", page);
    const auto encode = TIFFIsTiled(old.get()) != 0 ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
    for (LabelBlock& block : toEncode) {
        requireTiff(encode(tiff.get(), block.number, block.bytes.data(), std::ssize(block.bytes)) >=
                    0);
    }
    return tiff.finish();
}

} // namespace txs::io::region_io

// The Netpbm family: PBM, PGM and PPM as text or bytes, PAM, and PFM.
#include <algorithm>
#include <array>
#include <vector>

#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "io/bytes.hpp"
#include "io/image/color_tags.hpp"
#include "io/image/format.hpp"
#include "io/image/header_words.hpp"
#include "io/image/samples.hpp"

namespace txs::io {
namespace {

bool looksLikePnm(std::string_view head) {
    constexpr std::string_view kinds = "1234567fF";
    return head.size() >= 3 && head[0] == 'P' && kinds.find(head[1]) != std::string_view::npos &&
           (isHeaderSpace(head[2]) || head[2] == '#');
}

struct PnmHeader {
    /// The character after the P.
    char kind = 0;
    std::uint64_t width = 0, height = 0, channels = 1, top = 1;
    bool bigEndian = true;
    /// Of the white space before the pixels.
    std::size_t end = 0;

    [[nodiscard]] bool text() const { return kind >= '1' && kind <= '3'; }
    [[nodiscard]] bool bitmap() const { return kind == '1' || kind == '4'; }
    [[nodiscard]] bool floats() const { return kind == 'f' || kind == 'F'; }
    /// A limit such as 15 means grey of fewer than 8 bits. Any other leaves the values alone.
    [[nodiscard]] bool scaled() const {
        return !floats() && channels <= 2 && top < 255 && std::has_single_bit(top + 1);
    }
    [[nodiscard]] SampleType type() const {
        return floats() ? SampleType::F32 : top > 255 ? SampleType::U16 : SampleType::U8;
    }
    [[nodiscard]] std::string_view extension() const {
        if (floats() || kind == '7') {
            return floats() ? ".pfm" : ".pam";
        }
        return bitmap() ? ".pbm" : channels == 1 ? ".pgm" : ".ppm";
    }
};

void readPamFields(HeaderWords& words, PnmHeader& header) {
    for (std::string_view key = words.word(); key != "ENDHDR"; key = words.word()) {
        std::uint64_t* field = key == "WIDTH"    ? &header.width
                               : key == "HEIGHT" ? &header.height
                               : key == "DEPTH"  ? &header.channels
                               : key == "MAXVAL" ? &header.top
                                                 : nullptr;
        if (field != nullptr) {
            *field = words.number();
        }
    }
}

PnmHeader readPnmHeader(std::string_view head) {
    PnmHeader header;
    header.kind = head[1];
    HeaderWords words(head, 2);
    if (header.kind == '7') {
        readPamFields(words, header);
    } else {
        header.channels = header.kind == '3' || header.kind == '6' || header.kind == 'F' ? 3 : 1;
        header.width = words.number();
        header.height = words.number();
        if (header.floats()) {
            header.bigEndian = !words.word().starts_with('-');
        } else if (!header.bitmap()) {
            header.top = words.number();
        }
    }
    if (header.top == 0 || header.top > 65535) {
        failDamaged(fmt::format("the largest value is given as {}, not 1 to 65535", header.top));
    }
    header.end = words.offset();
    if (head.substr(header.end).starts_with('#')) {
        header.end = head.find_first_of("\r\n", header.end);
    }
    if (header.end >= head.size()) {
        failTruncated();
    }
    return header;
}

/// One of the images that follow one another in a file.
class PnmImage {
public:
    /// `head` is what the file has from `offset` on.
    PnmImage(const InputFile& file, std::uint64_t offset, std::string_view head,
             std::uint64_t maxPixels)
        : file_(file), header_(readPnmHeader(head)),
          format_(checkedFormat(header_.width, header_.height, header_.channels, header_.type(),
                                maxPixels)),
          start_(offset + header_.end + 1) {
        const std::uint64_t samples = header_.width * header_.height * header_.channels;
        const std::uint64_t needed = header_.kind == '4'
                                         ? divideRoundingUp(header_.width, 8) * header_.height
                                     : header_.text() ? samples
                                                      : format_.bytes();
        requireBytes(needed, file.size() - start_);
        // A Windows line end after the header, unless its second byte is needed as a pixel.
        if (head.substr(header_.end).starts_with("\r\n") && start_ + needed + 1 == file.size()) {
            ++start_;
        }
        end_ = header_.text() ? file.size() : start_ + needed;
    }

    [[nodiscard]] const PnmHeader& header() const { return header_; }
    [[nodiscard]] const ImageFormat& format() const { return format_; }
    [[nodiscard]] std::uint64_t end() const { return end_; }

    void decode(Image& into) const {
        into.reset(format_);
        if (header_.text()) {
            readText(into);
        } else if (header_.bitmap()) {
            readBits(into);
        } else {
            readBytes(into.view());
        }
        if (header_.scaled()) {
            const auto top = static_cast<unsigned>(header_.top);
            const auto bits = static_cast<unsigned>(std::bit_width(top));
            for (std::uint8_t& sample : into.samples<std::uint8_t>()) {
                sample = scaledToByte(std::min<unsigned>(sample, top), bits);
            }
        }
    }

private:
    [[nodiscard]] Buffer rest() const {
        Buffer bytes(end_ - start_);
        file_.read(start_, bytes.size(), bytes.data());
        return bytes;
    }

    void readText(Image& into) const {
        const Buffer text = rest();
        HeaderWords words(text.view());
        withSampleType(header_.type(), [&]<typename Sample>(Sample) {
            for (Sample& sample : into.samples<Sample>()) {
                // In a bitmap, 1 is black.
                const std::uint64_t value =
                    header_.bitmap() ? static_cast<std::uint64_t>('1' - words.character())
                                     : words.number();
                if (value > header_.top) {
                    failDamaged("a sample is above the largest value that the header allows");
                }
                sample = static_cast<Sample>(value);
            }
        });
    }

    void readBits(Image& into) const {
        const Buffer bits = rest();
        const std::size_t stride = divideRoundingUp(header_.width, 8);
        std::uint8_t* sample = into.samples<std::uint8_t>().data();
        for (std::size_t y = 0; y < header_.height; ++y) {
            for (std::size_t x = 0; x < header_.width; ++x) {
                *sample++ = packedSample(bits.data() + y * stride, x, 1) == 0 ? 1 : 0;
            }
        }
    }

    void readBytes(MutableImageView into) const {
        const ImageFormat& format = into.format;
        const std::size_t sampleBytes = bytesPerSample(format.type);
        file_.read(start_, format.bytes(), into.data);
        if (header_.bigEndian && sampleBytes > 1) {
            swapSampleBytes(into.data, sampleBytes, format.bytes() / sampleBytes, into.data);
        }
        for (int y = 0; header_.floats() && y < format.height / 2; ++y) {
            std::swap_ranges(into.row(y), into.row(y + 1), into.row(format.height - 1 - y));
        }
    }

    const InputFile& file_;
    PnmHeader header_;
    ImageFormat format_;
    std::uint64_t start_;
    std::uint64_t end_ = 0;
};

class PnmFile final : public Decoder {
public:
    PnmFile(InputFile&& input, const ReadOptions& options) : Decoder(std::move(input), options) {
        const PnmImage first = images_.emplace_back(file(), 0, file().head(), options.maxPixels);
        const PnmHeader& header = first.header();
        ImageInfo info{.format = first.format(), .extension = header.extension()};
        if (!header.floats() && !header.scaled() && header.top != 255 && header.top != 65535) {
            info.metadata.colorTags.push_back({"pnm:maxval", std::to_string(header.top)});
        }
        for (std::string head; looksLikePnm(head = headAt(images_.back().end()));) {
            const std::uint64_t offset = images_.back().end();
            info.uniform &=
                images_.emplace_back(file(), offset, head, options.maxPixels).format() ==
                info.format;
        }
        info.frames = images_.size();
        publish(info);
    }

private:
    std::string headAt(std::uint64_t offset) {
        std::string head(std::min<std::uint64_t>(file().size() - offset, 1024), '\0');
        file().read(offset, head.size(), head.data());
        return head;
    }

    void decode(std::size_t frame, Image& into) override { images_[frame].decode(into); }

    [[nodiscard]] FrameGrid storedGrid(std::size_t frame) const override {
        return {images_[frame].format(), images_[frame].format().size()};
    }

    std::vector<PnmImage> images_;
};

void putBigEndianRows(ImageView frame, ByteSink& out) {
    const std::size_t sampleBytes = bytesPerSample(frame.format.type);
    Buffer row(frame.format.rowBytes());
    for (int y = 0; y < frame.format.height; ++y) {
        swapSampleBytes(frame.row(y), sampleBytes, row.size() / sampleBytes, row.data());
        out.put(row.view());
    }
}

std::unique_ptr<ImageFile> openPnm(InputFile&& file, const ReadOptions& options) {
    return std::make_unique<PnmFile>(std::move(file), options);
}

/// The value that stands for white: the input's own, while no sample is above it.
unsigned whiteOf(ImageView frame, const Metadata& metadata) {
    const auto full = static_cast<unsigned>(fullScale(frame.format.type));
    const auto own =
        static_cast<unsigned>(Number::parse(findColorTag(metadata, "pnm:maxval")).value_or(full));
    const PnmHeader readBack{'7', 0, 0, static_cast<std::uint64_t>(frame.format.channels), own};
    bool fits = readBack.type() == frame.format.type && !readBack.scaled();
    withSampleType(frame.format.type, [&]<typename Sample>(Sample) {
        for (int y = 0; fits && own < full && y < frame.format.height; ++y) {
            fits = *std::max_element(frame.row<Sample>(y),
                                     frame.row<Sample>(y) +
                                         frame.format.rowBytes() / sizeof(Sample)) <=
                   static_cast<Sample>(own);
        }
    });
    return fits ? own : full;
}

void encodePnmFrame(ImageView frame, FramePlace place, ByteSink& out) {
    const ImageFormat& format = frame.format;
    out.put(fmt::format("P{}\n{} {}\n{}\n", format.channels == 1 ? 5 : 6, format.width,
                        format.height, whiteOf(frame, place.described())));
    putBigEndianRows(frame, out);
}

void encodePamFrame(ImageView frame, FramePlace place, ByteSink& out) {
    const ImageFormat& format = frame.format;
    out.put(
        fmt::format("P7\nWIDTH {}\nHEIGHT {}\nDEPTH {}\nMAXVAL {}\nTUPLTYPE {}{}\nENDHDR\n",
                    format.width, format.height, format.channels, whiteOf(frame, place.described()),
                    format.channels < 3 ? "GRAYSCALE" : "RGB", format.hasAlpha() ? "_ALPHA" : ""));
    putBigEndianRows(frame, out);
}

void encodePbmFrame(ImageView frame, FramePlace, ByteSink& out) {
    const auto width = static_cast<std::size_t>(frame.format.width);
    out.put(fmt::format("P4\n{} {}\n", width, frame.format.height));
    std::vector<std::uint8_t> bits;
    for (int y = 0; y < frame.format.height; ++y) {
        bits.assign(divideRoundingUp(width, 8), 0);
        const std::uint8_t* row = frame.row<std::uint8_t>(y);
        for (std::size_t x = 0; x < width; ++x) {
            if (row[x] == 0) {
                bits[x / 8] |= static_cast<std::uint8_t>(0x80U >> x % 8);
            } else if (row[x] != 255) {
                throw BadImage(".pbm cannot hold values other than 0 and 255; use .pgm or .png, in "
                               "the name or with --ext");
            }
        }
        out.put(bits.data(), bits.size());
    }
}

void encodePfmFrame(ImageView frame, FramePlace, ByteSink& out) {
    const ImageFormat& format = frame.format;
    out.put(fmt::format("P{}\n{} {}\n-1.0\n", format.channels == 1 ? 'f' : 'F', format.width,
                        format.height));
    for (int y = format.height - 1; y >= 0; --y) {
        out.put(frame.row(y), format.rowBytes());
    }
}

} // namespace

FileFormat pnmFormat() {
    return {.name = "PNM, PFM",
            .extensions = ".pnm .pbm .pgm .ppm .pam .pfm",
            .recognises = looksLikePnm,
            .open = openPnm,
            .encodings = {{".pbm", encodePbmFrame, "u8", "1"},
                          {".pgm", encodePnmFrame, "u8 u16", "1"},
                          {".ppm .pnm", encodePnmFrame, "u8 u16", "13"},
                          {".pam", encodePamFrame, "u8 u16", "1234"},
                          {".pfm", encodePfmFrame, "f32", "13"}}};
}

} // namespace txs::io

#include <array>
#include <cmath>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <vector>

#include <fmt/core.h>
#include <jpeglib.h>

#include <jerror.h>

#include "io/bytes.hpp"
#include "io/image/color_tags.hpp"
#include "io/image/format.hpp"
#include "io/image/orientation.hpp"
#include "io/image/samples.hpp"

namespace txs::io {
namespace {

/// Owns a libjpeg compressor or decompressor, and turns its errors into exceptions.
template <typename Codec> class JpegSession {
public:
    JpegSession() {
        codec.err = jpeg_std_error(&errors_);
        codec.client_data = this;
        errors_.error_exit = abandon;
        errors_.emit_message = onMessage;
    }
    ~JpegSession() { jpeg_destroy(common()); }
    JpegSession(const JpegSession&) = delete;
    JpegSession& operator=(const JpegSession&) = delete;

    /// libjpeg leaves `steps` by longjmp, so nothing in it may need destroying.
    template <typename Steps> void run(Steps steps) {
        if (setjmp(escape_) != 0) {
            fail();
        }
        steps();
    }

    [[noreturn]] static void abandon(j_common_ptr failed) {
        std::longjmp(static_cast<JpegSession*>(failed->client_data)->escape_, 1);
    }

    Codec codec{};
    bool skippedBytes = false;

private:
    j_common_ptr common() { return reinterpret_cast<j_common_ptr>(&codec); }

    /// After most of its warnings, libjpeg would carry on and make pixels up.
    static void onMessage(j_common_ptr source, int level) {
        const int code = source->err->msg_code;
        if (code == JWRN_EXTRANEOUS_DATA) {
            static_cast<JpegSession*>(source->client_data)->skippedBytes = true;
        } else if (level < 0 && code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM &&
                   code != JWRN_NOT_SEQUENTIAL && code != JWRN_BOGUS_ICC) {
            abandon(source);
        }
    }

    [[noreturn]] void fail() {
        switch (errors_.msg_code) {
        case JWRN_JPEG_EOF:
            failTruncated();
        case JERR_OUT_OF_MEMORY:
            throw std::bad_alloc();
        case JERR_BAD_PRECISION:
        case JERR_SOF_UNSUPPORTED:
            failUnsupported("12-bit, lossless or hierarchical JPEG");
        case JMSG_NOMESSAGE:
            failDamaged("the JPEG is over the limit of 500 scans");
        default:
            std::array<char, JMSG_LENGTH_MAX> text{};
            errors_.format_message(common(), text.data());
            failDamaged(text.data());
        }
    }

    jpeg_error_mgr errors_{};
    std::jmp_buf escape_{};
};

using JpegReader = JpegSession<jpeg_decompress_struct>;

/// Each scan of a progressive file costs a pass over the image, and can take only a few bytes.
void limitJpegScans(j_common_ptr codec) {
    if (reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number > 500) {
        codec->err->msg_code = JMSG_NOMESSAGE;
        JpegReader::abandon(codec);
    }
}

int jpegOrientation(const jpeg_decompress_struct& codec) {
    for (const auto* marker = codec.marker_list; marker != nullptr; marker = marker->next) {
        const std::string_view data(reinterpret_cast<const char*>(marker->data),
                                    marker->data_length);
        if (marker->marker == JPEG_APP0 + 1 && data.starts_with("Exif")) {
            return exifOrientation(data);
        }
    }
    return 1;
}

Metadata jpegMetadata(JpegReader& reader) {
    constexpr int perInch = 1;
    constexpr int perCentimetre = 2;
    Metadata metadata;
    JOCTET* profile = nullptr;
    unsigned size = 0;
    reader.run([&] { jpeg_read_icc_profile(&reader.codec, &profile, &size); });
    if (const std::unique_ptr<JOCTET, void (*)(void*)> owner(profile, std::free); owner) {
        metadata.colorTags.push_back({"icc", {reinterpret_cast<const char*>(profile), size}});
    }
    if (const int unit = reader.codec.density_unit; unit == perInch || unit == perCentimetre) {
        const double factor = unit == perInch ? 1 : 100 * metresInInch;
        setDotsPerInch(metadata,
                       {reader.codec.X_density * factor, reader.codec.Y_density * factor});
    }
    return metadata;
}

/// JPEG files follow Adobe in storing each ink inverted.
void invertedInksToRgb(const std::vector<std::uint8_t>& inks, std::uint8_t* rgb) {
    for (std::size_t pixel = 0; pixel < inks.size(); pixel += 4) {
        for (std::size_t c = 0; c < 3; ++c) {
            *rgb++ = static_cast<std::uint8_t>(
                lightThrough(255U - inks[pixel + c], 255U - inks[pixel + 3], 255));
        }
    }
}

class JpegFile final : public Decoder {
public:
    JpegFile(InputFile&& input, const ReadOptions& options)
        : Decoder(std::move(input), options), bytes_(file().takeAll()) {
        JpegReader reader;
        readHeader(reader);
        const jpeg_decompress_struct& codec = reader.codec;
        if (codec.jpeg_color_space == JCS_UNKNOWN) {
            failUnsupported(fmt::format("a JPEG of {} components", codec.num_components));
        }
        const ImageFormat format =
            checkedFormat(codec.image_width, codec.image_height, codec.num_components == 1 ? 1 : 3,
                          SampleType::U8, options.maxPixels);
        const std::uint64_t pixels = std::uint64_t{codec.image_width} * codec.image_height;
        if (codec.arith_code == FALSE) {
            // A Huffman code takes at least one bit for each block of 64 pixels.
            requireBytes(pixels / 64 / 8, bytes_.size());
        }
        requirePlausible(pixels, bytes_.size());
        publish({.format = format,
                 .extension = ".jpg",
                 .lossy = true,
                 .metadata = jpegMetadata(reader)},
                jpegOrientation(codec));
    }

private:
    void readHeader(JpegReader& reader) const {
        reader.run([&] {
            jpeg_create_decompress(&reader.codec);
            jpeg_mem_src(&reader.codec, bytes_.data(), bytes_.size());
            jpeg_save_markers(&reader.codec, JPEG_APP0 + 1, 0xFFFF);
            jpeg_save_markers(&reader.codec, JPEG_APP0 + 2, 0xFFFF);
            jpeg_read_header(&reader.codec, TRUE);
        });
    }

    void decode(std::size_t, Image& into) override {
        JpegReader reader;
        readHeader(reader);
        jpeg_decompress_struct& codec = reader.codec;
        jpeg_progress_mgr progress{};
        progress.progress_monitor = limitJpegScans;
        codec.progress = &progress;
        into.reset(storedFormat());
        std::vector<std::uint8_t> inks(codec.num_components == 4 ? 4 * codec.image_width : 0);
        reader.run([&] {
            jpeg_start_decompress(&codec);
            for (int y = 0; y < storedFormat().height; ++y) {
                std::uint8_t* row = into.view().row<std::uint8_t>(y);
                JSAMPROW target = inks.empty() ? row : inks.data();
                jpeg_read_scanlines(&codec, &target, 1);
                invertedInksToRgb(inks, row);
            }
            jpeg_finish_decompress(&codec);
        });
        if (reader.skippedBytes) {
            warnOnce("the JPEG has stray bytes between its parts; check that it looks right");
        }
    }

    Buffer bytes_;
};

/// Hands libjpeg's output to a sink between calls, so that no exception crosses the library.
struct JpegDestination : jpeg_destination_mgr {
    explicit JpegDestination(std::size_t capacity) : jpeg_destination_mgr(), block(capacity) {
        init_destination = term_destination = [](j_compress_ptr) {};
        empty_output_buffer = [](j_compress_ptr) -> boolean { return FALSE; };
        next_output_byte = block.data();
        free_in_buffer = block.size();
    }
    void drainTo(ByteSink& out) {
        out.put(block.data(), block.size() - free_in_buffer);
        next_output_byte = block.data();
        free_in_buffer = block.size();
    }

    Buffer block;
};

std::unique_ptr<ImageFile> openJpeg(InputFile&& file, const ReadOptions& options) {
    return std::make_unique<JpegFile>(std::move(file), options);
}

void encodeJpegFrame(ImageView frame, FramePlace place, ByteSink& out) {
    const std::string profile = colorProfileFor(frame.format, place.described());
    const std::optional<Point> dots = dotsPerInch(place.described());
    constexpr int quality = 95;
    // One call emits at most a row of 8x8 blocks, and a block takes under 512 bytes.
    JpegDestination destination((frame.format.rowBytes() / 8 + 16) * 512 + 2 * profile.size());
    JpegSession<jpeg_compress_struct> writer;
    jpeg_compress_struct& codec = writer.codec;
    writer.run([&] {
        jpeg_create_compress(&codec);
        codec.dest = &destination;
        codec.image_width = static_cast<JDIMENSION>(frame.format.width);
        codec.image_height = static_cast<JDIMENSION>(frame.format.height);
        codec.input_components = frame.format.channels;
        codec.in_color_space = frame.format.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
        jpeg_set_defaults(&codec);
        jpeg_set_quality(&codec, quality, TRUE);
        // Colour at full resolution, so that it does not bleed across a region's edge.
        codec.comp_info[0].h_samp_factor = codec.comp_info[0].v_samp_factor = 1;
        if (dots && std::min(dots->x, dots->y) >= 1 && std::max(dots->x, dots->y) <= UINT16_MAX) {
            codec.density_unit = 1;
            codec.X_density = static_cast<UINT16>(std::lround(dots->x));
            codec.Y_density = static_cast<UINT16>(std::lround(dots->y));
        }
        jpeg_start_compress(&codec, TRUE);
        if (!profile.empty()) {
            jpeg_write_icc_profile(&codec, reinterpret_cast<const JOCTET*>(profile.data()),
                                   static_cast<unsigned>(profile.size()));
        }
        for (int y = 0; y < frame.format.height; ++y) {
            auto* row = const_cast<std::uint8_t*>(frame.row<std::uint8_t>(y));
            jpeg_write_scanlines(&codec, &row, 1);
            destination.drainTo(out);
        }
        jpeg_finish_compress(&codec);
    });
    destination.drainTo(out);
}

} // namespace

FileFormat jpegFormat() {
    return {.name = "JPEG",
            .extensions = ".jpg .jpeg .jpe .jfif",
            .signature = "\xFF\xD8\xFF",
            .open = openJpeg,
            .encodings = {{.encode = encodeJpegFrame,
                           .sampleTypes = "u8",
                           .channels = "13",
                           .longestSide = 65500,
                           .lossy = true}}};
}

} // namespace txs::io

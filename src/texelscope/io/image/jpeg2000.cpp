#include "io/image/jpeg2000.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <new>
#include <span>
#include <utility>

#include <openjpeg.h>

#include "io/image/decoder.hpp"

namespace txs::io {
namespace {

template <typename Object> using Opj = std::unique_ptr<Object, void (*)(Object*)>;

struct Jpeg2000Source {
    std::string_view bytes;
    std::size_t position = 0;

    static Jpeg2000Source& of(void* self) { return *static_cast<Jpeg2000Source*>(self); }

    static OPJ_SIZE_T read(void* into, OPJ_SIZE_T wanted, void* self) {
        const std::size_t count =
            of(self).bytes.copy(static_cast<char*>(into), wanted, of(self).position);
        of(self).position += count;
        return count > 0 ? count : static_cast<OPJ_SIZE_T>(-1);
    }
    static OPJ_BOOL seek(OPJ_OFF_T place, void* self) {
        const bool inside = place >= 0 && place <= std::ssize(of(self).bytes);
        of(self).position = inside ? static_cast<std::size_t>(place) : of(self).bytes.size();
        return inside ? OPJ_TRUE : OPJ_FALSE;
    }
    static OPJ_OFF_T skip(OPJ_OFF_T count, void* self) {
        return seek(static_cast<OPJ_OFF_T>(of(self).position) + count, self) == OPJ_TRUE ? count
                                                                                         : -1;
    }
};

bool fitsTile(const opj_image_t& image, const ImageFormat& tile) {
    return std::cmp_equal(image.numcomps, tile.channels) && image.x0 == 0 && image.y0 == 0 &&
           std::cmp_less_equal(image.x1, tile.width) &&
           std::cmp_less_equal(image.y1, tile.height) &&
           std::ranges::all_of(std::span(image.comps, image.numcomps),
                               [&](const opj_image_comp_t& part) {
                                   return part.prec <= 8 * bytesPerSample(tile.type);
                               });
}

template <typename Sample> void placeComponents(const opj_image_t& image, MutableImageView into) {
    for (std::size_t channel = 0; channel < image.numcomps; ++channel) {
        const opj_image_comp_t& part = image.comps[channel];
        for (std::size_t y = 0; y < image.y1; ++y) {
            const OPJ_INT32* from = part.data + y / part.dy * part.w;
            Sample* to = into.row<Sample>(static_cast<int>(y)) + channel;
            for (std::uint32_t x = 0; x < image.x1; ++x) {
                to[std::size_t{x} * image.numcomps] =
                    static_cast<Sample>(from[part.dx == 1 ? x : x / part.dx]);
            }
        }
    }
}

/// JFIF's equations.
void yCbCrToRgb(MutableImageView image) {
    for (int y = 0; y < image.format.height; ++y) {
        auto* pixel = image.row<std::uint8_t>(y);
        for (int x = 0; x < image.format.width; ++x, pixel += 3) {
            const float luma = pixel[0];
            const auto blue = static_cast<float>(pixel[1] - 128);
            const auto red = static_cast<float>(pixel[2] - 128);
            const std::array rgb{luma + 1.402F * red, luma - 0.344136F * blue - 0.714136F * red,
                                 luma + 1.772F * blue};
            std::ranges::transform(rgb, pixel, [](float level) {
                return static_cast<std::uint8_t>(std::clamp(level + 0.5F, 0.0F, 255.0F));
            });
        }
    }
}

} // namespace

void decodeJpeg2000(std::string_view bytes, bool yCbCr, MutableImageView into) {
    const bool bare = bytes.starts_with("\xff\x4f");
    const Opj<opj_codec_t> codec(opj_create_decompress(bare ? OPJ_CODEC_J2K : OPJ_CODEC_JP2),
                                 opj_destroy_codec);
    const Opj<opj_stream_t> stream(
        opj_stream_create(std::max<std::size_t>(bytes.size(), 1), OPJ_TRUE), opj_stream_destroy);
    if (!codec || !stream) {
        throw std::bad_alloc();
    }
    Jpeg2000Source source{bytes};
    opj_stream_set_user_data(stream.get(), &source, nullptr);
    opj_stream_set_user_data_length(stream.get(), bytes.size());
    opj_stream_set_read_function(stream.get(), Jpeg2000Source::read);
    opj_stream_set_seek_function(stream.get(), Jpeg2000Source::seek);
    opj_stream_set_skip_function(stream.get(), Jpeg2000Source::skip);
    opj_dparameters_t parameters;
    opj_set_default_decoder_parameters(&parameters);
    opj_image_t* header = nullptr;
    const bool understood = opj_setup_decoder(codec.get(), &parameters) != 0 &&
                            opj_read_header(stream.get(), codec.get(), &header) != 0;
    const Opj<opj_image_t> image(header, opj_image_destroy);
    // A JP2 file's palette may add channels as it is decoded.
    if (!understood || !fitsTile(*image, into.format) ||
        opj_decode(codec.get(), stream.get(), image.get()) == 0 || !fitsTile(*image, into.format) ||
        std::ranges::any_of(std::span(image->comps, image->numcomps),
                            [](const opj_image_comp_t& part) { return part.data == nullptr; })) {
        failDamaged("its JPEG 2000 data cannot be decoded to a tile of this size");
    }
    switch (bytesPerSample(into.format.type)) {
    case 1:
        placeComponents<std::uint8_t>(*image, into);
        break;
    case 2:
        placeComponents<std::uint16_t>(*image, into);
        break;
    default:
        failUnsupported("JPEG 2000 of over 16 bits");
    }
    if ((bare ? yCbCr : image->color_space == OPJ_CLRSPC_SYCC) && into.format.channels == 3) {
        if (into.format.type != SampleType::U8) {
            failUnsupported("JPEG 2000 with YCbCr samples of over 8 bits");
        }
        yCbCrToRgb(into);
    }
}

} // namespace txs::io

#include <cmath>
#include <cstdio>
#include <numeric>

#include <jpeglib.h>

#include "helpers.hpp"

namespace txs::test {
namespace {

std::string jpegFile(const Image& image,
                     const std::function<void(jpeg_compress_struct&)>& adjust = nullptr,
                     const std::string& exif = "") {
    jpeg_compress_struct codec{};
    jpeg_error_mgr errors{};
    codec.err = jpeg_std_error(&errors);
    jpeg_create_compress(&codec);
    unsigned char* memory = nullptr;
    unsigned long size = 0;
    jpeg_mem_dest(&codec, &memory, &size);
    codec.image_width = image.format().width;
    codec.image_height = image.format().height;
    const int channels = codec.input_components = image.format().channels;
    codec.in_color_space = channels == 1 ? JCS_GRAYSCALE : channels == 3 ? JCS_RGB : JCS_CMYK;
    jpeg_set_defaults(&codec);
    if (adjust) {
        adjust(codec);
    }
    jpeg_start_compress(&codec, TRUE);
    if (!exif.empty()) {
        const std::string data = "Exif\0\0"s + exif;
        jpeg_write_marker(&codec, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(data.data()),
                          data.size());
    }
    for (int y = 0; y < image.format().height; ++y) {
        auto* row = const_cast<JSAMPLE*>(image.view().row<JSAMPLE>(y));
        jpeg_write_scanlines(&codec, &row, 1);
    }
    jpeg_finish_compress(&codec);
    jpeg_destroy_compress(&codec);
    std::string bytes(reinterpret_cast<char*>(memory), size);
    std::free(memory);
    return bytes;
}

/// With CMYK turned into RGB by arithmetic.
Image readWithLibjpeg(const std::string& bytes) {
    jpeg_decompress_struct codec{};
    jpeg_error_mgr errors{};
    codec.err = jpeg_std_error(&errors);
    jpeg_create_decompress(&codec);
    jpeg_mem_src(&codec, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_read_header(&codec, TRUE);
    jpeg_start_decompress(&codec);
    Image image({static_cast<int>(codec.output_width), static_cast<int>(codec.output_height),
                 codec.output_components});
    for (int y = 0; y < image.format().height; ++y) {
        auto* row = image.view().row<JSAMPLE>(y);
        jpeg_read_scanlines(&codec, &row, 1);
    }
    jpeg_destroy_decompress(&codec);
    if (image.format().channels < 4) {
        return image;
    }
    const MutableImageView inks = image.view();
    return imageFrom({inks.format.width, inks.format.height, 3}, [&](int x, int y, int c) {
        return std::round(sampleAt(inks, x, y, c) * sampleAt(inks, x, y, 3) / 255);
    });
}

void expectSameAsLibjpeg(const std::string& file) {
    EXPECT_TRUE(samePixels(decoded(file).view(), readWithLibjpeg(file).view()));
}

TEST(Jpeg, MatchesLibjpegForEverySubsamplingAndCoding) {
    for (const auto& factors : {std::pair{1, 1}, {2, 1}, {1, 2}, {2, 2}, {4, 1}, {4, 2}}) {
        for (int coding = 0; coding < 4; ++coding) {
            expectSameAsLibjpeg(
                jpegFile(randomImage({35, 19, 3}, 1), [&](jpeg_compress_struct& codec) {
                    codec.comp_info[0].h_samp_factor = factors.first;
                    codec.comp_info[0].v_samp_factor = factors.second;
                    codec.arith_code = coding == 1;
                    codec.restart_interval = coding == 2 ? 1 : 0;
                    if (coding == 3) {
                        jpeg_simple_progression(&codec);
                    }
                }));
        }
    }
    expectSameAsLibjpeg(jpegFile(randomImage({9, 17}, 2)));
}

TEST(Jpeg, TurnsCmykAndYcckIntoRgb) {
    for (const J_COLOR_SPACE space : {JCS_CMYK, JCS_YCCK}) {
        expectSameAsLibjpeg(jpegFile(randomImage({20, 9, 4}, 3),
                                     [&](auto& codec) { jpeg_set_colorspace(&codec, space); }));
    }
}

TEST(Jpeg, MatchesLibjpegOnPublicFiles) {
    REQUIRE_TEST_DATA();
    for (const char* name : {"jpeg/grey.jpg", "jpeg/progressive_420.jpg", "jpeg/cmyk_ycck.jpg"}) {
        const Image expected = readWithLibjpeg(slurp(dataPath(name)));
        EXPECT_TRUE(bytesOf(io::readImage(dataPath(name))) == bytesOf(expected)) << name;
    }
}

TEST(Jpeg, AppliesExifOrientationInEitherByteOrder) {
    // Larger than the blocks that it is turned in.
    const Image source = randomImage({70, 130, 3}, 4);
    const Image stored = readWithLibjpeg(jpegFile(source));
    const Image clockwise = imageFrom(
        {130, 70, 3}, [&](int x, int y, int c) { return sampleAt(stored.view(), y, 129 - x, c); });
    for (const bool big : {false, true}) {
        const std::string file = jpegFile(source, nullptr, exifBlock(6, big));
        EXPECT_TRUE(samePixels(decoded(file).view(), clockwise.view()));
        EXPECT_TRUE(samePixels(decoded(file, {.orient = false}).view(), stored.view()));
    }
    for (const std::string& nonsense :
         {exifBlock(9), exifBlock(6).substr(0, 15), "II*\0\xFF\xFF\xFF\xFF"s}) {
        EXPECT_TRUE(samePixels(decoded(jpegFile(source, nullptr, nonsense)).view(), stored.view()));
    }
}

TEST(Jpeg, NeverMakesUpMissingPixels) {
    const std::string file = jpegFile(randomImage({24, 24, 3}, 5));
    expectEveryCutRefused(file);
    expectEveryCutRefused(jpegFile(randomImage({24, 24, 3}, 5),
                                   [](auto& codec) { jpeg_simple_progression(&codec); }));
    EXPECT_THAT(refusalOf(file.substr(0, file.size() - 100)), HasSubstr("truncated"));
    EXPECT_THAT(refusalOf(file.substr(0, file.size() - 100) + "\xFF\xD9"),
                HasSubstr("premature end"));
    EXPECT_EQ(refusalOf(file + "a video or a second picture may follow"), "no error");
}

TEST(Jpeg, RefusesAnEndlessRunOfScans) {
    std::vector<jpeg_scan_info> scans{{1, {0}, 0, 0, 0, 0}};
    for (int coefficient = 1; coefficient < 64; ++coefficient) {
        for (int bit = 9; bit >= 0; --bit) {
            scans.push_back({1, {0}, coefficient, coefficient, bit == 9 ? 0 : bit + 1, bit});
        }
    }
    EXPECT_THAT(refusalOf(jpegFile(randomImage({8, 8}, 6),
                                   [&](jpeg_compress_struct& codec) {
                                       codec.scan_info = scans.data();
                                       codec.num_scans = static_cast<int>(scans.size());
                                   })),
                HasSubstr("500 scans"));
}

TEST(Jpeg, WritesWhatLibjpegDoesAtQuality95) {
    const TempFolder folder;
    for (const ImageFormat format : {ImageFormat{1, 1}, {3, 900, 3}, {2000, 17, 3}}) {
        const Image noise = randomImage(format, 7);
        io::writeImage(folder / "a.jpg", noise.view());
        EXPECT_TRUE(slurp(folder / "a.jpg") == jpegFile(noise, [](jpeg_compress_struct& codec) {
                        jpeg_set_quality(&codec, 95, TRUE);
                        codec.comp_info[0].h_samp_factor = codec.comp_info[0].v_samp_factor = 1;
                    }));
    }
}

} // namespace
} // namespace txs::test

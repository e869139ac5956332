// GIF and WebP, from files that giflib and libwebp write.
#include <gif_lib.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include "helpers.hpp"

namespace txs::test {
namespace {

struct GifFrameSpec {
    Rect area;
    /// In the order stored. Index i is the grey 10 i.
    std::vector<GifPixelType> indices;
    int disposal = DISPOSE_DO_NOT;
    int transparent = NO_TRANSPARENT_COLOR;
    bool interlaced = false;
};

std::string gifFile(Size size, std::vector<GifFrameSpec> frames) {
    std::string bytes;
    GifFileType* gif = EGifOpen(
        &bytes,
        [](GifFileType* self, const GifByteType* data, int count) {
            static_cast<std::string*>(self->UserData)->append(data, data + count);
            return count;
        },
        nullptr);
    std::array<GifColorType, 16> greys{};
    for (int i = 0; i < 16; ++i) {
        greys[i].Red = greys[i].Green = greys[i].Blue = static_cast<GifByteType>(10 * i);
    }
    const ColorMapObject palette{16, 4, false, greys.data()};
    EGifSetGifVersion(gif, true);
    EGifPutScreenDesc(gif, size.width, size.height, 8, 0, &palette);
    for (GifFrameSpec& frame : frames) {
        const GraphicsControlBlock control{frame.disposal, false, 0, frame.transparent};
        std::array<GifByteType, 4> block{};
        EGifGCBToExtension(&control, block.data());
        EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE, 4, block.data());
        EGifPutImageDesc(gif, frame.area.x, frame.area.y, frame.area.width, frame.area.height,
                         frame.interlaced, nullptr);
        EGifPutLine(gif, frame.indices.data(), static_cast<int>(frame.indices.size()));
    }
    EGifCloseFile(gif, nullptr);
    return bytes;
}

/// The first channel, or -1 where a pixel is transparent.
Values visibleGreys(const Image& image) {
    const ImageFormat& format = image.format();
    return valuesOf(imageFrom({format.width, format.height, 1, F32}, [&](int x, int y, int) {
        return format.hasAlpha() && sampleAt(image.view(), x, y, 3) == 0
                   ? -1
                   : sampleAt(image.view(), x, y, 0);
    }));
}

TEST(Gif, DrawsEachFrameOverWhatTheLastLeft) {
    const std::string bytes =
        gifFile({3, 1}, {{{0, 0, 3, 1}, {1, 2, 3}},
                         {{0, 0, 2, 1}, {9, 4}, DISPOSE_PREVIOUS, 9},
                         {{2, 0, 3, 2}, {5, 6, 7, 8, 8, 8}, DISPOSE_BACKGROUND},
                         {{0, 0, 1, 1}, {6}}});
    const std::vector<Values> expected{{10, 20, 30}, {10, 40, 30}, {10, 20, 50}, {60, 20, -1}};
    const auto file = opened(bytes);
    ASSERT_EQ(file->info().frames, 4);
    for (const int frame : {2, 0, 3, 1}) {
        EXPECT_EQ(visibleGreys(frameOf(*file, frame)), expected[frame]) << frame;
    }
    expectEveryCutRefused(bytes);
}

TEST(Gif, HasAlphaOnlyWhereSomethingShowsThrough) {
    EXPECT_EQ(
        decoded(gifFile({1, 1}, {{{0, 0, 1, 1}, {1}}, {{0, 0, 1, 1}, {1}, DISPOSE_DO_NOT, 1}}))
            .format()
            .channels,
        3);
    EXPECT_THAT(visibleGreys(decoded(gifFile({2, 1}, {{{1, 0, 1, 1}, {1}}}))), ElementsAre(-1, 10));
}

TEST(Gif, ReadsInterlacedRows) {
    const std::string file = gifFile(
        {1, 9},
        {{.area = {0, 0, 1, 9}, .indices = {0, 8, 4, 2, 6, 1, 3, 5, 7}, .interlaced = true}});
    EXPECT_THAT(visibleGreys(decoded(file)), ElementsAre(0, 10, 20, 30, 40, 50, 60, 70, 80));
}

TEST(Gif, StartsAgainForAFrameLongPast) {
    std::vector<GifFrameSpec> frames(1500);
    for (int i = 0; i < 1500; ++i) {
        frames[i] = {{0, 0, 1, 1}, {static_cast<GifPixelType>(i % 13)}};
    }
    const auto file = opened(gifFile({1, 1}, frames));
    for (const int frame : {1499, 476, 475, 3}) {
        EXPECT_THAT(visibleGreys(frameOf(*file, frame)), ElementsAre(frame % 13 * 10));
    }
}

std::string webpFile(const std::vector<const Image*>& frames, const std::string& exif = "",
                     bool lossy = false) {
    WebPMux* mux = WebPMuxNew();
    for (const Image* frame : frames) {
        const std::uint8_t* rgb = frame->samples<std::uint8_t>().data();
        const auto [width, height] = frame->format().size();
        std::uint8_t* still = nullptr;
        const std::size_t size = lossy
                                     ? WebPEncodeRGB(rgb, width, height, 3 * width, 100, &still)
                                     : WebPEncodeLosslessRGB(rgb, width, height, 3 * width, &still);
        WebPMuxFrameInfo part{};
        part.bitstream = {still, size};
        part.id = WEBP_CHUNK_ANMF;
        part.duration = 40;
        frames.size() == 1 ? WebPMuxSetImage(mux, &part.bitstream, 1)
                           : WebPMuxPushFrame(mux, &part, 1);
        WebPFree(still);
    }
    const WebPMuxAnimParams loop{};
    const WebPData metadata{reinterpret_cast<const std::uint8_t*>(exif.data()), exif.size()};
    if (frames.size() > 1) {
        WebPMuxSetAnimationParams(mux, &loop);
    } else if (!exif.empty()) {
        WebPMuxSetChunk(mux, "EXIF", &metadata, 1);
    }
    WebPData file{};
    WebPMuxAssemble(mux, &file);
    std::string bytes(file.bytes, file.bytes + file.size);
    WebPDataClear(&file);
    WebPMuxDelete(mux);
    return bytes;
}

TEST(Webp, ReadsLosslessLossyAndTurnedStills) {
    const Image noise = randomImage({7, 5, 3}, 1);
    EXPECT_TRUE(samePixels(decoded(webpFile({&noise})).view(), noise.view()));
    expectEveryCutRefused(webpFile({&noise}));
    const Image flat = imageFrom({7, 5, 3}, [](int, int, int c) { return 50 + 70 * c; });
    EXPECT_TRUE(samePixels(decoded(webpFile({&flat}, "", true)).view(), flat.view(), 3));
    const Image transposed =
        imageFrom({5, 7, 3}, [&](int x, int y, int c) { return sampleAt(noise.view(), y, x, c); });
    EXPECT_TRUE(samePixels(decoded(webpFile({&noise}, exifBlock(5))).view(), transposed.view()));
}

TEST(Webp, ReadsTheFramesOfAnAnimation) {
    const Image first = randomImage({6, 4, 3}, 2);
    const Image second = randomImage({6, 4, 3}, 3);
    const auto file = opened(webpFile({&first, &second}));
    ASSERT_EQ(file->info().frames, 2);
    EXPECT_TRUE(samePixels(frameOf(*file, 1).view(), second.view()));
    EXPECT_TRUE(samePixels(frameOf(*file, 0).view(), first.view()));
}

} // namespace
} // namespace txs::test

// A window holds what the whole frame has there, however the file is cut up.

#include <random>

#include "io/image/block_cache.hpp"
#include "tiff_files.hpp"

namespace txs::test {
namespace {

std::uint64_t windowSample(int x, int y, int c) {
    return static_cast<std::uint64_t>((x * 7 + y * 13 + c * 29) % 16);
}

void expectWindowsAgree(const std::string& bytes, const io::ReadOptions& options = {}) {
    const auto file = opened(bytes, options);
    const std::size_t frame = file->info().frames - 1;
    const Image whole = frameOf(*file, frame);
    const MissingSamples missing = file->findMissing(frame, whole.view());
    const auto [width, height] = whole.format().size();
    const Size block = file->gridOf(frame).block;
    std::vector<Rect> areas{
        Rect::of({width, height}),
        {width - 1, height - 1, 1, 1},
        intersect({0, 0, block.width, block.height}, Rect::of({width, height}))};
    std::mt19937 random(1);
    while (areas.size() < 20) {
        const auto below = [&](int end) {
            return static_cast<int>(random() % static_cast<unsigned>(end));
        };
        const int x = below(width);
        const int y = below(height);
        areas.push_back({x, y, 1 + below(width - x), 1 + below(height - y)});
    }
    Image part;
    for (const Rect& area : areas) {
        const MissingSamples lacking = file->readWindow(frame, area, part);
        ASSERT_TRUE(samePixels(part.view(), whole.view().crop(area))) << area.x << ", " << area.y;
        EXPECT_EQ(lacking.channels, missing.cropped(area).channels);
    }
}

TEST(Windows, AgreeWithTheFrameInEachKindOfTiff) {
    for (const bool tiled : {false, true}) {
        for (const int compression :
             {tiled ? COMPRESSION_PACKBITS : COMPRESSION_NONE, COMPRESSION_LZW}) {
            for (const auto& [samples, bits, photometric] :
                 {std::array{1, 16, PHOTOMETRIC_MINISBLACK},
                  {1, 4, PHOTOMETRIC_MINISBLACK},
                  {3, 8, PHOTOMETRIC_RGB},
                  {4, 8, PHOTOMETRIC_SEPARATED},
                  {3, 8, PHOTOMETRIC_CIELAB}}) {
                for (const bool planar : {false, photometric == PHOTOMETRIC_RGB}) {
                    const TiffPageSpec page{
                        101,         90,     samples, bits, photometric, SAMPLEFORMAT_UINT,
                        compression, planar, tiled,   "",   windowSample};
                    expectWindowsAgree(tiffFile({page, page}, "b"), {.nodata = {.value = 3.0}});
                }
            }
        }
    }
}

TEST(Windows, AreUprightAsTheFrameIs) {
    for (int orientation = 1; orientation <= 8; ++orientation) {
        expectWindowsAgree(tiffFile({{.width = 50,
                                      .height = 37,
                                      .tiled = true,
                                      .sample = windowSample,
                                      .moreTags = [=](TIFF* tiff) {
                                          TIFFSetField(tiff, TIFFTAG_ORIENTATION, orientation);
                                      }}}));
    }
}

TEST(Windows, HaveTheirPartOfAMaskPage) {
    const TiffPageSpec page{.width = 50, .height = 37, .tiled = true, .sample = windowSample};
    expectWindowsAgree(
        tiffFile({page,
                  {.width = 50,
                   .height = 37,
                   .bits = 1,
                   .photometric = PHOTOMETRIC_MASK,
                   .sample = [](int x, int y, int) { return (x + y) % 9 != 0 ? 1U : 0U; }}}));
}

TEST(Windows, ComeFromAnyFormatAndThroughASmallCache) {
    io::setBlockCacheBytes(2000);
    expectWindowsAgree(io::encodePng(imageFrom({40, 30, 3}, windowSample).view()));
    const TiffPageSpec page{.width = 120, .height = 100, .tiled = true, .sample = windowSample};
    expectWindowsAgree(tiffFile({{.width = 120, .height = 100, .tiled = true}, page}),
                       {.difference = true});
    io::setBlockCacheBytes(io::usualBlockCacheBytes);
}

TEST(Windows, OfAFramePastTheLimitAreReadAndTheFrameIsNot) {
    const std::string bytes =
        tiffFile({{.width = 100, .height = 100, .tiled = true, .sample = windowSample}});
    EXPECT_THAT(refusalOf(bytes, {.maxPixels = 1000}), HasSubstr("limit of 1000"));
    const io::ReadOptions inWindows{.maxPixels = 1000, .inWindows = true};
    EXPECT_THAT(refusalOf(bytes, inWindows), HasSubstr("limit of 1000"));
    const auto file = opened(bytes, inWindows);
    Image part;
    file->readWindow(0, {90, 80, 2, 1}, part);
    EXPECT_THAT(valuesOf(part), ElementsAre((90 * 7 + 80 * 13) % 16, (91 * 7 + 80 * 13) % 16));
    EXPECT_THAT(failureOf([&] { file->readWindow(0, {0, 0, 40, 40}, part); }), HasSubstr("limit"));
    EXPECT_THROW(file->readWindow(0, {99, 0, 2, 1}, part), Error);
}

} // namespace
} // namespace txs::test

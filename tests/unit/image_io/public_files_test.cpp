#include <algorithm>
#include <numeric>

#include "helpers.hpp"

namespace txs::test {
namespace {

Image publicImage(const std::string& name) {
    return io::readImage(dataPath(name));
}

TEST(PublicImages, PhonePhotosOpenUpright) {
    REQUIRE_TEST_DATA();
    const Rect corner{100, 100, 300, 200};
    const Values reference =
        valuesOf(Image::copyOf(publicImage("exif/Landscape_1.jpg").view().crop(corner)));
    for (const std::string orientation : {"3", "6", "8"}) {
        const Image photo = publicImage("exif/Landscape_" + orientation + ".jpg");
        ASSERT_EQ(describe(photo.format()), "1800x1200 RGB u8");
        const Values values = valuesOf(Image::copyOf(photo.view().crop(corner)));
        // Each was compressed apart, so they agree only on average.
        const double error =
            std::transform_reduce(values.begin(), values.end(), reference.begin(), 0.0, std::plus(),
                                  [](double a, double b) { return std::abs(a - b); });
        EXPECT_LT(error / static_cast<double>(values.size()), 3) << orientation;
    }
}

TEST(PublicImages, AMicroscopeTiffHasItsKnownFigures) {
    REQUIRE_TEST_DATA();
    const Values values = valuesOf(publicImage("tiff/prairie_ome_u16.tif"));
    EXPECT_EQ(*std::min_element(values.begin(), values.end()), 90);
    EXPECT_EQ(*std::max_element(values.begin(), values.end()), 2191);
    EXPECT_EQ(std::accumulate(values.begin(), values.end(), 0.0), 31768525);
}

TEST(PublicImages, OnePictureInTwoFormatsHasTheSameSamples) {
    REQUIRE_TEST_DATA();
    for (const auto& [one, other] :
         {std::pair{"misc/basn2c08.bmp", "pngsuite/basn2c08.png"},
          {"tiff/shapes_tiled_multi.tif", "tiff/shapes_uncompressed.tif"}}) {
        const Image first = publicImage(one);
        const Image second = publicImage(other);
        const Image colours = imageFrom(
            second.format(), [&](int x, int y, int c) { return sampleAt(first.view(), x, y, c); });
        EXPECT_TRUE(samePixels(colours.view(), second.view())) << one;
    }
}

TEST(PublicImages, OpenWithTheRightShape) {
    REQUIRE_TEST_DATA();
    for (const auto& [name, shape] : {std::pair{"tiff/16bit.MM.deflate.tif", "1 of 64x64 grey u16"},
                                      {"tiff/imagej_stack_30.tif", "30 of 32x32 grey u8"},
                                      {"tiff/miniswhite-1c-1b.tiff", "1 of 157x151 grey u8"},
                                      {"tiff/palette-1c-8b.tiff", "1 of 157x151 RGB u8"},
                                      {"tiff/predictor-3-gray-f32.tif", "1 of 200x200 grey f32"},
                                      {"tiff/shapes_tiled_multi.tif", "3 of 128x72 RGB u8"},
                                      {"imagej/blobs/blobs.tif", "1 of 256x254 grey u8"},
                                      {"misc/chessboard_RGB_U8.npy", "1 of 200x200 RGB u8"},
                                      {"misc/rgb-3c-8b.ppm", "1 of 157x151 RGB u8"}}) {
        const auto file = io::openImage(dataPath(name));
        const std::size_t frames = file->info().frames;
        EXPECT_EQ(std::to_string(frames) + " of " + describe(frameOf(*file, frames - 1).format()),
                  shape);
    }
}

} // namespace
} // namespace txs::test

#include <random>

#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>

#include "core/rasterize.hpp"
#include "cpu/device.hpp"
#include "engine/objects/finder.hpp"
#include "finders/catalogue.hpp"
#include "finders/levels.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

engine::ObjectFinder finderOf(const Image& image, device::Device& host) {
    return {engine::Picture::of(image.view(), "a"), {}, host};
}

cv::Mat matOf(Image& image) {
    const ImageFormat& format = image.format();
    return {format.height, format.width, format.type == SampleType::U8 ? CV_8U : CV_16U,
            image.view().data};
}

/// OpenCV's 8-connected sets, in the order of their first pixels.
std::vector<SpanMask> openCvObjects(const cv::Mat& mask) {
    cv::Mat labels;
    std::vector<std::size_t> places(
        static_cast<std::size_t>(cv::connectedComponents(mask, labels)));
    std::vector<SpanMask> objects;
    for (int y = 0; y < mask.rows; ++y) {
        for (int x = 0; x < mask.cols; ++x) {
            if (const auto label = static_cast<std::size_t>(labels.at<int>(y, x))) {
                if (places[label] == 0) {
                    objects.emplace_back();
                    places[label] = objects.size();
                }
                objects[places[label] - 1].spans.push_back({y, x, x + 1});
            }
        }
    }
    for (SpanMask& object : objects) {
        object = SpanMask::fromSpans(std::move(object.spans));
    }
    return objects;
}

cv::Mat withOpenCvHolesFilled(const cv::Mat& mask) {
    cv::Mat framed;
    cv::copyMakeBorder(mask, framed, 1, 1, 1, 1, cv::BORDER_CONSTANT, 0);
    cv::floodFill(framed, {0, 0}, 1);
    return framed({1, 1, mask.cols, mask.rows}) != 1;
}

std::vector<SpanMask> pixelsOfEach(const std::vector<Region>& objects) {
    std::vector<SpanMask> pixels;
    pixels.reserve(objects.size());
    for (const Region& object : objects) {
        pixels.push_back(rasterize(object, pixelBounds(object)));
    }
    return pixels;
}

TEST(ObjectFinder, NoiseAtAnyLevelGivesOpenCvsObjects) {
    std::mt19937 random(1);
    cpu::Device host({.threads = 1});
    for (std::uint32_t round = 0; round < 200; ++round) {
        const auto upTo = [&](unsigned most) { return static_cast<int>(random() % (most + 1)); };
        Image image = randomImage({1 + upTo(70), 1 + upTo(30)}, round);
        const double level = upTo(600) / 2.0 - 20;
        const bool dark = round % 2 == 0;
        const bool holes = round % 3 != 0;
        const ObjectSpec spec{{"level", {{"value", level}, {"dark", dark}, {"holes", holes}}}};
        const cv::Mat mask = dark ? matOf(image) <= level : matOf(image) > level;
        ASSERT_EQ(pixelsOfEach(finderOf(image, host).find(spec)),
                  openCvObjects(holes ? mask : withOpenCvHolesFilled(mask)))
            << round;
    }
}

TEST(ObjectFinder, ALargeFrameIsSharedAmongThreads) {
    cpu::Device host({.threads = 3});
    Image image = randomImage({1200, 900, 1, SampleType::U16}, 2);
    cv::Mat samples = matOf(image);
    cv::blur(samples.clone(), samples, {31, 31});
    cv::Mat cut;
    const double level = cv::threshold(samples, cut, 0, 1, cv::THRESH_OTSU);
    engine::ObjectFinder finder = finderOf(image, host);
    EXPECT_EQ(finder.level({}), level);
    EXPECT_TRUE(pixelsOfEach(finder.find({})) == openCvObjects(samples > level));
}

TEST(ObjectFinder, OtsuTakesTheLowestOfEqualLevels) {
    using Counts = std::vector<std::uint64_t>;
    EXPECT_EQ(finders::otsuBin(Counts{5, 0, 0, 5}), 0U);
    EXPECT_EQ(finders::otsuBin(Counts{7}), 0U);
    // Mirror images tie, and one pixel more in 10^11 decides.
    constexpr std::uint64_t many = 33'333'333'337;
    EXPECT_EQ(finders::otsuBin(Counts{many, many, many}), 0U);
    EXPECT_EQ(finders::otsuBin(Counts{many, many, many + 1}), 1U);
}

TEST(ObjectFinder, OneIsPickedAndOutlinedWithTheSamePixels) {
    cpu::Device host({.threads = 1});
    Image image = randomImage({40, 30}, 3);
    const ObjectSpec spec = finders::parse("level:value=150,min=1000");
    engine::ObjectFinder finder = finderOf(image, host);
    const cv::Mat mask = matOf(image) > 150;
    for (const SpanMask& object : openCvObjects(mask)) {
        const Span& last = object.spans.back();
        const Region outline = engine::outlined(finder.pick(spec, last.end - 1, last.y).value());
        EXPECT_FALSE(outline.parts.at(0).rings.empty());
        EXPECT_EQ(rasterize(outline, {0, 0, 40, 30}), object);
        EXPECT_EQ(finder.pick(spec, last.end, last.y), std::nullopt);
    }
}

TEST(ObjectSpec, ItsTextReadsBack) {
    const std::string text =
        "level:value=-0.5,channel=DAPI,sigma=2,dark=1,min=3,max=9,holes=0,edges=0";
    const ObjectSpec spec = finders::parse(text);
    EXPECT_EQ(finders::canonical(spec), text);
    EXPECT_EQ(parseObjectSpec(toString(spec)), spec);
    EXPECT_EQ(finders::canonical(finders::parse("Otsu: Min = 1e3, holes=1")), "otsu:min=1000");
}

} // namespace
} // namespace txs::test

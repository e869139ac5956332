#include <atomic>

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "cpu/device.hpp"
#include "engine/objects/finder.hpp"
#include "engine/tiles/windows.hpp"
#include "finders/catalogue.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

using namespace engine;

/// An image that is read in small windows, until they run out.
struct CountedWindows {
    explicit CountedWindows(const Image& image)
        : picture(engine::Picture::of({image.format()}, "a")) {
        picture.windows = std::make_shared<const Windows>(Windows{
            .block = {8, 8}, .mostPixels = 1024, .read = [&](const Rect& area, Image& into) {
                if (--left < 0) {
                    throw Cancelled();
                }
                into = Image::copyOf(image.view().crop(area));
                return MissingSamples();
            }});
    }

    engine::Picture picture;
    std::atomic<int> left = 1'000'000;
};

TEST(TiledObjects, APickedOneIsAmongThoseFound) {
    cpu::Device host({.threads = 2});
    const Image image = randomImage({70, 50}, 4);
    const CountedWindows windows(image);
    for (const char* text : {"level:value=150", "level:value=150,holes=0,split=1", "local"}) {
        const ObjectSpec spec = finders::parse(text);
        engine::ObjectFinder finder(windows.picture, spec, host);
        const std::vector<Region> all =
            engine::ObjectFinder(engine::Picture::of(image.view(), "a"), spec, host).find(spec);
        ASSERT_FALSE(all.empty());
        for (const Region& object : all) {
            const Span& last = object.parts[0].bitmap->spans.back();
            EXPECT_TRUE(finder.pick(spec, last.begin, last.y).value().parts == object.parts)
                << text;
        }
        EXPECT_EQ(finder.pick(spec, -1, 900), std::nullopt);
    }
}

TEST(TiledObjects, APickReadsOnlyTheTilesOfItsObject) {
    cpu::Device host({.threads = 1});
    Image image = Image::zeros({700, 500});
    image.view().row<std::uint8_t>(300)[300] = 9;
    CountedWindows windows(image);
    windows.left = 1;
    const ObjectSpec spec = finders::parse("level:value=1");
    EXPECT_TRUE(engine::ObjectFinder(windows.picture, spec, host).pick(spec, 300, 300));
}

TEST(TiledObjects, ACancelledSearchCanBeMadeAgain) {
    cpu::Device host({.threads = 3});
    const Image image = randomImage({200, 150}, 5);
    CountedWindows windows(image);
    for (const char* text : {"otsu:sigma=1", "spots:sigma=1,height=9"}) {
        const ObjectSpec spec = finders::parse(text);
        engine::ObjectFinder finder(windows.picture, spec, host);
        windows.left = 20;
        EXPECT_THROW(finder.find(spec), Cancelled) << text;
        windows.left = 1'000'000;
        EXPECT_TRUE(
            finder.find(spec) ==
            engine::ObjectFinder(engine::Picture::of(image.view(), "a"), spec, host).find(spec));
    }
}

} // namespace
} // namespace txs::test

// Composites, in whole frames with no window.

#include "io/image/image_writer.hpp"
#include "offscreen.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

class Channels : public Offscreen {
protected:
    /// Six channels in two frames. Channel c is 100 (c + 1) in columns 10 c to 10 c + 19 of the
    /// first frame, a fifth of that in the second, and 0 elsewhere.
    Channels() {
        const ImageFormat format{70, 40, 6, SampleType::U16, true};
        const auto writer = io::createImage(folder / "six.tif", format, 2);
        for (const int step : {100, 20}) {
            Image frame = Image::zeros(format);
            for (int at = 0; at < 70 * 40 * 6; ++at) {
                const int channel = at % 6;
                const int band = at / 6 % 70 / 10;
                frame.samples<std::uint16_t>()[static_cast<std::size_t>(at)] =
                    static_cast<std::uint16_t>(
                        band == channel || band == channel + 1 ? step * (channel + 1) : 0);
            }
            writer->append(frame.view());
        }
        writer->finish();
        start({.inputs = {folder / "six.tif"}});
        EXPECT_TRUE(runUntil([&] { return !session().look.contrastPending; }));
    }
};

TEST_F(Channels, AnyNumberAddUpEachInItsOwnWindow) {
    EXPECT_EQ(shownAt({5, 5}), 0xff0000);
    EXPECT_EQ(shownAt({15, 5}), 0xffff00);
    EXPECT_EQ(shownAt({65, 5}), 0xff00ff);
    std::vector<document::ChannelDisplay>& channels = session().look.display.channels;
    channels[3].color = 0x800000;
    EXPECT_EQ(shownAt({45, 5}), 0x80ffff) << "the fourth and the fifth, which share no texture";
    channels[4].shown = false;
    channels[3].window = {0, 800};
    EXPECT_EQ(shownAt({45, 5}), 0x400000);
    press("Next channel");
    press("Next channel");
    EXPECT_EQ(shownAt({15, 5}), 0xffffff) << "the second alone, in grey";
    EXPECT_EQ(shownAt({5, 5}), 0);
}

TEST_F(Channels, SettingsStayAsFramesChange) {
    session().look.display.channels[0].color = 0x00ffff;
    session().look.display.channels[1].shown = false;
    press("Next frame");
    EXPECT_EQ(shownAt({15, 5}), 0x003333);
    press("Auto contrast");
    EXPECT_EQ(shownAt({15, 5}), 0x00ffff);
    EXPECT_EQ(shownAt({65, 5}), 0x330033) << "only the active channel's window has changed";
}

TEST_F(Offscreen, APhotographsChannelsCanBeTakenApart) {
    start({.inputs = {save("grey.png", filled({20, 20, 3}, 200))}});
    press("A colour for each channel");
    session().look.display.channels.at(1).shown = false;
    EXPECT_EQ(shownAt({5, 5}), 0xc800c8);
    press("A colour for each channel");
    EXPECT_EQ(shownAt({5, 5}), 0xc8c8c8);
}

} // namespace
} // namespace txs::test

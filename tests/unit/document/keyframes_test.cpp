#include <gmock/gmock.h>

#include "core/rasterize.hpp"
#include "core/track.hpp"
#include "document/sculpting.hpp"
#include "document/tools.hpp"
#include "document/track_edits.hpp"

namespace txs::document {
namespace {

using testing::ElementsAre;

class Keyframes : public testing::Test {
protected:
    Keyframes() {
        editor.reset({}, {zone});
        editor.selectAll();
    }
    const Item& item() { return editor.document().items.at(0); }
    void key(std::size_t frame, Region (*edit)(Region, std::size_t) = withKeyframe) {
        editor.keepToFrame(frame);
        const Region whole = edit(*item().whole(), frame);
        editor.change(item().id, [&](Region& it) { it = whole; });
        editor.commit();
    }
    SpanMask pixelsOn(std::size_t frame) {
        return allPixelsOf(onFrame(*item().whole(), frame).value_or(Region{}));
    }

    /// It has a hole.
    const Region zone{
        .name = "door",
        .rule = FillRule::Center,
        .parts = {{{rectangleRing({10, 10}, {40, 30}), rectangleRing({20, 15}, {25, 20})}}}};
    const SpanMask still = allPixelsOf(zone);
    Editor editor;
};

TEST_F(Keyframes, AZoneStaysUntilItsFirstAndMovesEvenlyToTheNext) {
    key(10);
    editor.keepToFrame(20);
    editor.nudge({30, 10});
    EXPECT_THAT(keyframesOf(*item().whole()), ElementsAre(0, 10, 20));
    for (int frame = 0; frame < 25; ++frame) {
        const int steps = std::clamp(frame - 10, 0, 10);
        EXPECT_EQ(pixelsOn(static_cast<std::size_t>(frame)), still.moved(3 * steps, steps))
            << frame;
    }
    key(15);
    key(20, withoutKeyframe);
    EXPECT_EQ(pixelsOn(99), still.moved(15, 5));
}

TEST_F(Keyframes, WithoutTheFirstItStartsLaterAndWithoutAnyItIsAsBefore) {
    key(10);
    key(0, withoutKeyframe);
    EXPECT_TRUE(item().away);
    key(5);
    EXPECT_EQ(pixelsOn(4), SpanMask());
    EXPECT_EQ(pixelsOn(5), still);
    key(5, withoutKeyframe);
    key(10, withoutKeyframe);
    EXPECT_EQ(*item().whole(), zone);
    editor.undo();
    EXPECT_THAT(keyframesOf(*item().whole()), ElementsAre(10));
}

TEST_F(Keyframes, AStrokeSetsOneKeyWhateverShapesItPassesThrough) {
    key(0);
    editor.keepToFrame(8);
    Tools tools(editor);
    tools.frame = {100, 100};
    tools.pick(Tool::Brush);
    tools.press({{70, 20}, 1, true});
    tools.move({{60, 20}});
    tools.release({{38, 20}});
    EXPECT_THAT(keyframesOf(*item().whole()), ElementsAre(0, 8));
    EXPECT_EQ(item().whole()->frames->tracks.size(), 1U);
    EXPECT_EQ(pixelsOn(0), still);
}

} // namespace
} // namespace txs::document

// Choosing filters, and working on a result whose pixels have moved.
#include <GLFW/glfw3.h>
#include <gmock/gmock.h>

#include "filters/step_text.hpp"
#include "offscreen.hpp"

namespace txs::test {
namespace {

class MovedPicture : public Offscreen {
protected:
    /// 200 by 120, and black but for a patch of 200 from (20, 10) to (60, 40).
    MovedPicture() {
        Image image = Image::zeros({200, 120});
        for (int y = 10; y < 40; ++y) {
            std::fill_n(image.view().row<std::uint8_t>(y) + 20, 40, 200);
        }
        input = save("patch.png", image);
        start({.inputs = {input}});
    }

    void choose(std::string_view words) {
        press("Add filter…");
        app->screenshot();
        app->screenshot();
        type(words);
        key(GLFW_KEY_ENTER);
        settle();
        settle();
    }
    [[nodiscard]] const FilterChain& chain() const {
        return session().work.document().recipe.chain;
    }

    std::string input;
};

TEST_F(MovedPicture, AFilterIsFoundByAnEverydayWord) {
    choose("negative");
    ASSERT_EQ(chain().size(), 1U);
    EXPECT_EQ(chain()[0].name, "invert");
    EXPECT_EQ(shownAt({100, 100}), 0xffffffU);
    choose("Blur");
    EXPECT_EQ(chain().back().name, "gaussian");
}

TEST_F(MovedPicture, ARegionThatIsDrawnOnTheResultLiesOnTheInput) {
    choose("rotate:turns=1");
    choose("resize:factor=2,method=nearest");
    EXPECT_EQ(session().look.view.shownSize(), (Size{240, 400}));
    EXPECT_EQ(shownAt({30, 20}), 0xc8c8c8U);
    EXPECT_EQ(shownAt({70, 20}), 0U);
    press("Rectangle");
    drag({25, 15}, {55, 35});
    ASSERT_EQ(session().work.document().items.size(), 1U);
    const Rect box = session().work.document().items[0].bounds;
    EXPECT_EQ(intersect(box, {22, 12, 36, 26}), box);
    EXPECT_EQ(meanOf(0), 200);
    EXPECT_NE(shownAt({40, 25}), 0xc8c8c8U) << "its tint follows too";
    EXPECT_EQ(shownAt({21, 11}), 0xc8c8c8U);
}

TEST_F(MovedPicture, ACropIsDraggedOnTheCanvas) {
    choose("crop");
    drag({20, 10}, {60, 40});
    settle();
    ASSERT_EQ(chain().size(), 1U);
    EXPECT_EQ(chain()[0], filters::parse("crop:x=20,y=10,width=40,height=30"));
    EXPECT_EQ(shownAt({21, 11}), 0xc8c8c8U);
    EXPECT_EQ(session().look.view.shownSize(), (Size{40, 30}));
}

TEST_F(MovedPicture, ASecondImageIsDroppedOnItsStep) {
    choose("subtract");
    app->screenshot();
    ASSERT_EQ(session().dialogs.dropTargets.size(), 1U);
    const Rect place = session().dialogs.dropTargets[0].area;
    Image dim = Image::zeros({200, 120});
    std::ranges::fill(dim.samples<std::uint8_t>(), 50);
    drop(save("dim.png", dim), {place.x + 5.0, place.y + 5.0});
    app->screenshot();
    EXPECT_EQ(shownAt({30, 20}), 0x969696U);
    EXPECT_EQ(session().work.frame()->path, input);
}

} // namespace
} // namespace txs::test

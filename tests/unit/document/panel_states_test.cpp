#include "document/panel_states.hpp"

#include <gmock/gmock.h>

namespace txs::document {
namespace {

using testing::ElementsAre;

TEST(PanelStates, APanelComesAndGoesWithItsContentUnlessTheUserHasSaidOtherwise) {
    PanelStates panels({"Display"});
    panels.follow("Regions", true);
    panels.follow("Display", false);
    EXPECT_TRUE(panels.isUnfolded("Regions"));
    EXPECT_TRUE(panels.isUnfolded("Display"));
    panels.follow("Regions", false);
    EXPECT_FALSE(panels.isOpen("Regions"));

    panels.follow("Regions", true);
    panels.close("Regions");
    panels.follow("Regions", true);
    EXPECT_FALSE(panels.isOpen("Regions"));
    panels.keep("Regions");
    panels.show("Regions");
    panels.follow("Regions", false);
    EXPECT_THAT(panels.kept(), ElementsAre("Regions", "Display"));
    EXPECT_EQ(PanelStates(panels.kept()).kept(), panels.kept());
}

TEST(PanelStates, TheOldestGivesWayUntilThereIsRoomAgain) {
    PanelStates panels({"list", "tall", "short"});
    const std::vector<PanelStates::Need> needs{
        {"short", 100, 100}, {"tall", 200, 350}, {"list", 200, 0}};
    EXPECT_THAT(panels.share(needs, 1000), ElementsAre(100, 350, 550));
    EXPECT_THAT(panels.share(needs, 600), ElementsAre(100, 300, 200));
    EXPECT_THAT(panels.share({{"tall", 200, 350}, {"list", 200, 0, 400}}, 600),
                ElementsAre(200, 400));
    EXPECT_THAT(panels.share(needs, 450), ElementsAre(0, 250, 200));
    EXPECT_TRUE(panels.isOpen("short"));
    EXPECT_FALSE(panels.isUnfolded("short"));
    EXPECT_THAT(panels.share(needs, 50), ElementsAre(0, 0, 50));
    panels.show("short");
    EXPECT_THAT(panels.share(needs, 450), ElementsAre(100, 0, 350));
    panels.fold("list");
    EXPECT_THAT(panels.share(needs, 1000), ElementsAre(100, 350, 0));
    panels.show("tall");
    EXPECT_THAT(panels.share(needs, 400), ElementsAre(0, 350, 0));
}

} // namespace
} // namespace txs::document

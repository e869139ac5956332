#include <gmock/gmock.h>

#include "document/crop_drag.hpp"
#include "document/value_range.hpp"

namespace txs::document {
namespace {

TEST(CropDrag, TakesTheNearestSidesOrDrawsAnew) {
    const Rect crop{20, 10, 40, 30};
    const Size frame{200, 120};
    EXPECT_EQ(CropDrag(crop, frame, {59, 25}, 2).at({90, 70}), (Rect{20, 10, 70, 30}));
    EXPECT_EQ(CropDrag(crop, frame, {21, 11}, 2).at({-9, 5}), (Rect{0, 5, 60, 35}));
    EXPECT_EQ(CropDrag(crop, frame, {100, 100}, 2).at({80, 500}), (Rect{80, 100, 20, 20}));
}

std::vector<Condition> conditionsOf(std::initializer_list<std::string_view> texts) {
    std::vector<Condition> all;
    for (const std::string_view text : texts) {
        all.push_back(parseConditions(text).front());
    }
    return all;
}

TEST(KeptRange, ChangesOnlyTheEndThatMoved) {
    std::vector<Condition> conditions = conditionsOf({"area>10", "mean<7"});
    EXPECT_EQ(rangeOf(conditions, "area"), (KeptRange{10}));
    setRange(conditions, "area", {10, 90});
    EXPECT_THAT(conditions, testing::UnorderedElementsAreArray(
                                conditionsOf({"area>10", "mean<7", "area<=90"})));
    setRange(conditions, "area", {});
    EXPECT_EQ(conditions, parseConditions("mean<7"));
}

} // namespace
} // namespace txs::document

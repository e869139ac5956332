#include <fmt/core.h>

#include "io/file.hpp"
#include "offscreen.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

using ManyRegions = Offscreen;

TEST_F(ManyRegions, AreDrawnPickedMeasuredAndSavedWithoutMeasuringAll) {
    constexpr int side = 230;
    const auto cell = [](int x, int y) {
        return fmt::format(R"({{"type":"Feature","geometry":{{"type":"Polygon","coordinates":)"
                           R"([[[{0},{1}],[{2},{1}],[{2},{3}],[{0},{3}],[{0},{1}]]]}},)"
                           R"("properties":{{"color":[255,0,0]}}}})",
                           x, y, x + 2, y + 2);
    };
    std::string text = "[";
    for (int index = 0; index < side * side; ++index) {
        text += (index > 0 ? "," : "") + cell(3 * (index % side), 3 * (index / side));
    }
    const std::string path = folder / "cells.geojson";
    io::writeFile(path, text += "]");
    start({.inputs = {save("grey.png", filled({1000, 700, 1}, 40)), path}});
    ASSERT_EQ(session().work.document().items.size(), std::size_t{side} * side);
    EXPECT_LT(session().live.request.items.size(), 200U);
    const std::uint32_t amongCells = shownAt({301, 301});
    EXPECT_GT(amongCells >> 16, (amongCells & 255) + 30);
    const std::uint32_t beside = shownAt({850, 301});
    EXPECT_EQ(beside >> 16, beside & 255);

    session().look.view.frame({590, 590, 24, 24});
    drag({601, 601}, {601, 601});
    settle();
    const document::Item* picked = session().work.editor.selected();
    ASSERT_NE(picked, nullptr);
    EXPECT_EQ(picked->region->name, std::to_string(200 * side + 201));
    const viewer::RegionResult* result = session().live.results->find(picked->id);
    ASSERT_NE(result, nullptr);
    EXPECT_EQ(result->statistics->front().count, 4U);

    key(GLFW_KEY_DELETE);
    press("Save");
    key(GLFW_KEY_ENTER);
    settle();
    const std::string gone = "," + cell(600, 600);
    EXPECT_TRUE(io::readFile(path) == text.erase(text.find(gone), gone.size()));
}

} // namespace
} // namespace txs::test

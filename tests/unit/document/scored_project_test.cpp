#include <gtest/gtest.h>

#include "core/error.hpp"
#include "io/regions/project_file.hpp"
#include "support/files.hpp"

namespace txs::test {
namespace {

TEST(ScoredProject, KeepsTheRegionsOfSideBAndHowTheyAreMatched) {
    const std::string folder = sourcePath("tests/fixtures");
    Project read = io::readProject(folder + "/project-v3-scored.json");
    EXPECT_EQ(read.sideB, (SideB{.regions = folder + "/results.json",
                                 .iou = 0.75,
                                 .minScore = 0.25,
                                 .ignoreClasses = true}));
    EXPECT_EQ(io::projectFromText(io::projectToText(read, folder), folder), read);
    read.sideB->iou = 1.5;
    EXPECT_THROW(io::projectFromText(io::projectToText(read, folder), folder), Error);
}

} // namespace
} // namespace txs::test

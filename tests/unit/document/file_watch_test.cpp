#include "document/file_watch.hpp"

#include <gtest/gtest.h>

#include "support/files.hpp"

namespace txs::document {
namespace {

TEST(FileWatch, WaitsForAPauseAndTriesTwice) {
    const test::TempFolder folder;
    const FileVersion shown = FileVersion::of(folder.write("a", "1"));
    FileWatch watch;
    EXPECT_FALSE(watch.due(shown, 10));
    folder.write("a", "12");
    EXPECT_FALSE(watch.due(shown, 10.3));
    folder.write("a", "123");
    EXPECT_FALSE(watch.due(shown, 10.6));
    EXPECT_TRUE(watch.due(shown, 10.9));
    EXPECT_FALSE(watch.due(shown, 11.2));
    EXPECT_FALSE(watch.overdue());
    EXPECT_TRUE(watch.due(shown, 12));
    EXPECT_TRUE(watch.overdue());
    EXPECT_FALSE(watch.due(shown, 99));
    EXPECT_FALSE(watch.due(FileVersion::of(shown.path), 100));
    EXPECT_FALSE(watch.overdue());
}

TEST(FileWatch, FollowsAFileThatNeverRests) {
    const test::TempFolder folder;
    const FileVersion shown = FileVersion::of(folder.write("a", ""));
    FileWatch watch;
    int reads = 0;
    for (std::size_t look = 1; look <= 6; ++look) {
        folder.write("a", std::string(look, 'x'));
        reads += watch.due(shown, 0.3 * static_cast<double>(look)) ? 1 : 0;
    }
    EXPECT_EQ(reads, 1);
}

} // namespace
} // namespace txs::document

#include "desktop.hpp"

namespace txs::test {
namespace {

TEST_F(Desktop, AnArchiveOpensAsAFolderDoes) {
    for (const int number : {1, 2, 3}) {
        save(std::to_string(number) + ".png", filled({64, 48}, 10 * number));
    }
    shell("python3 -m zipfile -c set.zip 2.png 3.png 1.png");
    start("set.zip");
    EXPECT_TRUE(titleBecomes("2.png"));
    keys("End");
    EXPECT_TRUE(titleBecomes("1.png"));
    keys("Left");
    EXPECT_TRUE(titleBecomes("3.png"));
    answer("ctrl+t", "table.csv");
    EXPECT_EQ(column(slurp(written("table.csv")), "mean"), (Row{"20", "30", "10"}));
    answer("ctrl+e", "set.zip");
    EXPECT_TRUE(reports("never written over"));
    EXPECT_EQ(quit(), 0);
}

} // namespace
} // namespace txs::test

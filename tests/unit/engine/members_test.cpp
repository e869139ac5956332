#include <cstdlib>
#include <random>

#include <gmock/gmock.h>

#include "engine/inputs/inputs.hpp"
#include "engine/inputs/members.hpp"
#include "support/files.hpp"

namespace txs::engine {
namespace {

TEST(ListedArchives, MembersAreReadInAnyOrder) {
    const test::TempFolder folder;
    std::mt19937 random(5);
    std::vector<std::string> contents;
    std::string names;
    for (int number = 0; number < 12; ++number) {
        std::string& bytes = contents.emplace_back(random() % (number % 3 == 0 ? 600'000 : 900), 0);
        std::generate(bytes.begin(), bytes.end(), random);
        names += " " + std::to_string(number) + ".png";
        folder.write(std::to_string(number) + ".png", bytes);
    }
    const std::string pack = "cd '" + folder.path() + "' && tar cf a.tar" + names +
                             " && gzip -k a.tar && python3 -m zipfile -c a.zip" + names +
                             " && touch a.roi && python3 -m zipfile -c rois.zip a.roi";
    ASSERT_EQ(std::system(pack.c_str()), 0);
    EXPECT_TRUE(holdsImages(folder / "a.zip"));
    EXPECT_FALSE(holdsImages(folder / "rois.zip"));

    InputList list({}, InputList::Archives::Listed);
    for (const char* name : {"a.tar", "a.tar.gz", "a.zip"}) {
        list.add(folder / name);
    }
    ASSERT_EQ(list.size(), 36U);
    EXPECT_EQ(list.path(13), folder / "a.tar.gz/1.png");
    for (int turn = 0; turn < 100; ++turn) {
        const std::size_t entry = random() % list.size();
        const Input input = list.input(entry);
        ASSERT_TRUE(input.content) << input.problem;
        ASSERT_TRUE(io::readFile(*input.content) == contents[entry % 12]) << input.path;
    }
    // Members that are expected cost one pass, in any order.
    std::size_t passes = 0;
    io::filePolicy().watcher = [&](const std::string&, const io::FileStatus&) { ++passes; };
    for (std::size_t entry = 12; entry < 36; ++entry) {
        list.expect(entry);
    }
    std::ignore = list.input(12);
    passes = 0;
    for (const std::size_t entry :
         std::vector<std::size_t>{23, 13, 20, 14, 22, 15, 21, 16, 19, 17, 18, 35, 24, 30, 25}) {
        EXPECT_TRUE(io::readFile(*list.input(entry).content) == contents[entry % 12]) << entry;
    }
    io::filePolicy().watcher = nullptr;
    EXPECT_EQ(passes, 1U);

    folder.write("a.tar", "another");
    EXPECT_THAT(list.input(0).problem, testing::HasSubstr("changed"));
}

} // namespace
} // namespace txs::engine

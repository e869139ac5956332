#include <algorithm>
#include <random>

#include <gmock/gmock.h>
#include <unistd.h>

#include "core/error.hpp"
#include "engine/inputs/inputs.hpp"
#include "engine/inputs/natural_order.hpp"
#include "support/files.hpp"

namespace txs::engine {
namespace {

using Names = std::vector<std::string>;

Names sorted(const Names& names) {
    const std::vector<std::string_view> views(names.begin(), names.end());
    Names result;
    for (const std::uint32_t position : naturalOrder(views)) {
        result.push_back(names[position]);
    }
    return result;
}

TEST(NaturalOrder, ComparesNumbersByValueAndLettersWithoutCase) {
    const Names expected{"0.png",
                         "9.png",
                         "10.png",
                         "a.png",
                         "a01",
                         "a1",
                         "A2",
                         "a10",
                         "a10b2",
                         "a10b11",
                         "b99999999999999999999999",
                         "b100000000000000000000000",
                         "é"};
    Names names = expected;
    std::shuffle(names.begin(), names.end(), std::mt19937(1));
    EXPECT_EQ(sorted(names), expected);
}

TEST(NaturalOrder, LooksPastLongRunsThatNamesShare) {
    Names expected;
    for (const char* plate : {"run_A", "run_B"}) {
        for (int time = 0; time < 300; ++time) {
            expected.push_back(plate + ("_a_long_name_for_the_same_well_t" + std::to_string(time)));
        }
    }
    Names names = expected;
    std::shuffle(names.begin(), names.end(), std::mt19937(2));
    EXPECT_EQ(sorted(names), expected);
}

class Inputs : public testing::Test {
protected:
    void touch(const Names& names) const {
        for (const std::string& name : names) {
            folder.write(name, "");
        }
    }
    void link(const std::string& target, const std::string& name) const {
        ASSERT_EQ(::symlink(target.c_str(), (folder / name).c_str()), 0);
    }
    Names relativePaths() const {
        Names paths;
        for (std::size_t i = 0; i < list.size(); ++i) {
            paths.push_back(list.relativePath(i));
        }
        return paths;
    }

    test::TempFolder folder;
    InputList list;
};

TEST_F(Inputs, AFolderGivesItsVisibleImagesInNaturalOrder) {
    touch({"in/10.PNG", "in/2.tif", "in/3/a b,ü.JPG", "in/.DS_Store", "in/._2.tif", "in/notes.txt",
           "in/.cache/1.png", "in/set.png/1.png"});
    list.add(folder / "in/");
    EXPECT_EQ(relativePaths(), (Names{"2.tif", "3/a b,ü.JPG", "10.PNG", "set.png/1.png"}));
    EXPECT_EQ(list.path(0), folder / "in/2.tif");
    EXPECT_EQ(list.name(1), "a b,ü.JPG");
}

TEST_F(Inputs, LinksAreFollowedButNoFolderIsListedTwice) {
    touch({"in/sub/1.png", "other/2.png", "beside.png"});
    link("..", "in/sub/loop");
    link("..", "in/up");
    link("sub", "in/alias");
    link("../other", "in/x");
    link("../other", "in/y");
    link("../in", "other/back");
    link("self", "in/self");
    link("nowhere", "in/dangling.png");
    list.add(folder / "in");
    EXPECT_EQ(relativePaths(), (Names{"dangling.png", "sub/1.png", "x/2.png"}));
}

TEST_F(Inputs, AFolderWithNoImageIsAProblemAndAFileIsTakenAsNamed) {
    touch({"in/notes.txt"});
    list.add(folder / "in");
    list.add(folder / "in/notes.txt");
    ASSERT_EQ(list.size(), 2U);
    EXPECT_THAT(std::string(list.problem(0)), testing::HasSubstr("no file"));
    EXPECT_EQ(list.problem(1), "");
    EXPECT_EQ(list.relativePath(1), "notes.txt");
}

TEST_F(Inputs, ListsReadTheSameHoweverTheyWereSaved) {
    std::string utf16 = "\xFF\xFE";
    for (const char letter : std::string("a b.png\r\nc,d.png\r\n")) {
        utf16.append(1, letter).append(1, '\0');
    }
    for (const std::string& text :
         Names{"a b.png\nc,d.png", "\uFEFFa b.png\r\n\r\n \r\nc,d.png\r\n", utf16,
               "a b.png\rc,d.png\r", " a b.png \t\n,,\n\"c,d.png\",\n"}) {
        list = {};
        list.addListed(folder.write("list.txt", text));
        EXPECT_EQ(relativePaths(), (Names{"a b.png", "c,d.png"})) << text;
    }
    list.addListed(folder.write("empty.txt", "\n"));
    EXPECT_THAT(std::string(list.problem(2)), testing::HasSubstr("no path"));
    EXPECT_THROW(list.addListed(folder / "missing.txt"), FileError);
}

TEST_F(Inputs, AListMayBeATableUnderATitle) {
    for (const char* text :
         {"Plate 3\n\nPath\na b.png\nc,d.png\n", "# plate 3\na b.png\nc,d.png\n",
          "Plate 3;\ndose;FILE\n0,5;a b.png\n;\n1,5;c,d.png\n",
          "file\tdose\na b.png\t1\nc,d.png\t2\n", "dose,filename\n1,a b.png\n2,\"c,d.png\"\n"}) {
        list = {};
        list.addListed(folder.write("list.csv", text));
        EXPECT_EQ(relativePaths(), (Names{"a b.png", "c,d.png"})) << text;
    }
}

TEST_F(Inputs, AListedNameThatExistsIsNotTidied) {
    list.addListed(folder.write("list.txt", folder.write("odd.png ", "")));
    EXPECT_EQ(relativePaths(), Names{"odd.png "});
}

} // namespace
} // namespace txs::engine

#include <numbers>

#include "helpers.hpp"
#include "io/text.hpp"

namespace txs::test {
namespace {

std::string utf16(std::u16string_view text, bool bigEndian) {
    std::string bytes;
    for (const char16_t unit : text) {
        bytes += {static_cast<char>(bigEndian ? unit >> 8 : unit),
                  static_cast<char>(bigEndian ? unit : unit >> 8)};
    }
    return bytes;
}

TEST(Text, DecodesUtf16OfEitherOrderWithOrWithoutAMark) {
    for (const bool bigEndian : {false, true}) {
        EXPECT_EQ(io::decodeText(utf16(u"\uFEFF细胞 é 😀\r\n", bigEndian)), "细胞 é 😀\r\n");
        EXPECT_EQ(io::decodeText(utf16(u"path/é", bigEndian)), "path/é");
    }
    EXPECT_EQ(io::decodeText("\xFF\xFE\x3D\xD8"), "\uFFFD");
    EXPECT_EQ(io::decodeText("\xEF\xBB\xBFok"), "ok");
    EXPECT_EQ(io::decodeText("caf\xE9"), "caf\xE9");
    EXPECT_EQ(io::toUtf16("a é 细 😀"), u"a é 细 😀");
}

TEST(Text, TellsUtf8FromOtherBytes) {
    for (const char* bad :
         {"\x80", "\xC0\xAF", "\xE0\x80\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE4\xB8"}) {
        EXPECT_EQ(io::utf8Length(bad), 0);
    }
    EXPECT_EQ(io::asUnicode("caf\xE9 \x80\x9F", {}), "café €Ÿ");
    EXPECT_EQ(io::asUnicode("café", {}), "café");
}

TEST(Text, GoesOnPastWhatItCannotConvert) {
    EXPECT_EQ(io::asUnicode("\x81 \xE9", {}), "\uFFFD é");
    EXPECT_EQ(io::fromUtf16(utf16(u"\xDC00 \xD800 z", true) + 'x', true), "\uFFFD \uFFFD z");
    std::string euros;
    for (int count = 0; count < 5000; ++count) {
        euros += "€";
    }
    EXPECT_EQ(io::asUnicode(std::string(5000, '\x80'), {}), euros);
}

TEST(VertexTable, ReadsOnePolygonAsPeopleSaveIt) {
    for (const std::string& text : std::vector<std::string>{
             "x,y\n1,2\n9,2\n5,8.5\n",
             "1,2\n9,2\n5,8.5",
             "1.0 2.0\n  9   2\n5\t8.5\n",
             "\xEF\xBB\xBFX,Y\r\n1,2\r\n\r\n,\r\n9,2\r\n5,8.5\r\n",
             "y\tx\r2\t1\r2\t9\r8.5\t5\r",
             "[Zones] in x and y, 2024\n\nX (px);Y (px);\n1;2;\n9,0;2;\n5;8,5;\n",
             "sep=;\n1;2\n9;2\n5;8,5\n",
             "# x,y\n1e0,2\n# a remark\n+9,2\n5,8.5\n",
             ",\"x\", \"y\"\n0, \"1\", 2\n1, 9, 2\n2, 5, \"8,5\"\n",
             "id,x,y\n1,1,2\n2,9,2\nid,x,y\n3,5,8.5\n",
             utf16(u"\uFEFFx\ty\r\n1\t2\r\n9\t2\r\n5\t8,5\r\n", false),
         }) {
        EXPECT_THAT(readText(text).regions,
                    ElementsAre(Region::polygon({{1, 2}, {9, 2}, {5, 8.5}}, FillRule::OpenCv, "1")))
            << text;
    }
}

TEST(VertexTable, AChangeOfNameOrNumberStartsARegion) {
    EXPECT_THAT(
        namesOf(readText("x,y,Region\n0,0,a\n1,1,\n0,0,\"b,\"\"\n2\"\n0,0,a\n0,0,caf\xE9\n")),
        ElementsAre("a", "b,\"\n2", "a", "café"));
    EXPECT_THAT(namesOf(readText("name,region_id,x,y\ncell,1,0,0\ncell,2,0,0\n#3,2,0,0\n")),
                ElementsAre("cell", "cell", "#3"));
    EXPECT_THAT(namesOf(readText("cell,x,y\n7,0,0\n7,1,0\n7,1,1\n9,0,0\n9,1,0\n9,1,1\n")),
                ElementsAre("7", "9"));
    EXPECT_THAT(namesOf(readText("door,0,0\ndoor,1,1\ngate,2,2\n")), ElementsAre("door", "gate"));
}

TEST(VertexTable, OtherNumbersSettleWhatAMarkMeans) {
    EXPECT_EQ(firstRing(readText("x;y\n1,234;5,5\n1.000,5;1 200\n")),
              (Ring{{1.234, 5.5}, {1000.5, 1200}}));
    EXPECT_EQ(firstRing(readText("x,y\n1.234,\"1,000.5\"\n")), (Ring{{1.234, 1000.5}}));
    EXPECT_THAT(refusalOf("x;y\n2,5;3\n1.234;4\n"), Says("line 3", "1.234", "thousands"));
    EXPECT_THAT(refusalOf("x,y\n\"1,234\",4\n"), Says("line 2", "1,234", "thousands"));
}

TEST(VertexTable, NamesTheLineThatIsUnclear) {
    EXPECT_THAT(refusalOf("x,y\n1,2\n\n3,four\n"), Says("line 4", "four"));
    EXPECT_THAT(refusalOf("x,y\n1,2\n3\n"), Says("line 3", "missing"));
    EXPECT_THAT(refusalOf("x,y\n1,5,2,5\n"), Says("line 2", "4 cells"));
    EXPECT_THAT(refusalOf("x,y\n1,2\n#DIV/0!,4\n"), Says("line 3", "#DIV/0!"));
    EXPECT_THAT(refusalOf("x,y\n"), Says("no rows"));
    EXPECT_THAT(refusalOf("1,2,3\n"), Says("line 1", "header"));
    EXPECT_THAT(refusalOf("row,col\n1,2\n"), Says("line 2", "header"));
    EXPECT_THAT(refusalOf("x (µm),y (µm)\n1,2\n"), Says("pixels"));
    EXPECT_THAT(refusalOf("Dear diary\n"), Says("not a region file"));
    EXPECT_THAT(refusalOf(" \n"), Says("empty"));
}

TEST(VertexTable, ARowOnItsOwnGetsANotice) {
    std::vector<std::string> notices;
    readText("name,x,y\na,0,0\na,4,0\na,4,4\nA,0,4\n", {}, collecting(notices));
    EXPECT_THAT(notices, ElementsAre(Says("line 5", "one vertex")));
}

TEST(VertexTable, ARowOfTotalsIsNoRegion) {
    EXPECT_THAT(namesOf(readText("name,x,y\na,0,0\na,4,0\na,4,4\nTotal,8,4\n")), ElementsAre("a"));
    // The last corner of this square is the sum of the others.
    EXPECT_EQ(firstRing(readText("name,x,y\na,0,4\n,0,0\n,4,0\n,4,4\n")).size(), 4U);
}

TEST(VertexTable, ReadsNapariShapes) {
    std::vector<std::string> notices;
    const auto set = readText("index,shape-type,vertex-index,axis-0,axis-1,axis-2\n"
                              "0,rectangle,0,3,1,10\n0,rectangle,1,3,1,20\n"
                              "0,rectangle,2,3,5,20\n0,rectangle,3,3,5,10\n"
                              "1,line,0,0,0,0\n1,line,1,0,5,5\n"
                              "2,ellipse,0,0,0,0\n2,ellipse,1,0,0,200\n"
                              "2,ellipse,2,0,100,200\n2,ellipse,3,0,100,0\n",
                              {}, {.rule = FillRule::Center, .notice = collecting(notices).notice});
    EXPECT_EQ(firstRing(set), box(10.5, 1.5, 20.5, 5.5));
    EXPECT_NEAR(countsOf(set).at(1), std::numbers::pi * 100 * 50, 30);
    EXPECT_THAT(notices, ElementsAre(Says("1 shape")));
    EXPECT_EQ(set.regions[0].frames->only, 3U);
}

const io::RegionTarget frame{"a.png", Size{200, 100}};

TEST(Yolo, MultipliesByTheImagesSize) {
    const auto set = readText("\n3 -0.125 0.25 1.125 0.25 0.5 0.75\r\n"
                              "0.0 0.5 0.5 0.25 0.5\n"
                              "1 0,5 0,5 0,25 0,5 0,93\n"
                              "2\t0 0 0.5 0 0.5 0.5 0.93\n",
                              frame);
    EXPECT_THAT(namesOf(set), ElementsAre("3", "0", "1", "2"));
    EXPECT_EQ(firstRing(set, 0), (Ring{{-25, 25}, {225, 25}, {100, 75}}));
    EXPECT_EQ(firstRing(set, 1), box(75, 25, 125, 75));
    EXPECT_EQ(firstRing(set, 2), box(75, 25, 125, 75));
    EXPECT_EQ(firstRing(set, 3), (Ring{{0, 0}, {100, 0}, {100, 50}}));
}

TEST(Yolo, RefusesPixelsAndAsksForAnImage) {
    EXPECT_THAT(refusalOf("0 .5 .5 .1 .1\n0 10 20 30 40\n", frame),
                Says("line 2", "'10'", "fractions"));
    EXPECT_THAT(refusalOf("0 .5 .5 .1 nan\n", frame), Says("line 1", "finite"));
    EXPECT_THAT(refusalOf("0 .5 .5 .1 .1\n0 .5\n", frame), Says("line 2", "too few"));
    EXPECT_THAT(refusalOf("0.3 .5 .5 .1 .1\n", frame), Says("class number"));
    EXPECT_THAT(refusalOf("0 .5 .5 .1 .1\n"), Says("--like"));
}

TEST(Yolo, FindsTheClassNames) {
    for (const auto& [name, text] :
         {std::pair{"labels/train/classes.txt", "cat\r\nsports ball\r\n"},
          {"data.yaml", "nc: 2\nnames: ['cat', \"sports ball\"]\n"},
          {"labels/my set.YML", "names:\n  1: sports ball # round\n"}}) {
        const TempFolder folder;
        folder.write("labels/train/other.yaml", "{{ not: yaml");
        folder.write(name, text);
        const std::string labels =
            folder.write("labels/train/a.txt", "1 .5 .5 .1 .1\n5 .5 .5 .1 .1\n");
        EXPECT_THAT(namesOf(readFileRegions(labels, frame)), ElementsAre("sports ball", "5"))
            << name;
    }
}

TEST(Yolo, ThePublicLabelsAreTheirCocoPolygons) {
    REQUIRE_TEST_DATA();
    for (const std::string name : {"000000036086.jpg", "000000109005.jpg"}) {
        const std::string image = dataPath("yolo/images/" + name);
        const auto expected = readFileRegions(dataPath("yolo/same_polygons_coco.json"), {image});
        for (const char* folder : {"yolo/labels", "yolo"}) {
            const auto set = readFileRegions(dataPath(folder), {image, expected.imageSize});
            ASSERT_EQ(namesOf(set), namesOf(expected));
            ASSERT_EQ(firstRing(set).size(), firstRing(expected).size());
            for (std::size_t index = 0; index < firstRing(set).size(); ++index) {
                EXPECT_NEAR(firstRing(set)[index].x, firstRing(expected)[index].x, 0.001);
                EXPECT_NEAR(firstRing(set)[index].y, firstRing(expected)[index].y, 0.001);
            }
        }
    }
}

} // namespace
} // namespace txs::test

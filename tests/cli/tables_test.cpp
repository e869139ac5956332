#include <cmath>
#include <limits>

#include <gmock/gmock.h>

#include "io/regions/project_file.hpp"
#include "shell.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Tables : public Shell, public testing::WithParamInterface<std::string> {
protected:
    std::string table(const std::string& words) const {
        return ok("texelscope " + words + " --device " + GetParam());
    }
    void saveProject(const std::vector<Region>& regions, const Recipe& recipe = {}) const {
        io::writeProject(folder / "p.json", {folder / "a.png", Size{40, 40}, recipe, regions});
    }
    static Ring square(double low, double high) {
        return {{low, low}, {high, low}, {high, high}, {low, high}};
    }
};

INSTANTIATE_TEST_SUITE_P(On, Tables, testing::Values("cpu", "gl"),
                         [](const auto& test) { return test.param; });

TEST_P(Tables, HaveTheDocumentedColumns) {
    folder.write("a.pgm", "P2 2 2 255 1 2 3 5\n");
    EXPECT_EQ(table("sum a.pgm"), "file,frame,channel,count,sum,mean\na.pgm,0,0,4,11,2.75\n");
    EXPECT_EQ(table("measure ./a.pgm"), "file,frame,region,channel,count,sum,mean,min,max,stddev\n"
                                        "./a.pgm,0,,0,4,11,2.75,1,5,1.479019945774904\n");
    EXPECT_EQ(column(table("measure a.pgm --ddof 1"), "stddev"), Row{"1.707825127659933"});
    EXPECT_EQ(table("sum a.pgm --format jsonl"),
              R"({"file":"a.pgm","frame":0,"channel":0,"count":4,"sum":11,"mean":2.75})"
              "\n");
}

TEST_P(Tables, FollowAStackInOrder) {
    const auto frames = saveStack("s.npy", {19, 11, 3, SampleType::U16}, 700);
    folder.write("z.json", "[[2,3],[9,3],[9,7],[2,7]]");
    const Row whole = column(table("sum s.npy"), "sum");
    const Row inside = column(table("measure s.npy --regions z.json --threads 3"), "sum");
    ASSERT_EQ(whole.size(), 2100U);
    ASSERT_EQ(inside.size(), 2100U);
    for (std::size_t row = 0; row < whole.size(); ++row) {
        ASSERT_EQ(std::stod(whole[row]), totalOf(frames[row / 3], row % 3, {0, 0, 19, 11})) << row;
        ASSERT_EQ(std::stod(inside[row]), totalOf(frames[row / 3], row % 3, {2, 3, 8, 5})) << row;
    }
}

TEST_P(Tables, MixedInputsKeepTheirOrderAndTheirOwnMasks) {
    save("a.png", filled({8, 8}, 1));
    save("b.png", filled({3, 3, 3}, 2));
    save("c.png", filled({3000, 1500}, 3));
    saveStack("d.tif", {8, 8}, 2);
    folder.write("z.json", "[[0,0],[4,0],[4,4],[0,4]]");
    const std::string inputs = " a.png b.png a.png c.png d.tif a.png";
    EXPECT_EQ(column(table("sum" + inputs), "count"),
              (Row{"64", "9", "9", "9", "64", "4500000", "64", "64", "64"}));
    EXPECT_EQ(column(table("measure --regions z.json" + inputs), "count"),
              (Row{"25", "9", "9", "9", "25", "25", "25", "25", "25"}));
}

TEST_P(Tables, RulesHolesAndEmptyRegions) {
    save("a.png", filled({40, 40}, 2));
    Region holed = Region::polygon(square(0, 30), FillRule::Center, "twin");
    holed.parts[0].rings.push_back(square(10, 20));
    saveProject({holed, Region::polygon(square(12, 18), FillRule::Center, "twin"),
                 Region::polygon(square(10, 20), FillRule::OpenCv, "box"),
                 Region::polygon(square(100, 120), FillRule::OpenCv, "off")});
    const std::string rows = table("measure a.png --regions p.json");
    EXPECT_EQ(column(rows, "region"), (Row{"twin", "twin", "box", "off"}));
    EXPECT_EQ(column(rows, "count"), (Row{"800", "36", "121", "0"}));
    EXPECT_EQ(linesOf(rows).back(), "a.png,0,off,0,0,0,,,,");
    EXPECT_EQ(column(table("measure a.png --regions p.json --rule center"), "count")[2], "100");
}

TEST_P(Tables, DegenerateAndFarVertices) {
    save("a.png", filled({40, 40}, 1));
    folder.write("z.json", "[[[5,5]], [[1,1],[9,1]], [[2,2],[2,2],[4,4],[6,6]],"
                           " [[-0.5,-0.5],[100000,-0.5],[100000,3],[-0.5,3]]]");
    EXPECT_EQ(column(table("measure a.png --regions z.json"), "count"),
              (Row{"1", "9", "5", "160"}));
    EXPECT_EQ(column(table("measure a.png --regions z.json --rule center"), "count"),
              (Row{"0", "0", "0", "120"}));
}

TEST_P(Tables, NanIsLeftOutAndInfinityIsKept) {
    Image image = filled({5, 5, 2, SampleType::F32}, 0.5);
    image.samples<float>()[0] = std::numeric_limits<float>::quiet_NaN();
    image.samples<float>()[3] = std::numeric_limits<float>::infinity();
    save("f.npy", image);
    EXPECT_THAT(table("measure f.npy"), HasSubstr("f.npy,0,,0,24,12,0.5,0.5,0.5,0\n"
                                                  "f.npy,0,,1,25,inf,inf,0.5,inf,nan\n"));
}

TEST_P(Tables, RunAppliesTheChainTheLimitAndTheFill) {
    save("a.png", filled({40, 40}, 10));
    saveProject({Region::polygon(square(10, 20), FillRule::Center, "cell")},
                {.chain = {{.name = "invert"}}, .limitToRegions = true, .fill = Fill{{7}, true}});
    EXPECT_EQ(column(table("run p.json --images out"), "sum"), Row{"24500"});
    EXPECT_EQ(totalOf(load("out/a.png"), 0, {0, 0, 40, 40}), 24500 + 1500 * 7);

    saveProject({}, {.chain = {{.name = "invert"}}});
    EXPECT_EQ(linesOf(table("run p.json a.png")).back(), "a.png,0,,0,1600,392000,245,245,245,0");
}

TEST_P(Tables, AMaskFileIsARegionNamedByItsStem) {
    save("a.png", filled({40, 40}, 2));
    folder.write("z.json", "[[[0,0],[9,0],[9,9],[0,9]], [[5,5],[14,5],[14,14],[5,14]]]");
    for (const std::string name : {"both.png", "both.dat"}) {
        table("mask --regions z.json --like a.png -o " + name);
        EXPECT_THAT(table("measure a.png --mask " + name), HasSubstr("a.png,0,both,0,175,350,"));
    }
    EXPECT_EQ(text("both.dat").size(), 1600U);
    table("mask --regions z.json --size 40x40 --labels -o labels.png");
    EXPECT_EQ(load("labels.png").format().type, SampleType::U16);
    EXPECT_EQ(totalOf(load("labels.png"), 0, {0, 0, 40, 40}), 75 + 2 * 100);
}

using Table = Shell;

TEST_F(Table, ExactMethodsPassThirtyTwoBits) {
    save("u8.npy", filled({7710, 2186}, 255));
    save("u16.npy", filled({331, 198, 1, SampleType::U16}, 65535));
    for (const std::string how :
         {"--device cpu", "--method reduce", "--method atomic", "--method pyramid"}) {
        EXPECT_EQ(column(ok("texelscope sum u8.npy u16.npy " + how), "sum"),
                  (Row{std::to_string(7710ULL * 2186 * 255), std::to_string(65538ULL * 65535)}))
            << how;
    }
}

TEST_F(Table, InexactMethodsAreMarkedAndBoundTheMean) {
    const Image image = randomImage({301, 203}, 5);
    save("a.png", image);
    const double mean = totalOf(image, 0, {0, 0, 301, 203}) / (301 * 203);
    for (const std::string method : {"mipmap", "sample"}) {
        const auto rows = csvRows(ok("texelscope sum a.png --samples 4000 --method " + method));
        ASSERT_EQ(rows.size(), 2U);
        EXPECT_EQ(rows[0], (Row{"file", "frame", "channel", "count", "sum", "mean", "method", "low",
                                "high"}));
        EXPECT_EQ(rows[1][6], method);
        EXPECT_NEAR(std::stod(rows[1][5]), mean, std::stod(rows[1][8]) - std::stod(rows[1][7]));
    }
    const std::string seeded = "texelscope sum a.png --method sample --samples 100 --seed ";
    EXPECT_EQ(ok(seeded + "1"), ok(seeded + "1"));
    EXPECT_NE(ok(seeded + "1"), ok(seeded + "2"));
}

TEST_F(Table, AnyRegionNameStaysOneTextCell) {
    save("a.png", filled({4, 4}, 1));
    Project project;
    for (const char* name : {"=1+1", "a,b", "say \"hi\"", "two\nlines", "細胞"}) {
        project.regions.push_back(Region::polygon({{1, 1}}, FillRule::OpenCv, name));
    }
    io::writeProject(folder / "p.json", project);
    const Row cells{"'=1+1", "a,b", "say \"hi\"", "two\nlines", "細胞"};
    EXPECT_EQ(column(ok("texelscope run p.json a.png"), "region"), cells);
    EXPECT_EQ(column(ok("texelscope regions p.json"), "region"), cells);
    EXPECT_EQ(ok("texelscope run p.json a.png --format jsonl | python3 -c 'import json, sys\n"
                 "print(ascii([json.loads(line)[\"region\"] for line in sys.stdin]))'"),
              R"(['=1+1', 'a,b', 'say "hi"', 'two\nlines', '\u7d30\u80de'])"
              "\n");
}

TEST_F(Table, RegionsForAnotherSizeNameBothSizesAndTheCure) {
    save("double.png", filled({80, 60}, 1));
    save("turned.png", filled({30, 40}, 1));
    io::writeProject(folder / "p.json",
                     {.imageSize = Size{40, 30},
                      .regions = {Region::polygon({{0, 0}, {10, 0}, {10, 10}, {0, 10}},
                                                  FillRule::Center, "box")}});
    EXPECT_THAT(fails(1, "texelscope run p.json double.png"),
                AllOf(HasSubstr("40x30"), HasSubstr("80x60"), HasSubstr("--rescale")));
    EXPECT_THAT(fails(1, "texelscope measure turned.png --regions p.json"),
                HasSubstr("--no-orient"));
    EXPECT_EQ(column(ok("texelscope run p.json double.png --rescale"), "count"), Row{"400"});
}

TEST_F(Table, RegionsListsAndConverts) {
    save("a.png", filled({40, 40}, 1));
    folder.write("z.json", "[[[10,10],[20,10],[20,20],[10,20]], [[-5,-5],[4,-5],[4,4],[-5,4]]]");
    EXPECT_EQ(ok("texelscope regions z.json"), "region,rule,parts,count,x,y,width,height\n"
                                               "1,opencv,1,121,10,10,11,11\n"
                                               "2,opencv,1,100,-5,-5,10,10\n");
    for (const std::string output : {"p.json", "q.geojson", "r.zip", "l.json --to labelme"}) {
        EXPECT_EQ(run("texelscope regions z.json --like a.png --keep-pixels -o " + output).status,
                  0);
        const std::string name = output.substr(0, output.find(' '));
        EXPECT_EQ(column(ok("texelscope measure a.png --regions " + name), "count"),
                  (Row{"121", "25"}))
            << output;
    }
}

TEST_F(Table, SixteenBitPgmIsBigEndian) {
    folder.write("a.pgm", "P5 1 1 65535\n\x01\x02");
    EXPECT_EQ(column(ok("texelscope sum a.pgm"), "sum"), Row{"258"});
}

TEST_F(Table, TilesLeaveNoSeam) {
    save("a.png", randomImage({150, 110, 3}, 3));
    folder.write("z.json", "[[3,2],[140,30],[90,105],[60,40]]");
    const std::string command = "texelscope measure a.png -f median --regions z.json --device ";
    EXPECT_EQ(ok(command + "gl --texture-limit 32"), ok(command + "cpu"));
}

} // namespace
} // namespace txs::test

// --columns, --select, --wide and traces.

#include <algorithm>
#include <cmath>

#include <gmock/gmock.h>

#include "io/image/image_writer.hpp"
#include "shell.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Columns : public Shell {
protected:
    /// Rectangles "cell" and "sky" in the left and right halves of an 8x4 frame.
    void SetUp() override {
        folder.write("z.json", R"({"shapes": [
            {"label": "cell", "shape_type": "polygon", "points": [[0,0],[3,0],[3,3],[0,3]]},
            {"label": "sky", "shape_type": "polygon", "points": [[4,0],[7,0],[7,3],[4,3]]}]})");
    }

    /// The sky is 10, 20, 30..., and the cell is brighter by these.
    void saveRecording(const std::string& name, const std::vector<int>& glow,
                       const Metadata& metadata = {}) const {
        const auto writer = io::createImage(folder / name, {8, 4}, glow.size(), metadata);
        for (std::size_t index = 0; index < glow.size(); ++index) {
            const double sky = 10.0 * static_cast<double>(index + 1);
            Image frame = filled({8, 4}, sky);
            copyPixels(filled({4, 4}, sky + glow[index]).view(), frame.view().crop({0, 0, 4, 4}));
            writer->append(frame.view());
        }
        writer->finish();
    }
};

TEST_F(Columns, GiveNumpysPercentilesOnEveryDevice) {
    folder.write("a.pgm", "P2 3 2 255 7 0 200 3 0 41\n");
    for (const std::string device : {"cpu", "gl"}) {
        // numpy.percentile([7, 0, 200, 3, 0, 41], [50, 99.5, 0, 70])
        EXPECT_EQ(ok("texelscope measure a.pgm --columns 'Median, p99.5,p0,p70,nonzero' --device " +
                     device),
                  "file,frame,region,channel,median,p99.5,p0,p70,nonzero\n"
                  "a.pgm,0,,0,5,196.02499999999995,0,24,4\n");
    }
    EXPECT_EQ(ok("texelscope sum a.pgm --columns max,sum"),
              "file,frame,channel,max,sum\na.pgm,0,0,200,251\n");
}

TEST_F(Columns, DoOnlyTheWorkThatTheyNeed) {
    save("a.png", randomImage({8, 4}, 1));
    const auto stages = [&](const std::string& columns) {
        return ok("texelscope measure a.png --regions z.json --trace t.json -o t.csv --columns " +
                  columns + "; grep -oE 'reduce (regions|tally|moments)' t.json | sort -u");
    };
    EXPECT_EQ(stages("mean"), "reduce regions\n");
    EXPECT_EQ(stages("median,nonzero"), "reduce tally\n");
    EXPECT_EQ(stages("area,unit"), "reduce moments\n");
}

TEST_F(Columns, MeasureShapesInOblongPixels) {
    io::writeImage(folder / "a.tif", filled({5, 4}, 1).view(),
                   {.pixelSize = PixelSize{0.5, 2, "µm"}});
    folder.write("m.pgm", "P2 5 4 255 1 1 0 0 0  0 1 1 1 0  0 0 1 1 0  0 0 0 0 1\n");
    // The axes are 4 * sqrt(numpy.linalg.eigvalsh(numpy.cov([0.5 * x, 2 * y], ddof=0))).
    const std::string table = ok("texelscope measure a.tif --mask m.pgm --columns "
                                 "area,centroid_x,centroid_y,major,minor,unit");
    EXPECT_EQ(column(table, "area"), Row{"8"});
    EXPECT_EQ(column(table, "centroid_x"), Row{"1.25"});
    EXPECT_EQ(column(table, "centroid_y"), Row{"3.5"});
    EXPECT_NEAR(std::stod(column(table, "major").at(0)), 8.024008328320107, 1e-12);
    EXPECT_NEAR(std::stod(column(table, "minor").at(0)), 1.2709407330987421, 1e-12);
    EXPECT_EQ(column(table, "unit"), Row{"µm"});
    EXPECT_THAT(ok("texelscope measure m.pgm --columns area,unit"), HasSubstr(",20,pixel\n"));

    EXPECT_THAT(fails(0, "texelscope measure a.tif m.pgm --columns area"),
                HasSubstr("column unit"));
    ok("texelscope measure a.tif m.pgm --columns area,unit");
    ok("texelscope measure a.tif m.pgm --columns area --pixel-size 2");
}

TEST_F(Columns, PlaceEachFrameOnItsAxes) {
    saveRecording("s.tif", {0, 0, 0, 0}, {.depth = 2, .timePoints = 2, .interval = 1.5});
    EXPECT_EQ(
        ok("texelscope measure s.tif --columns z,t,time --wide"),
        "file,frame,z,t,time\ns.tif,0,0,0,0\ns.tif,1,1,0,0\ns.tif,2,0,1,1.5\ns.tif,3,1,1,1.5\n");
    saveRecording("s.npy", {0, 0});
    const Outcome unknown = run("texelscope measure s.npy --columns time");
    EXPECT_EQ(column(unknown.out, "time"), (Row{"", ""}));
    EXPECT_THAT(linesOf(unknown.err), ElementsAre(HasSubstr("--interval")));
    EXPECT_EQ(column(ok("texelscope measure s.npy --columns time --interval 0.25"), "time"),
              (Row{"0", "0.25"}));
}

TEST_F(Columns, RefuseWhatTheyCannotGive) {
    save("a.png", randomImage({8, 4}, 1));
    EXPECT_THAT(fails(2, "texelscope measure a.png --columns mode"), HasSubstr("median"));
    EXPECT_THAT(fails(2, "texelscope measure a.png --columns p101"), HasSubstr("0 to 100"));
    EXPECT_THAT(fails(2, "texelscope measure a.png --columns sum,SUM"), HasSubstr("twice"));
    EXPECT_THAT(fails(2, "texelscope sum a.png --method sample --columns max"),
                HasSubstr("--method"));
    EXPECT_THAT(fails(2, "texelscope summary a.png --columns feret"), HasSubstr("cannot pool"));
}

TEST_F(Columns, SelectKeepsRegionsByNameAndRefusesASlip) {
    save("a.png", filled({8, 4}, 9));
    EXPECT_EQ(column(ok("texelscope measure a.png --regions z.json --select sky"), "region"),
              Row{"sky"});
    ok("texelscope fill a.png --regions z.json --select sky --value 0 -o b.png");
    EXPECT_EQ(totalOf(load("b.png"), 0, {0, 0, 4, 4}), 9 * 16);
    EXPECT_EQ(totalOf(load("b.png"), 0, {4, 0, 4, 4}), 0);
    EXPECT_THAT(fails(2, "texelscope fill a.png --regions z.json --select Sky --value 0 -o c.png"),
                HasSubstr("sky"));
    EXPECT_THAT(fails(2, "texelscope measure a.png --select sky"), HasSubstr("--regions"));
}

TEST_F(Columns, AWideTableHasOneRowAFrame) {
    saveRecording("s.tif", {5, 7});
    EXPECT_EQ(ok("texelscope measure s.tif --regions z.json --wide --columns mean,area"),
              "file,frame,cell_area,cell_c0_mean,sky_area,sky_c0_mean\ns.tif,0,16,15,16,10\ns.tif,"
              "1,16,27,16,20\n");
    folder.write("odd.json", R"({"shapes": [{"label": "=a,b", "points": [[0,0],[1,0],[1,1]]},
                                            {"label": "=a,b", "points": [[0,0],[2,0],[2,2]]}]})");
    EXPECT_THAT(
        csvRows(ok("texelscope measure s.tif --regions odd.json --wide --columns max")).at(0),
        ElementsAre("file", "frame", "'=a,b_c0_max", "'=a,b#2_c0_max"));
}

TEST_F(Columns, AWideTableNeverShiftsItsColumns) {
    save("grey.png", filled({8, 4}, 1));
    save("rgb.png", filled({8, 4, 3}, 2));
    EXPECT_EQ(ok("texelscope sum rgb.png grey.png --wide --columns mean"),
              "file,frame,c0_mean,c1_mean,c2_mean\nrgb.png,0,2,2,2\ngrey.png,0,1,,\n");
    const Outcome outcome = run("texelscope sum grey.png rgb.png --wide --columns mean");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "file,frame,c0_mean\ngrey.png,0,1\n");
    EXPECT_THAT(outcome.err, HasSubstr("rgb.png: it has channels"));
}

TEST_F(Columns, AWideTableIsResumedToTheSameBytes) {
    saveFrames("f", 40);
    ok("texelscope measure f --wide -o whole.csv; head -c 500 whole.csv > cut.csv; texelscope "
       "measure f --wide -o cut.csv --resume");
    EXPECT_EQ(text("cut.csv"), text("whole.csv"));
}

TEST_F(Columns, ATraceIsLessItsBackgroundAndAgainstItsBaseline) {
    saveRecording("s.tif", {60, 30, 50, 80}, {.depth = 1, .timePoints = 4, .interval = 0.5});
    const std::string rows = "s.tif,0,cell,0,0,70,60,0.5\ns.tif,1,cell,0,0.5,50,30,-0.25\n"
                             "s.tif,2,cell,0,1,80,50,0.25\ns.tif,3,cell,0,1.5,120,80,1\n";
    const std::string trace = " --regions z.json --background sky --baseline 1:3";
    EXPECT_EQ(ok("texelscope measure s.tif s.tif --select cell" + trace),
              "file,frame,region,channel,time,mean,net,dff\n" + rows + rows);
    EXPECT_EQ(column(ok("texelscope measure s.tif --wide" + trace), "cell_c0_dff"),
              (Row{"0.5", "-0.25", "0.25", "1"}));
    EXPECT_THAT(fails(1, "texelscope measure s.tif --regions z.json --baseline 4:9"),
                HasSubstr("--baseline"));
    EXPECT_THAT(fails(2, "texelscope measure s.tif --regions z.json --background moon"),
                HasSubstr("sky"));
}

TEST_F(Columns, ATraceFollowsAFolderAndKeepsSlicesApart) {
    saveFrames("f", 4);
    const std::string table = ok("texelscope measure f --baseline :3 --interval 2");
    EXPECT_EQ(column(table, "dff"), (Row{"-0.5", "0", "0.5", "1"}));
    EXPECT_EQ(column(table, "time"), (Row{"0", "2", "4", "6"}));
    saveRecording("z.tif", {10, 40, 20, 30}, {.depth = 2, .timePoints = 2, .interval = 1});
    EXPECT_EQ(
        column(ok("texelscope measure z.tif --regions z.json --background sky --baseline 0:2"),
               "dff"),
        (Row{"0", "0", "1", "-0.25"}));
}

} // namespace
} // namespace txs::test

#include "helpers.hpp"
#include "io/regions/project_file.hpp"

namespace txs::test {
namespace {

constexpr Size clipSize{64, 48};

io::RegionSet onFrameOf(const std::string& text, std::size_t frame, std::size_t frames = 10) {
    return readText(text, {"clip.mkv", clipSize, frame, frames});
}

std::vector<Rect> boxesOf(const io::RegionSet& set) {
    std::vector<Rect> boxes;
    for (std::size_t index = 0; index < set.regions.size(); ++index) {
        boxes.push_back(pixelsOf(set, index).bounds());
    }
    return boxes;
}

std::string cvatTrack(const std::string& shapes, const std::string& meta = "") {
    return "<annotations><meta><task>" + meta + R"(</task></meta><track id="4" label="face">)" +
           shapes + "</track></annotations>";
}

const std::string movingBox = R"(<box frame="1" xtl="2" ytl="2" xbr="20" ybr="20" outside="0"/>
    <box frame="5" xtl="10" ytl="2" xbr="32" ybr="20" outside="0"/>)";

TEST(Tracks, ABoxMovesEvenlyAndLastsUntilItIsOutsideOrItsTaskEnds) {
    const std::string open = cvatTrack(movingBox);
    EXPECT_THAT(onFrameOf(open, 0).regions, IsEmpty());
    EXPECT_THAT(boxesOf(onFrameOf(open, 2)), ElementsAre(Rect{4, 2, 19, 18}));
    EXPECT_THAT(boxesOf(onFrameOf(open, 9)), ElementsAre(Rect{10, 2, 22, 18}));
    EXPECT_EQ(onFrameOf(open, 2).regions[0].identity.id, "4");
    const std::string ended = cvatTrack(movingBox, "<stop_frame>7</stop_frame>");
    EXPECT_EQ(onFrameOf(ended, 7).regions.size(), 1);
    EXPECT_THAT(onFrameOf(ended, 8).regions, IsEmpty());
    // It moves towards the key at which it is gone.
    const std::string leaving =
        cvatTrack(movingBox + R"(<box frame="7" xtl="20" ytl="2" xbr="42" ybr="20" outside="1"/>)");
    EXPECT_THAT(boxesOf(onFrameOf(leaving, 6)), ElementsAre(Rect{15, 2, 22, 18}));
    EXPECT_THAT(onFrameOf(leaving, 7).regions, IsEmpty());
}

TEST(Tracks, ABoxTurnsTheShorterWay) {
    const std::string text = cvatTrack(
        R"(<box frame="0" xtl="10" ytl="20" xbr="30" ybr="24" rotation="350" outside="0"/>
           <box frame="8" xtl="10" ytl="20" xbr="30" ybr="24" rotation="150" outside="0"/>)");
    EXPECT_THAT(boxesOf(onFrameOf(text, 5)), ElementsAre(Rect{18, 12, 4, 20}));
}

// The vertices are those that CVAT's own TrackManager gives for these keys.
TEST(Tracks, APolygonGainsVerticesAsInCvat) {
    const std::string text = cvatTrack(
        R"(<polygon frame="0" points="0,0;20,0;10,20" outside="0"/>
           <polygon frame="4" points="20,8;30,8;40,8;40,28;20,28" outside="0"/>)");
    EXPECT_EQ(firstRing(onFrameOf(text, 2)), (Ring{{10, 4}, {15, 4}, {30, 4}, {25, 24}, {15, 24}}));
}

TEST(Tracks, AProjectKeepsThem) {
    io::RegionSet set = readText(
        cvatTrack(movingBox +
                  R"(<box frame="7" xtl="2" ytl="2" xbr="4" ybr="9" rotation="5" outside="1"/>)"));
    ASSERT_EQ(set.regions.at(0).frames->tracks.at(0).size(), 3);
    set.regions.push_back(Region::polygon(box(0, 0, 4, 4), {}, "third"));
    set.regions.back().frames.edit().only = 3;
    const std::string project = io::projectToText({.regions = set.regions}, "");
    EXPECT_EQ(readText(project).regions, set.regions);
    EXPECT_THAT(namesOf(onFrameOf(project, 3)), ElementsAre("face", "third"));
    EXPECT_THAT(namesOf(onFrameOf(project, 4)), ElementsAre("face"));
}

TEST(Frames, CvatsImagesOfAVideoGoToItsFrames) {
    const std::string text = R"(<annotations><image id="0" name="frame_000000"/>
        <image id="1" name="frame_000001.PNG"><box label="car" xtl="2" ytl="2" xbr="6" ybr="6"/></image>
        </annotations>)";
    EXPECT_THAT(onFrameOf(text, 0).regions, IsEmpty());
    EXPECT_THAT(countsOf(onFrameOf(text, 1)), ElementsAre(16));
    EXPECT_THAT(onFrameOf(text, 5).regions, IsEmpty());
}

TEST(Frames, MotCountsFromOneAndNamesEachTrack) {
    const std::string results = "1,7,2,3,10,20,0.9,-1,-1,-1\n2,7,4,3,10,20,0.8,-1,-1,-1\n"
                                "2,9,30,3,5,5,0.5,-1,-1,-1\n";
    EXPECT_THAT(boxesOf(onFrameOf(results, 0)), ElementsAre(Rect{2, 3, 10, 20}));
    EXPECT_THAT(namesOf(onFrameOf(results, 1)), ElementsAre("7", "9"));
    EXPECT_EQ(onFrameOf(results, 1).regions[1].identity, (Identity{.id = "9", .score = 0.5}));
    EXPECT_THAT(onFrameOf(results, 2).regions, IsEmpty());
    // A sequence of images counts from 1 too.
    EXPECT_EQ(readText(results, {"img1/000002.jpg", clipSize, 0, 1}).regions.size(), 2);
    const std::string project = io::projectToText({.regions = readText(results, {}).regions}, "");
    EXPECT_EQ(readText(project, {"img1/000002.jpg", clipSize, 0, 1}).regions.size(), 2);
    const io::RegionSet truth = onFrameOf("1,1,2,3,10,20,1,1,0.5\n1,2,2,3,4,4,0,7,1\n", 0);
    EXPECT_EQ(truth.regions.at(0).identity, (Identity{.id = "1", .classId = "1"}));
    EXPECT_EQ(truth.regions.at(1).identity, (Identity{.id = "2", .classId = "7", .crowd = true}));
    EXPECT_THAT(refusalOf("1,7,2,3,n/a,20,0.9,-1,-1,-1\n" + results), Says("line 1", "'n/a'"));
    // Five vertices are no MOT row.
    EXPECT_EQ(firstRing(readText("1,2,30,2,40,20,30,40,5,30\n")).size(), 5);
}

TEST(Frames, AColumnCountsFromZeroInTextAndJson) {
    for (const char* text : {"frame,track_id,x,y,w,h\n0,5,1,1,2,2\n2,5,3,1,2,2\n",
                             "Frame;id;x;y\n0;5;1;1\n;;2;1\n;;2;2\n2;5;3;1\n2;5;4;1\n2;5;4;2\n",
                             R"([{"frame": 0, "id": 5, "x": 1, "y": 1, "w": 2, "h": 2},
              {"frame": 2, "id": 5, "x": 3, "y": 1, "w": 2, "h": 2}])"}) {
        SCOPED_TRACE(text);
        EXPECT_THAT(onFrameOf(text, 1).regions, IsEmpty());
        EXPECT_THAT(boxesOf(onFrameOf(text, 2)), ElementsAre(Rect{3, 1, 2, 2}));
        EXPECT_EQ(onFrameOf(text, 2).regions.at(0).identity.id, "5");
        EXPECT_EQ(readText(text).regions.size(), 2);
    }
    const std::string videos = "file,frame,x,y,w,h\nclip.mkv,1,1,1,2,2\nother.mkv,0,1,1,2,2\n";
    EXPECT_THAT(onFrameOf(videos, 0).regions, IsEmpty());
    EXPECT_EQ(onFrameOf(videos, 1).regions.size(), 1);
}

TEST(Frames, RegionsPastTheLastFrameGetANotice) {
    std::vector<std::string> notices;
    readText("frame,x,y,w,h\n1,1,1,2,2\n10,1,1,2,2\n", {"clip.mkv", clipSize, 0, 10},
             collecting(notices));
    EXPECT_THAT(notices, ElementsAre(Says("frame 10", "10 frames")));
}

} // namespace
} // namespace txs::test

#include <opencv2/imgproc.hpp>

#include "desktop.hpp"

namespace txs::test {
namespace {

constexpr ImageFormat photo{400, 300, 3, SampleType::U8};

const Ring& outlineOf(const Project& project, std::size_t region) {
    return project.regions.at(region).parts.at(0).rings.at(0);
}

TEST_F(Desktop, ADrawnPolygonMeasuresAsOpenCvDoes) {
    Image image = save("photo.png", randomImage(photo, 1));
    start("photo.png --project project.json --rule opencv");
    shell("xdotool key p mousemove 500 300 click 1 mousemove 800 250 click 1 mousemove 640 360 "
          "click 1 mousemove 700 520 click 1 key Return ctrl+s ctrl+q");
    ASSERT_EQ(viewer->wait(), 0);

    const Project project = io::readProject(folder / "project.json");
    ASSERT_EQ(outlineOf(project, 0).size(), 4U);
    EXPECT_EQ(outlineOf(project, 0)[2], (Point{200, 150})) << "the window's centre is the image's";
    std::vector<cv::Point> polygon;
    for (const Point vertex : outlineOf(project, 0)) {
        polygon.emplace_back(cvFloor(vertex.x), cvFloor(vertex.y));
    }
    cv::Mat mask = cv::Mat::zeros(300, 400, CV_8U);
    cv::fillPoly(mask, std::vector<std::vector<cv::Point>>{polygon}, 255);
    cv::Scalar mean;
    cv::Scalar stddev;
    cv::meanStdDev(cv::Mat(300, 400, CV_8UC3, image.view().data), mean, stddev, mask);
    // The releases between 4.6 and 5 draw some edge pixels differently.
    const double share = CV_VERSION_MAJOR >= 5 || CV_VERSION_MINOR == 6 ? 1e-12 : 1e-2;
    const std::vector<Row> table = csvRows(shell("texelscope run project.json"));
    for (int channel = 0; channel < 3; ++channel) {
        const Row& row = table.at(1 + channel);
        EXPECT_NEAR(std::stod(row.at(4)) / cv::countNonZero(mask), 1, share);
        EXPECT_NEAR(std::stod(row.at(6)) / mean[channel], 1, share);
        EXPECT_NEAR(std::stod(row.at(9)) / stddev[channel], 1, share);
    }
}

TEST_F(Desktop, EditsAreWholeStepsAndQuittingAsks) {
    save("photo.png", filled(photo, 100));
    start("photo.png --project project.json");
    EXPECT_TRUE(titleBecomes("photo.png - texelscope"));
    showActualPixels(photo.size());
    keys("P");
    click({{10, 200}, {50, 200}, {30, 280}});
    keys("Escape");
    click({{220, 120}, {380, 120}, {300, 280}, {221, 121}});
    drag({{380, 120}, {385, 150}, {390, 200}});
    EXPECT_TRUE(titleBecomes("*photo.png"));
    EXPECT_EQ(outlineOf(saved(), 0), (Ring{{220, 120}, {390, 200}, {300, 280}}));
    EXPECT_TRUE(eventually([&] {
        return shownAt({300, 220}) != 0x646464;
    })) << "the mask is tinted";
    EXPECT_TRUE(showsAt({230, 270}, 0x646464));

    keys("ctrl+z");
    EXPECT_EQ(outlineOf(saved(), 0)[1], (Point{380, 120}));
    answer("ctrl+f", "gaussian:sigma=2");
    EXPECT_EQ(saved().recipe.chain.at(0).values.at("sigma"), 2);
    keys("ctrl+z ctrl+z");
    Project left = saved();
    left.view.reset();
    EXPECT_EQ(left, (Project{folder / "photo.png", photo.size()}));
    keys("ctrl+y ctrl+shift+z ctrl+q Escape");
    EXPECT_EQ(saved().recipe.chain.size(), 1U);
    keys("Tab Delete ctrl+q d");
    EXPECT_EQ(viewer->wait(), 0);
    EXPECT_EQ(io::readProject(folder / "project.json").regions.size(), 1U);
}

TEST_F(Desktop, ZonesAreDrawnAndTakenAway) {
    const Image image = save("my frames/1.png", randomImage(photo, 2));
    start("'my frames/1.png' --project project.json");
    showActualPixels(photo.size());
    keys("r");
    drag({{200, 180}, {299, 259}});
    answer("F2", "door");
    EXPECT_EQ(copied("ctrl+shift+n", "np."),
              "np.array([[200, 180], [299, 180], [299, 259], [200, 259]], dtype=np.int32)");
    keys("h");
    drag({{220, 200}, {240, 220}});
    drag({{20, 200}, {50, 230}});
    keys("u u Right shift+Down shift+x");
    // The door is under the center rule, and the other under opencv, which includes its edges.
    const auto labelAt = [](int x, int y) {
        const auto in = [&](Rect box) { return !intersect(box, {x, y, 1, 1}).empty(); };
        return in({21, 210, 31, 31})                               ? 2
               : in({200, 180, 99, 79}) && !in({220, 200, 20, 20}) ? 1
                                                                   : 0;
    };
    EXPECT_TRUE(showsAt({100, 280}, 0)) << "the fill has a live preview";

    answer("ctrl+m", "mask.dat");
    answer("ctrl+l", "labels");
    answer("ctrl+e", "filled.png");
    answer("ctrl+t", "table.csv");
    answer("ctrl+5", "rois.zip");
    const std::string mask = slurp(written("mask.dat"));
    const Image labels = io::readImage(written("labels.png"));
    const Image exported = io::readImage(written("filled.png"));
    for (int y = 0; y < photo.height; ++y) {
        for (int x = 0; x < photo.width; ++x) {
            ASSERT_EQ(mask.at(y * photo.width + x), labelAt(x, y) != 0 ? '\xff' : '\0')
                << x << ' ' << y;
            ASSERT_EQ(sampleAt(labels.view(), x, y, 0), labelAt(x, y));
            ASSERT_EQ(sampleAt(exported.view(), x, y, 1),
                      labelAt(x, y) != 0 ? sampleAt(image.view(), x, y, 1) : 0);
        }
    }
    const std::string table = slurp(written("table.csv"));
    EXPECT_THAT(table, HasSubstr("my frames/1.png,0,door,0,7421,"));
    written("rois.zip");
    EXPECT_THAT(shell("texelscope regions rois.zip"), HasSubstr(",961,"));

    saved();
    EXPECT_EQ(shell("texelscope run project.json"), table);
    const std::string command = copied("ctrl+shift+c", "texelscope run");
    EXPECT_EQ(csvRows(shell("cd / && " + command)).at(6).at(5), csvRows(table).at(6).at(5));
    EXPECT_EQ(quit(), 0);
}

TEST_F(Desktop, PerImageRegionsFollowTheFrameAndCanBePasted) {
    save("frames/a.png", filled(photo, 10));
    save("frames/b.png", filled(photo, 20));
    folder.write("labels/a.txt", "0 0 0 0.5 0 0.5 0.5\n");
    folder.write("labels/b.txt", "0 0.25 0.5 1 0.5 1 1\n");
    start("frames --regions labels --project project.json");
    keys("Right");
    ASSERT_TRUE(titleBecomes("b.png"));
    EXPECT_EQ(copied("ctrl+c", "[["), "[[100, 150], [400, 150], [400, 300]]");
    keys("ctrl+v ctrl+s Return ctrl+q");
    ASSERT_EQ(viewer->wait(), 0);
    EXPECT_EQ(csvRows(shell("texelscope run project.json")).size(), 1U + 3 * photo.channels)
        << "one region on the first image, and two on the second";
}

TEST_F(Desktop, PanningComputesNothingAndAnEditOnlyItsRegion) {
    save("photo.png", filled(photo, 100));
    folder.write("zones.json",
                 "[[[10,200],[30,200],[20,220]], [[200,10],[390,10],[390,290],[200,290]]]");
    start("photo.png --regions zones.json --trace trace.json");
    showActualPixels(photo.size(), false, true);
    answer("ctrl+f", "invert");
    ASSERT_TRUE(showsAt({100, 280}, 0x9b9b9b));
    keys("Tab shift+Down shift+Down shift+Down");
    ASSERT_TRUE(eventually([&] { return shownAt({20, 238}) != 0x9b9b9b; }));
    drag({{100, 250}, {80, 250}, {60, 250}});
    ASSERT_TRUE(showsAt({-20, 280}, 0x9b9b9b));
    keys("ctrl+q d");
    ASSERT_EQ(viewer->wait(), 0);
    EXPECT_EQ(shell("grep -o '\"filter invert\"' trace.json | wc -l"), "1\n");
    const std::string bytes =
        shell("tr -d ' \\n' <trace.json | sed 's/\"name\"/\\n/g' | grep '^:\"reduceregions' | "
              "tail -n 1 | grep -o '\"bytes\":[0-9]*' | cut -d: -f2");
    EXPECT_LT(std::stoi(bytes), 8 * 21 * 21);
}

} // namespace
} // namespace txs::test

// A zone that moves through a stack, on screen, in its project and in what is exported.

#include <imgui.h>

#include "io/image/image_file.hpp"
#include "io/image/image_writer.hpp"
#include "offscreen.hpp"
#include "process.hpp"
#include "support/csv.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

class MovingZone : public Offscreen {
protected:
    /// Six frames, in which each sample is its column. The zone goes from x = 10 on the second to
    /// x = 40 on the fifth.
    void drawZone() {
        Image ramp({64, 48, 1});
        for (std::size_t at = 0; at < ramp.samples<std::uint8_t>().size(); ++at) {
            ramp.samples<std::uint8_t>()[at] = static_cast<std::uint8_t>(at % 64);
        }
        const auto writer = io::createImage(folder / "clip.tif", ramp.format(), 6, {});
        for (int frame = 0; frame < 6; ++frame) {
            writer->append(ramp.view());
        }
        writer->finish();
        start({.inputs = {folder / "clip.tif"}, .project = folder / "p.json"});
        press("Rectangle");
        drag({10, 10}, {21, 30});
        press("Select");
        step("Next frame");
        press("Keyframe");
        for (int frame = 1; frame < 4; ++frame) {
            step("Next frame");
        }
        drag({15, 20}, {45, 20});
    }
    void step(std::string_view label) {
        press(label);
        settle();
    }

    const std::vector<double> means{15, 15, 25, 35, 45, 45};
};

TEST_F(MovingZone, TheCopiedCommandAndTheReopenedProjectFollowIt) {
    drawZone();
    step("Previous keyframe");
    EXPECT_EQ(session().work.frame()->index, 1U);
    step("Next keyframe");
    EXPECT_EQ(session().work.frame()->index, 4U);
    press("Save");
    press("Copy the command line");
    ASSERT_EQ(Process(fmt::format("PATH='{}':$PATH; {} >'{}'", buildPath(""),
                                  ImGui::GetClipboardText(), folder / "table.csv"))
                  .wait(),
              0);
    const auto rows = csvRows(slurp(folder / "table.csv"));
    ASSERT_EQ(rows.size(), 7U);
    start({.inputs = {folder / "p.json"}});
    for (std::size_t frame = 0; frame < means.size(); ++frame) {
        EXPECT_EQ(std::stod(rows[frame + 1].at(6)), means[frame]);
        EXPECT_EQ(meanOf(0), means[frame]);
        step("Next frame");
    }
}

TEST_F(MovingZone, TheExportedVideoHidesItWhereverItIs) {
    drawZone();
    press("Fill inside");
    press("Video…");
    EXPECT_EQ(session().dialogs.fileRequest.value().name, "clip-processed.mp4");
    type(folder / "hidden.mkv");
    key(GLFW_KEY_ENTER);
    settle();
    const auto video = io::openImage(folder / "hidden.mkv");
    ASSERT_EQ(video->info().frames, means.size());
    Image image;
    for (std::size_t frame = 0; frame < means.size(); ++frame) {
        video->read(frame, image);
        for (int x = 0; x < 64; ++x) {
            EXPECT_EQ(sampleAt(image.view(), x, 20, 0), std::abs(x - means[frame]) <= 5 ? 0 : x)
                << x << " of frame " << frame;
        }
    }
}

} // namespace
} // namespace txs::test

#include <filesystem>
#include <random>
#include <stdexcept>

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "engine/batch/batch.hpp"
#include "engine/devices.hpp"
#include "io/image/image_writer.hpp"
#include "support/files.hpp"

namespace txs::engine {
namespace {

class Batch : public testing::TestWithParam<std::string> {
protected:
    /// Every sample of a frame is its place in the whole batch.
    void addInput(int side, std::size_t frames) {
        const std::string path = folder / (std::to_string(inputs->size()) + ".npy");
        Image image({side, side, 1, SampleType::U16});
        const auto writer = io::createImage(path, image.format(), frames);
        for (std::size_t frame = 0; frame < frames; ++frame) {
            std::fill_n(image.samples<std::uint16_t>().data(), side * side, framesAdded++);
            writer->append(image.view());
        }
        writer->finish();
        inputs->add(path);
    }

    void addMixedInputs() {
        std::mt19937 random(3);
        for (int input = 0; input < 120; ++input) {
            addInput(input % 40 == 7 ? 800 : 5 + random() % 3, random() % 4 == 0 ? 5 : 1);
        }
        addInput(6, 9000);
    }

    BatchProgress run(const Job& job, BatchObserver observer = {}) {
        const auto device = findDeviceKind(GetParam())->open(std::nullopt, {.threads = 5});
        observer.table = [&](std::string_view rows) { table += rows; };
        return runBatch(job, *device, observer);
    }

    test::TempFolder folder;
    std::shared_ptr<InputList> inputs = std::make_shared<InputList>();
    std::size_t framesAdded = 0;
    std::string table;
};

INSTANTIATE_TEST_SUITE_P(On, Batch, testing::Values("cpu", "gl"),
                         [](const auto& test) { return test.param; });

TEST_P(Batch, EveryFrameArrivesOnceAndInOrder) {
    addMixedInputs();
    std::size_t seen = 0;
    const BatchProgress end = run(projectJob({}, inputs), {.frame = [&](const FrameResult& result) {
                                      ASSERT_EQ(result.statistics.at(0).at(0).mean(), seen++);
                                  }});
    EXPECT_EQ(seen, framesAdded);
    EXPECT_EQ(end.framesDone, framesAdded);
    EXPECT_EQ(end.next, (Position{inputs->size(), 0}));
    EXPECT_FALSE(end.cancelled);
}

TEST_P(Batch, CancellingAndCarryingOnLosesAndDoublesNothing) {
    addMixedInputs();
    Job job = projectJob({}, inputs);
    run(job);
    const std::string unbroken = std::exchange(table, {});

    const auto device = findDeviceKind(GetParam())->open(std::nullopt, {.threads = 3});
    int stops = 0;
    for (bool cancelled = true; cancelled; ++stops) {
        bool moved = false;
        const BatchProgress end =
            runBatch(job, *device,
                     {.table = [&](std::string_view rows) { table += rows; },
                      .progress = [&](const BatchProgress& now) { moved = now.framesDone > 30; },
                      .cancelled = [&] { return moved; }});
        job.start = end.next;
        cancelled = end.cancelled;
    }
    EXPECT_GT(stops, 2);
    EXPECT_EQ(table, unbroken);
}

TEST_P(Batch, AStackThatBreaksKeepsItsEarlierRowsAndFailsOnce) {
    addInput(8, 60000);
    addInput(8, 1);
    std::vector<std::string> failures;
    std::size_t rows = 0;
    // The file loses its end once it is open, as on a failing disk, where its time does not change.
    const std::filesystem::path stack = inputs->path(0);
    const auto written = std::filesystem::last_write_time(stack);
    const Job job = projectJob({}, inputs);
    const auto device = findDeviceKind(GetParam())->open(std::nullopt, {.threads = 1});
    io::filePolicy().watcher = [&](const std::string& path, const io::FileStatus&) {
        if (path == stack) {
            std::filesystem::resize_file(stack, 128 + 45100 * 128);
            std::filesystem::last_write_time(stack, written);
        }
    };
    runBatch(job, *device,
             {.frame = [&](const FrameResult&) { ++rows; },
              .failed = [&](const std::string& line) { failures.push_back(line); }});
    io::filePolicy().watcher = nullptr;
    EXPECT_EQ(rows, 45100U + 1);
    EXPECT_THAT(failures, testing::ElementsAre(testing::StartsWith(inputs->path(0))));
}

TEST_P(Batch, AProjectsRegionsRefuseAnotherSize) {
    addInput(8, 1);
    addInput(9, 1);
    std::string failure;
    const Project project{.imageSize = Size{9, 9},
                          .regions = {Region::polygon({{0, 0}, {2, 0}}, FillRule::OpenCv, "line")}};
    run(projectJob(project, inputs), {.failed = [&](const std::string& line) { failure = line; }});
    EXPECT_THAT(failure, testing::HasSubstr("8x8"));
    EXPECT_THAT(table, testing::EndsWith("stddev\n" + inputs->path(1) + ",0,line,0,3,3,1,1,1,0\n"));
}

TEST_P(Batch, AnObserversExceptionEndsIt) {
    addMixedInputs();
    EXPECT_THROW(run(projectJob({}, inputs),
                     {.frame = [](const FrameResult&) { throw std::range_error("enough"); }}),
                 std::range_error);
}

TEST_P(Batch, RefusesToWriteOverItsInputs) {
    addInput(8, 1);
    Job job = projectJob({}, inputs);
    job.images = ImageOutput{.path = folder.path(), .folder = true};
    EXPECT_THROW(run(job), FileError);
}

} // namespace
} // namespace txs::engine

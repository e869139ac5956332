// Seeded mixes of every kind of input. What each must give is noted as it is made.

#include <chrono>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <random>
#include <thread>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "cpu/device.hpp"
#include "engine/batch/task.hpp"
#include "engine/picture/picture.hpp"
#include "engine/profile/profile_task.hpp"
#include "engine/projection/projection_task.hpp"
#include "support/csv.hpp"
#include "support/files.hpp"
#include "support/images.hpp"

namespace txs::engine {
namespace {

using Lines = std::vector<std::string>;

/// A row for each frame. Frames whose value is `slow` take so long that their piece is cut.
class Recorder final : public BatchTask {
public:
    Recorder(const Job& job, device::Device& device, const BatchObserver& observer,
             std::function<bool(int)> slow)
        : BatchTask(job, device, observer, {}), slow_(std::move(slow)) {
        giveHeader("file,frame,value\n");
    }

private:
    struct RecordingHand final : Hand {
        explicit RecordingHand(const Recorder& of) : task(of) {}

        void work(Piece& piece, Source& source, std::size_t frame, bool) override {
            const Picture picture = readPicture(*source.file, frame, source.input.path, buffer);
            const auto value = static_cast<int>(sampleAt(picture.pixels, 0, 0, 0));
            if (task.slow_(value)) {
                std::this_thread::sleep_for(std::chrono::milliseconds(34));
            }
            piece.rows += fmt::format("{},{},{}\n", picture.path, picture.index, value);
        }

        const Recorder& task;
        Image buffer;
    };

    std::unique_ptr<Hand> makeHand() override { return std::make_unique<RecordingHand>(*this); }

    std::function<bool(int)> slow_;
};

class Mix : public testing::TestWithParam<unsigned> {
protected:
    static constexpr ImageFormat format{16, 16};

    struct Expected {
        std::string path;
        /// One for each frame. With none, it fails.
        std::vector<int> values{};
        /// An archive that fails has no place among the inputs, and fails in every shard.
        bool placed = true;
    };

    std::size_t below(std::size_t count) { return random() % count; }

    /// Returns its name.
    std::string makeFile(const std::string& archive, std::size_t kind) {
        std::string name = fmt::format("{}.{}", files++,
                                       kind == 0   ? "mkv"
                                       : kind == 1 ? "npy"
                                                   : "png");
        Expected& made = expected.emplace_back(Expected{folder / (archive + name)});
        if (kind == 2) {
            folder.write(name, "no image");
            return name;
        }
        made.values.resize(kind < 2 ? 2 + below(kind == 0 ? 5 : 40) : 1);
        const auto writer = io::createImage(folder / name, format, made.values.size());
        for (int& value : made.values) {
            value = static_cast<int>(below(256));
            writer->append(test::filled(format, value).view());
        }
        writer->finish();
        return name;
    }

    std::string makeArchive() {
        const std::size_t kind = below(3);
        std::string name = fmt::format("{}.{}", files++,
                                       kind == 0   ? "tar"
                                       : kind == 1 ? "tgz"
                                                   : "zip");
        // Its last members may give no work, and neither may any.
        const std::size_t count = below(3) == 0 ? 0 : below(7);
        const bool barren = count == 0 && below(2) == 0;
        std::string members;
        for (std::size_t member = 0; member < count; ++member) {
            members += makeFile(name + "/", 1 + below(8)) + " ";
        }
        members += barren ? "notes.txt" : "dropped.png notes.txt";
        if (barren) {
            expected.push_back({folder / name, {}, false});
        }
        const std::string pack = kind == 2 ? "python3 -m zipfile -c" : "tar caf";
        EXPECT_EQ(
            std::system(
                fmt::format("cd '{}' && {} {} {}", folder.path(), pack, name, members).c_str()),
            0);
        return name;
    }

    void SetUp() override {
        folder.write("notes.txt", "words");
        folder.write("dropped.png", "words");
        for (std::size_t run = 0; run < 7; ++run) {
            for (std::size_t count = below(6); count > 0; --count) {
                inputs.add(folder / makeFile("", below(10)));
            }
            if (below(2) == 0 || (run == 6 && GetParam() % 2 == 0)) {
                inputs.add(folder / makeArchive());
            }
        }
    }

    /// Holds a task's columns file, frame and `figure` to what was made, through any stops.
    void check(const BatchCall& run, const std::string& figure, int threads, Shard shard,
               bool stops) {
        SCOPED_TRACE(
            fmt::format("{} threads, shard {}/{}, {}", threads, shard.index, shard.count, figure));
        const auto own = std::make_shared<InputList>(inputs);
        own->keepShard(shard.index, shard.count);
        Job job{.inputs = own, .table = TableSpec{}};
        cpu::Device device({.threads = threads});
        std::string table;
        Lines failed;
        std::size_t done = 0;
        for (bool cancelled = true; cancelled;) {
            std::size_t patience = stops ? 1 + below(12) : SIZE_MAX;
            const BatchProgress end = run(
                job, device,
                {.table = [&](std::string_view rows) { table += rows; },
                 .failed =
                     [&](const std::string& line) {
                         failed.push_back(line.substr(0, line.find(": ")));
                     },
                 .progress =
                     [&](const BatchProgress& now) { patience -= now.next != job.start ? 1U : 0U; },
                 .cancelled = [&] { return patience == 0; }});
            job.start = end.next;
            done += end.inputsDone;
            cancelled = end.cancelled;
        }

        Lines paths;
        Lines frames;
        Lines values;
        Lines failures;
        std::size_t position = 0;
        std::size_t count = 0;
        for (const Expected& input : expected) {
            if (input.placed && position++ % shard.count != shard.index) {
                continue;
            }
            ++count;
            if (input.values.empty()) {
                failures.push_back(input.path);
            }
            for (std::size_t frame = 0; frame < input.values.size(); ++frame) {
                paths.push_back(input.path);
                frames.push_back(std::to_string(frame));
                values.push_back(std::to_string(input.values[frame]));
            }
        }
        // A video may be read as three channels.
        std::string firstChannel;
        for (const test::Row& row : test::csvRows(table)) {
            if (row.size() == 3 || row[3] == "channel" || row[3] == "0") {
                firstChannel += fmt::format("{}\n", fmt::join(row, ","));
            }
        }
        EXPECT_EQ(test::column(firstChannel, "file"), paths);
        EXPECT_EQ(test::column(firstChannel, "frame"), frames);
        EXPECT_EQ(test::column(firstChannel, figure), values);
        EXPECT_EQ(failed, failures);
        EXPECT_EQ(done, count);
    }

    test::TempFolder folder;
    std::mt19937 random{GetParam()};
    InputList inputs{Selection{.exclude = {"dropped.png"}}};
    std::vector<Expected> expected;
    std::size_t files = 0;
};

INSTANTIATE_TEST_SUITE_P(Seed, Mix, testing::Range(1U, 7U));

TEST_P(Mix, EveryFrameComesOnceAndInOrderOnAnyThreadsShardsAndStops) {
    const BatchCall record = [](const Job& job, device::Device& on, const BatchObserver& told) {
        return Recorder(job, on, told, [](int value) { return value % 64 == 0; }).run();
    };
    const BatchCall profile = std::bind_front(
        profileInputs, ProfileSpec{.lines = {{"dot", Mark::Kind::Line, {{1, 1}, {1, 1}}}}});
    for (const int threads : {1, 2, 5}) {
        const Shard shard{below(3), 3};
        check(record, "value", threads, {}, false);
        check(record, "value", threads, shard, true);
        check(runBatch, "mean", threads, {}, true);
        check(runBatch, "mean", threads, shard, false);
        check(profile, "value", threads, {below(2), 2}, true);
    }
}

TEST_P(Mix, AProjectionTakesEachFrameOnce) {
    inputs = InputList(Selection{.exclude = {"dropped.png"}});
    expected.clear();
    for (std::size_t run = 0; run < 4; ++run) {
        inputs.add(folder / makeFile("", 1 + below(4)));
        inputs.add(folder / makeArchive());
    }
    inputs.add(folder / makeFile("", 1));
    double sum = 0;
    std::size_t frames = 0;
    for (const Expected& input : expected) {
        sum = std::accumulate(input.values.begin(), input.values.end(), sum);
        frames += input.values.size();
    }
    for (const int threads : {1, 4}) {
        cpu::Device device({.threads = threads});
        const ProjectedSet set =
            projectInputs({}, {std::make_shared<InputList>(inputs)}, device, {});
        EXPECT_EQ(set.progress.framesDone, frames);
        EXPECT_EQ(sampleAt(set.image.view(), 5, 9, 0),
                  static_cast<float>(sum / static_cast<double>(frames)));
    }
}

/// One worker gives back the rest of a piece while the other is finding the archive's end. That
/// one's piece is then empty, and is the last to tune the size of pieces.
class LateEnd final : public BatchTask {
public:
    LateEnd(const Job& job, device::Device& device, const BatchObserver& observer)
        : BatchTask(job, device, observer, {}) {}

    void reachEnd() {
        step_ = std::max(step_.load(), 1);
        await(2);
    }

private:
    struct WaitingHand final : Hand {
        explicit WaitingHand(LateEnd& of) : task(of) {}

        void work(Piece& piece, Source&, std::size_t, bool) override {
            if (piece.last - piece.first > 1 && !task.held_.exchange(true)) {
                holding = true;
                task.await(1);
                std::this_thread::sleep_for(std::chrono::milliseconds(34));
            }
        }
        void flush(Piece& piece) override {
            if (std::exchange(holding, false)) {
                task.step_ = 2;
                task.await(3);
            } else if (piece.first == piece.last) {
                task.step_ = 3;
            }
        }

        LateEnd& task;
        bool holding = false;
    };

    std::unique_ptr<Hand> makeHand() override { return std::make_unique<WaitingHand>(*this); }

    /// On a slow machine no piece may grow, and then the other's step never comes.
    void await(int step) const {
        for (int tries = 0; step_ < step && tries < 1000; ++tries) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }

    std::atomic<bool> held_{false};
    std::atomic<int> step_{0};
};

TEST(Schedule, ABatchThatEndsInAnArchiveEnds) {
    const test::TempFolder folder;
    const auto inputs = std::make_shared<InputList>();
    for (int number = 0; number < 12; ++number) {
        const std::string path = folder / fmt::format("{}.png", number);
        io::writeImage(path, test::filled({4, 4}, number).view());
        inputs->add(path);
    }
    // A member of this size ends a piece, before the archive's end has been seen.
    io::writeImage(folder / "large.pgm", test::filled({600, 600}, 0).view());
    // The notice of this one tells when the end has been.
    folder.write("unasked.mkv", "");
    ASSERT_EQ(std::system(
                  ("cd '" + folder.path() + "' && tar czf last.tgz large.pgm unasked.mkv").c_str()),
              0);
    inputs->add(folder / "last.tgz");
    std::optional<LateEnd> task;
    const Job job{inputs, {.warn = [&](const std::string&) { task->reachEnd(); }}};
    cpu::Device device({.threads = 2});
    std::size_t pieces = 0;
    const BatchObserver observer{.progress = [&](const BatchProgress&) { ++pieces; },
                                 .cancelled = [&] { return pieces > 1000; }};
    const BatchProgress end = task.emplace(job, device, observer).run();
    EXPECT_FALSE(end.cancelled);
    EXPECT_EQ(end.framesDone, 13U);
}

} // namespace
} // namespace txs::engine

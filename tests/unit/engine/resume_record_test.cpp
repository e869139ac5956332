#include <random>

#include <gtest/gtest.h>

#include "io/resume_record.hpp"

namespace txs::io {
namespace {

/// A log of one file and one checkpoint for each step. A file's stamp is the length of its name.
class ResumeLog : public testing::Test {
protected:
    void SetUp() override {
        std::mt19937_64 random(11);
        log = recordStart({1, 2, 3}, true);
        ends = {log.size()};
        for (std::size_t step = 1; step <= 12; ++step) {
            names.push_back(std::to_string(step) + std::string(random() % 9, " \n7"[step % 3]));
            appendFileLine(log, names.back(), names.back().size());
            checkpoints.push_back({random(), random(), step, random(), 0, random(), step, 1});
            log += checkpointLine(checkpoints.back(), checksum(0, log));
            ends.push_back(log.size());
        }
    }

    static std::optional<ResumeRecord> read(std::string_view text,
                                            const std::string& changed = {}) {
        return readResumeRecord(
            InputFile("log", Buffer::copyOf(text)),
            [&](const std::string& path) { return path.size() + (path == changed ? 1 : 0); });
    }

    std::string log;
    std::vector<std::string> names;
    std::vector<Checkpoint> checkpoints{{}};
    std::vector<std::size_t> ends;
};

TEST_F(ResumeLog, ACutOrDamagedLogGivesTheLastCheckpointBeforeThat) {
    for (std::size_t at = ends[0], step = 0; at < log.size(); ++at) {
        step += at == ends[step + 1] ? 1 : 0;
        std::string damaged = log;
        damaged[at] ^= 1;
        for (const std::string& text : {log.substr(0, at), damaged}) {
            const ResumeRecord record = read(text).value();
            ASSERT_EQ(record.checkpoint, checkpoints[step]) << at;
            ASSERT_EQ(record.logBytes, ends[step]) << at;
        }
    }
    EXPECT_EQ(read(log).value().checkpoint, checkpoints.back());
    EXPECT_FALSE(read(log.substr(0, ends[0] - 1)));
    EXPECT_FALSE(read("texelscope resume 3" + log.substr(log.find('\n'))));
}

TEST_F(ResumeLog, AChangedFileSpoilsOnlyTheCheckpointsAfterIt) {
    for (std::size_t step = 0; step < names.size(); ++step) {
        const ResumeRecord record = read(log, names[step]).value();
        EXPECT_EQ(record.changed, names[step]);
        EXPECT_EQ(record.checkpoint, checkpoints[step]);
    }
}

} // namespace
} // namespace txs::io

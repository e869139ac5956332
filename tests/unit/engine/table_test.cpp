#include <bit>
#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "engine/devices.hpp"
#include "engine/tables/table.hpp"
#include "engine/timing_report.hpp"

namespace txs::engine {
namespace {

TEST(Numbers, WholeOnesPrintInFullAndOthersShortest) {
    EXPECT_EQ(formatNumber(100000), "100000");
    EXPECT_EQ(formatNumber(-1e18), "-1000000000000000000");
    EXPECT_EQ(formatNumber(-0.0), "0");
    EXPECT_EQ(formatNumber(0.1), "0.1");
    EXPECT_EQ(formatNumber(1.0 / 3), "0.3333333333333333");
    EXPECT_EQ(formatNumber(-INFINITY), "-inf");
    EXPECT_EQ(formatNumber(-NAN), "nan");
}

TEST(Numbers, ReadBackTheSame) {
    std::mt19937_64 random(1);
    for (int i = 0; i < 20000; ++i) {
        const double value = i % 2 == 0 ? std::bit_cast<double>(random())
                                        : static_cast<double>(random() % 1000000) / 4096;
        if (!std::isnan(value)) {
            ASSERT_EQ(std::strtod(formatNumber(value).c_str(), nullptr), value);
        }
    }
}

TEST(TableWriter, CsvDisarmsFormulasButNotNumbers) {
    TableWriter table(TableFormat::Csv, {"a", "b"});
    for (const char* text : {"=1", "+1", "-1", "@a", "\tb", "\rc", "d=\"", ""}) {
        table.text(text).number(-1);
    }
    EXPECT_EQ(table.header() + table.take(), "a,b\n'=1,-1\n'+1,-1\n'-1,-1\n'@a,-1\n'\tb,-1\n"
                                             "\"'\rc\",-1\n\"d=\"\"\",-1\n,-1\n");
}

TEST(TableWriter, JsonLinesIsValidForAnyTextAndNumber) {
    TableWriter table(TableFormat::JsonLines, {"a", "b", "c", "d"});
    table.text("=\"\\\n€\xFF\xED\xA0\x80").number(INFINITY).blank().integer(18446744073709551615U);
    EXPECT_EQ(table.header() + table.take(),
              R"({"a":"=\"\\\u000a€\ufffd\ufffd\ufffd\ufffd","b":"inf","c":null,)"
              R"("d":18446744073709551615})"
              "\n");
}

TEST(ResultTable, OneSampleHasNoSampleDeviation) {
    ResultTable table({.ddof = 1});
    table.setFile("f");
    const ChannelStatistics one{
        .count = 1, .integerSum = 3, .integerSquares = 9, .min = 3, .max = 3};
    table.add(2, "r", {&one, 1});
    EXPECT_EQ(table.take(), "f,2,r,0,1,3,3,3,3,\n");
}

TEST(Timings, EndWithTheStageThatDominates) {
    const std::vector<StageTotal> totals{{"decode", Clock::Cpu, 1, 0.01, 0},
                                         {"upload", Clock::Gpu, 2, 0.03, 60'000'000}};
    EXPECT_THAT(summarizeTimings(totals),
                testing::ContainsRegex("upload +gpu +2 +30.000 +15.000 +2.00\n"
                                       "upload dominates, with 75% [^\n]*\n$"));
}

// A transfer is timed between fences on every driver.
TEST(Timings, CallTimerQueriesFalseOnlyWhereAPassCouldNotUseThem) {
    Timeline timeline;
    timeline.record({StageKind::Upload, "upload", Clock::Fence, 0, 1});
    timeline.record({StageKind::Filter, "filter", Clock::Gpu, 1, 1});
    EXPECT_THAT(summarizeTimings(timeline.totals()), testing::Not(testing::HasSubstr("false")));
    timeline.record({StageKind::Fill, "fill", Clock::Fence, 2, 1, 0, 0.0});
    EXPECT_THAT(summarizeTimings(timeline.totals()), testing::HasSubstr("queries are false"));
}

TEST(DeviceEstimate, OnlyHeavyFiltersOnMuchDataAreWorthTheTrip) {
    const auto glWins = [](Size size, double frames, int reach, int threads) {
        const device::Workload work{
            {size.width, size.height, 3}, frames, {{.reach = reach}}, true, threads};
        return findDeviceKind("gl")->estimate(work) < findDeviceKind("cpu")->estimate(work);
    };
    EXPECT_TRUE(glWins({3840, 3160}, 100, 60, 8));
    EXPECT_FALSE(glWins({640, 480}, 1, 60, 8));
    EXPECT_FALSE(glWins({3840, 3160}, 1e6, 0, 8));
    EXPECT_FALSE(glWins({64, 64}, 1e6, 6, 8));
}

} // namespace
} // namespace txs::engine

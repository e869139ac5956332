#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "engine/passes/pixel_change.hpp"
#include "engine/passes/races.hpp"
#include "engine/passes/times.hpp"

namespace txs::engine {
namespace {

using testing::ElementsAre;
using Verdict = SpeedChange::Verdict;

StageEvent passTaking(const std::string& name, double seconds) {
    return {.kind = StageKind::Filter, .name = name, .seconds = seconds, .bytes = 50};
}

Runs runsTaking(double seconds, int count) {
    Runs runs;
    for (int run = 0; run <= count; ++run) {
        runs.add(std::vector{passTaking("filter", seconds)});
    }
    return runs;
}

TEST(Times, HaveNumPysQuantiles) {
    const Times times{{7, 1, 3, 10}};
    EXPECT_EQ(times.median(), 5);
    EXPECT_EQ(times.quantile(0.25), 2.5);
    EXPECT_EQ(times.quantile(1), 10);
    EXPECT_DOUBLE_EQ(times.spread(), (7.75 - 2.5) / 5);
    EXPECT_EQ(Times().spread(), 0);
}

TEST(Runs, SeparateTheFirstRunAndAddUpTiles) {
    Runs runs;
    runs.add(std::vector{passTaking("filter", 9),
                         StageEvent{StageKind::Compile, "compile filter", Clock::Cpu, 0, 5}});
    EXPECT_EQ(runs.seconds(), 9) << "compiling is no part of the work";
    for (int i = 1; i <= 19; ++i) {
        runs.add(std::vector{passTaking("filter", i / 2.0), passTaking("filter", i / 2.0)});
    }
    ASSERT_EQ(runs.stages.size(), 2U);
    EXPECT_EQ(runs.stages[0].name, "compile");
    EXPECT_EQ(runs.stages[0].seconds(), 0);
    EXPECT_EQ(runs.stages[1].first, 9);
    EXPECT_EQ(runs.stages[1].seconds(), 10);
    EXPECT_EQ(runs.stages[1].bytesPerSecond(), 10);
}

TEST(Runs, ForgetTheOldestAndKeepALateStageInStep) {
    Runs runs;
    for (const double seconds : {100, 1, 2, 3}) {
        runs.add(std::vector{passTaking("a", seconds)}, 3);
    }
    runs.add(std::vector{passTaking("a", 4), passTaking("b", 10)}, 3);
    EXPECT_THAT(runs.stages[0].warm.each, ElementsAre(2, 3, 4));
    EXPECT_THAT(runs.totals().each, ElementsAre(2, 3, 14));
}

TEST(Budget, EndsByItself) {
    const Budget budget{.fewest = 6, .most = 31, .seconds = 1, .longest = 20};
    EXPECT_LT(budget.used(30, 0.01), 1);
    EXPECT_GE(budget.used(31, 0.01), 1);
    EXPECT_LT(budget.used(5, 10), 1);
    EXPECT_GE(budget.used(6, 1), 1);
    EXPECT_LT(budget.used(0, 100), 1);
    EXPECT_GE(budget.used(1, 20), 1);
    EXPECT_LT(Budget::exactly(4).used(3, 1e9), 1);
    EXPECT_GE(Budget::exactly(4).used(4, 0), 1);
}

TEST(SpeedChange, HasTheSignTestsInterval) {
    // From tables of the binomial: the rank of each end at 99%, and for 6 the whole range.
    for (const auto& [count, rank] :
         {std::pair{6, 1}, {11, 1}, {12, 2}, {20, 4}, {30, 8}, {100, 37}}) {
        Times after;
        for (int i = count; i > 0; --i) {
            after.each.push_back(i);
        }
        const SpeedChange change = speedChange({std::vector(after.each.size(), 1.0)}, after);
        EXPECT_EQ(change.low, rank) << count;
        EXPECT_EQ(change.high, count + 1 - rank) << count;
    }
}

TEST(SpeedChange, SaysWhichWayAndByHowMuch) {
    const auto said = [](double factor, std::size_t runs = 9) {
        return speedChange({std::vector(runs, 2.0)}, {std::vector(runs, 2 * factor)}).describe();
    };
    EXPECT_EQ(said(0.4), "2.5× faster");
    EXPECT_EQ(said(1.08), "8% slower");
    EXPECT_EQ(said(1.01), "within the noise (+1% to +1%)");
    EXPECT_EQ(said(0.1, 5), "too few runs to tell");
}

TEST(SpeedChange, IsNotFooledByABusyMachineAndSeesThroughIt) {
    std::mt19937 random(5);
    std::lognormal_distribution<double> jitter(0, 0.05);
    std::bernoulli_distribution stalls(0.1);
    const auto verdicts = [&](double factor, Verdict wanted) {
        int count = 0;
        for (int trial = 0; trial < 500; ++trial) {
            Times before;
            Times after;
            for (int run = 0; run < 31; ++run) {
                // The load triples on the way, and one run in ten stalls.
                const auto taken = [&] {
                    return (1 + run / 15.0) * jitter(random) * (stalls(random) ? 5 : 1);
                };
                before.each.push_back(taken());
                after.each.push_back(taken() * factor);
            }
            count += speedChange(before, after).verdict == wanted ? 1 : 0;
        }
        return count;
    };
    EXPECT_GE(verdicts(1, Verdict::WithinNoise), 490);
    EXPECT_GE(verdicts(0.8, Verdict::Faster), 475);
    EXPECT_GE(verdicts(1.25, Verdict::Slower), 475);
}

TEST(StepTable, NamesTheFastestOnlyBeyondTheNoise) {
    const auto fastest = [](std::vector<std::optional<Runs>> runs) {
        return StepTable::Row{.runs = std::move(runs)}.fastest();
    };
    EXPECT_EQ(fastest({runsTaking(3, 9), std::nullopt, runsTaking(1, 9)}), 2U);
    EXPECT_EQ(fastest({runsTaking(3, 9), runsTaking(1.01, 9), runsTaking(1, 9)}), std::nullopt);
    EXPECT_EQ(fastest({std::nullopt, runsTaking(1, 9)}), std::nullopt);
}

TEST(GroupSweep, RecommendsNoSizeThatChangesThePixels) {
    const auto row = [](Size group, double ratio, bool changed) {
        return GroupSweep::Row{
            group, Outcome{.speed = {ratio < 1 ? Verdict::Faster : Verdict::WithinNoise, ratio},
                           .pixels = {.reshaped = changed}}};
    };
    GroupSweep sweep{"a.comp", {row({}, 1, false), row({4, 4}, 0.1, true)}};
    EXPECT_THAT(sweep.conclusion(), testing::StartsWith("No size"));
    sweep.rows.push_back(row({32, 8}, 0.5, false));
    sweep.rows.push_back(row({8, 8}, 0.8, false));
    EXPECT_EQ(sweep.conclusion(), "a.comp is 2.0× faster at 32x8, with the same pixels.");
}

TEST(PixelChange, CountsPixelsAndTakesNanForItself) {
    Image before = Image::zeros({4, 3, 2, SampleType::F32});
    Image after = Image::zeros(before.format());
    before.samples<float>()[0] = NAN;
    after.samples<float>()[0] = -NAN;
    after.samples<float>()[1] = -0.0F;
    EXPECT_EQ(pixelChange(before.view(), after.view()).describe(), "the same pixels");
    after.samples<float>()[10] = after.samples<float>()[11] = 3;
    after.samples<float>()[12] = 1e-5F;
    EXPECT_EQ(pixelChange(before.view(), after.view()).describe(), "2 pixels changed, by up to 3");
    after.samples<float>()[23] = NAN;
    const PixelChange change = pixelChange(before.view(), after.view(), Tolerance::Rounding);
    EXPECT_THAT(change.where.spans, ElementsAre(Span{1, 1, 2}, Span{2, 3, 4}));
    EXPECT_TRUE(std::isinf(change.largest));
    EXPECT_TRUE(pixelChange(before.view(), Image::zeros({4, 3}).view()).reshaped);
}

} // namespace
} // namespace txs::engine

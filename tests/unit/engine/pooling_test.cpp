// Summaries, their stored states, projections and traces.

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include <gmock/gmock.h>

#include "cpu/device.hpp"
#include "engine/projection/projection.hpp"
#include "engine/summary/summary_state.hpp"
#include "support/files.hpp"
#include "support/images.hpp"

namespace txs::engine {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

constexpr ImageFormat oneFloat{1, 1, 1, SampleType::F32};

Summary summaryOfFloats(const std::vector<float>& samples) {
    Summary summary;
    for (const double sample : samples) {
        const ChannelStatistics frame{
            .integral = false, .count = 1, .floatSum = sample, .min = sample, .max = sample};
        summary.add(oneFloat, {&frame, 1});
    }
    return summary;
}

TEST(ExactSum, IsTheNearestDoubleInAnyOrder) {
    std::mt19937_64 random(1);
    for (int trial = 0; trial < 300; ++trial) {
        // Few bits, far apart, so that ties and cancellation are common. 128 bits hold the truth.
        std::vector<double> terms;
        __int128_t truth = 0;
        for (int index = 0; index < 6; ++index) {
            const auto term = (static_cast<__int128_t>(random() % 7) - 3) *
                              (__int128_t{1} << (random() % 3 * 53 + random() % 2));
            terms.push_back(static_cast<double>(term));
            truth += term;
        }
        ExactSum first;
        ExactSum second;
        std::ranges::for_each(terms, [&](double term) { first.add(term); });
        std::ranges::shuffle(terms, random);
        std::ranges::for_each(terms, [&](double term) { second.add(term); });
        ASSERT_EQ(first.value(), static_cast<double>(truth));
        ASSERT_EQ(first.terms(), second.terms());
    }
}

TEST(Summary, OfFloatsSurvivesCancellationAndALargeMean) {
    EXPECT_EQ(summaryOfFloats({3e38F, 1e-30F, -3e38F}).rows().at(0).totals.sum(), double{1e-30F});
    const Summary large = summaryOfFloats({16777215, 16777213}) + summaryOfFloats({16777214});
    EXPECT_DOUBLE_EQ(large.rows().at(0).totals.stddev(1), 1);
    EXPECT_EQ(summaryOfFloats({1, INFINITY}).rows().at(0).totals.sum(), INFINITY);
    EXPECT_THAT(summaryOfFloats({-INFINITY, 1, INFINITY}).rows().at(0).totals.sum(), IsNan());
}

TEST(SummaryState, ReadsBackTheSame) {
    SummaryState state{summaryOfFloats({3e38F, 1e-40F, -INFINITY, 0.1F}),
                       {"--filter gray"},
                       {{~0ULL, 1, 3, 2}},
                       {1, ~0ULL}};
    const ChannelStatistics vast{.count = 1ULL << 60,
                                 .integerSum = __int128_t{60000} << 60,
                                 .integerSquares = __uint128_t{3600000000} << 60,
                                 .min = 60000,
                                 .max = 60000};
    state.summary.add({1, 1, 1, SampleType::U16}, {&vast, 1});
    state.summary.groups[{"\"caf\xE9\n", SampleType::U8, 5, true}] = {
        1, std::vector<PooledChannel>(5)};
    EXPECT_EQ(parseSummaryState(toText(state)), state);
}

TEST(SummaryState, OfVersion1OpensWhole) {
    // Regions "a" and "b" of the u8 samples 1 2 3 5 and the f32 samples 0.5 -1.5 4 NaN, by columns.
    const SummaryState state = readSummaryState(test::sourcePath("tests/fixtures/summary-v1.json"));
    EXPECT_EQ(summaryTable(state.summary, {.columns = measures::Columns::parse(
                                               "count,sum,min,max,stddev,nonzero")}),
              "region,type,channel,frames,count,sum,min,max,stddev,nonzero\n"
              "a,u8,0,1,2,4,1,3,1,2\na,f32,0,1,2,4.5,0.5,4,1.75,2\n"
              "b,u8,0,1,2,7,2,5,1.5,2\nb,f32,0,1,1,-1.5,-1.5,-1.5,0,1\n");
    EXPECT_THAT(state.settings, ElementsAre("--rule center", HasSubstr("--regions")));
    EXPECT_EQ(state.parts.size(), 1U);
    EXPECT_EQ(state.marks.size(), 2U);
}

TEST(SummaryState, RefusesAnotherVersionAndImpossibleTotals) {
    const std::string good = test::slurp(test::sourcePath("tests/fixtures/summary-v1.json"));
    const auto refusal = [&](const std::string& from, const std::string& to) {
        try {
            parseSummaryState(std::string(good).replace(good.find(from), from.size(), to));
        } catch (const Error& error) {
            return std::string(error.what());
        }
        return std::string();
    };
    EXPECT_THAT(refusal(R"("version": 1)", R"("version": 3)"), HasSubstr("update"));
    EXPECT_THAT(refusal(R"("4")", R"("400")"), HasSubstr("sum cannot be right"));
    EXPECT_THAT(refusal(R"("u8")", R"("u9")"), HasSubstr("type"));
}

TEST(SummaryState, OfVersion2KeepsItsCountsOfValues) {
    // The u16 samples 7, 7, 7, 300, 300 and 65535.
    const SummaryState state =
        parseSummaryState(test::slurp(test::sourcePath("tests/fixtures/summary-v2-values.json")));
    EXPECT_EQ(summaryTable(state.summary, {.columns = measures::Columns::parse("sum,median,p80")}),
              "region,type,channel,frames,sum,median,p80\n,u16,0,1,66156,153.5,300\n");
}

TEST(SummaryState, OfVersion2OpensWhole) {
    // The i64 samples -2^63, 2^63 - 1 and 5, and the f64 samples 0.1 and 1e100.
    const std::string text = test::slurp(test::sourcePath("tests/fixtures/summary-v2.json"));
    const SummaryState state = parseSummaryState(text);
    EXPECT_EQ(
        summaryTable(state.summary, {.columns = measures::Columns::parse("count,sum,min,max")}),
        "region,type,channel,frames,count,sum,min,max\n"
        ",i64,0,1,3,4,-9223372036854775808,9223372036854775807\n"
        ",f64,0,1,2,1e+100,0.1,1e+100\n");
    EXPECT_NEAR(state.summary.rows().at(0).totals.stddev(), 0x1p63 * std::sqrt(2.0 / 3), 1e4);
    EXPECT_EQ(parseSummaryState(toText(state)), state);

    std::string saved;
    for (const char letter : text) {
        saved += letter == '\n' ? "\r\n\t" : std::string(1, letter);
    }
    EXPECT_EQ(parseSummaryState(saved), state);
    for (std::size_t bit = 0; bit < 8 * text.size(); ++bit) {
        std::string flipped = text;
        flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1 << bit % 8));
        try {
            ASSERT_EQ(parseSummaryState(flipped), state) << flipped;
        } catch (const Error&) {
            continue;
        }
    }
}

TEST(SummaryState, OfVersion1MergesWithSettingsThatAreSpeltOtherwise) {
    std::string text = test::slurp(test::sourcePath("tests/fixtures/summary-v1.json"));
    const std::string rule = "--rule center";
    const SummaryState old =
        parseSummaryState(text.replace(text.find(rule), rule.size(), "--nodata 9999.0"));
    SummaryState now{.settings = {"--nodata 9999", old.settings.at(1)}};
    now.add(old);
    EXPECT_EQ(parseSummaryState(toText(now)).summary, old.summary);
}

TEST(Summary, OfVastDoublesEndsAndCanBeSaved) {
    for (const auto& [value, sum] : {std::pair{1e200, 1e200}, {-1.7e308, -HUGE_VAL}}) {
        SummaryState state;
        for (const double sample : {value, 1.0}) {
            state.summary.add({1, 1, 1, SampleType::F64}, Statistics{{.integral = false,
                                                                      .count = 1,
                                                                      .floatSum = sample,
                                                                      .min = sample,
                                                                      .max = sample}});
        }
        const ChannelStatistics totals =
            parseSummaryState(toText(state)).summary.rows().at(0).totals;
        EXPECT_EQ(totals.sum(), sum);
        EXPECT_FALSE(std::isfinite(totals.stddev()));
    }
}

std::vector<float> projected(ProjectionKind kind, const std::vector<std::vector<float>>& frames,
                             int ddof = 0) {
    cpu::Device host;
    const ImageFormat format = oneFloat.resized({static_cast<int>(frames[0].size()), 1});
    const auto projection = host.makeProjection({kind, ddof, format});
    for (const std::vector<float>& samples : frames) {
        const ImageView frame{format, std::as_bytes(std::span(samples)).data(), format.rowBytes()};
        projection->add(std::vector<device::Projection::Layer>{{frame}});
    }
    const Image result = projection->result();
    return {result.samples<float>().begin(), result.samples<float>().end()};
}

TEST(Projection, LeavesOutNan) {
    const std::vector<std::vector<float>> frames{{-1, NAN, NAN, 16777215}, {-4, 7, NAN, 16777213}};
    EXPECT_THAT(projected(ProjectionKind::Mean, frames), ElementsAre(-2.5, 7, IsNan(), 16777214));
    EXPECT_THAT(projected(ProjectionKind::Maximum, frames), ElementsAre(-1, 7, IsNan(), 16777215));
    EXPECT_THAT(projected(ProjectionKind::Minimum, frames), ElementsAre(-4, 7, IsNan(), 16777213));
    EXPECT_THAT(projected(ProjectionKind::Deviation, frames), ElementsAre(1.5, 0, IsNan(), 1));
    EXPECT_THAT(projected(ProjectionKind::Deviation, {{1, 5}, {2, NAN}, {3, NAN}}, 1),
                ElementsAre(1, IsNan()));
}

TEST(Projection, OfIntegersCarriesOnInFloatsOnceSamplesMayBeMissing) {
    for (const auto& [kind, expected] : {std::pair{ProjectionKind::Mean, 40000.0},
                                         {ProjectionKind::Minimum, 20000.0},
                                         {ProjectionKind::Deviation, 20000.0}}) {
        cpu::Device host({.threads = 2});
        const ImageFormat format{300, 200, 1, SampleType::U16};
        const auto projection = host.makeProjection({kind, 1, format});
        for (const double value : {60000, 20000, 7, 40000}) {
            const Image frame = test::filled(format, value);
            const MissingSamples missing = MissingSamples::equalTo(frame.view(), 7.0);
            projection->add(std::vector<device::Projection::Layer>{
                {frame.view(), value == 7 ? &missing : nullptr}});
        }
        EXPECT_TRUE(
            test::samePixels(projection->result().view(),
                             test::filled(oneFloat.resized(format.size()), expected).view()));
    }
}

TEST(Trace, SubtractsAndThenDividesByTheBaseline) {
    const std::vector<double> cell{70, 50, NAN, 80, 120};
    const std::vector<double> sky{10, 20, 25, 30, 40};
    EXPECT_THAT(traceOf(cell, sky, {}), ElementsAre(60, 30, IsNan(), 50, 80));
    EXPECT_THAT(traceOf(cell, sky, BaselineFrames{1, 4}),
                ElementsAre(0.5, -0.25, IsNan(), 0.25, 1));
    EXPECT_THAT(traceOf(sky, {}, BaselineFrames{0, 2}, 2), ElementsAre(0, 0, 1.5, 0.5, 3));
    EXPECT_THAT(traceOf(sky, sky, BaselineFrames{}), testing::Each(IsNan()));
}

} // namespace
} // namespace txs::engine

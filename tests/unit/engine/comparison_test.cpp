#include <cmath>
#include <random>

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "cpu/compare.hpp"
#include "cpu/device.hpp"
#include "cpu/simd_target.hpp"
#include "engine/comparison/frame_pair.hpp"
#include "engine/devices.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

/// Wang's formula, for the window centred on one pixel.
double windowSsim(ImageView a, ImageView b, int x, int y, int channel) {
    double weights = 0;
    double meanA = 0;
    double meanB = 0;
    double squares = 0;
    double product = 0;
    for (int dy = -5; dy <= 5; ++dy) {
        for (int dx = -5; dx <= 5; ++dx) {
            const double weight = std::exp(-(dx * dx + dy * dy) / 4.5);
            const double p = sampleAt(a, x + dx, y + dy, channel);
            const double q = sampleAt(b, x + dx, y + dy, channel);
            weights += weight;
            meanA += weight * p;
            meanB += weight * q;
            squares += weight * (p * p + q * q);
            product += weight * p * q;
        }
    }
    meanA /= weights;
    meanB /= weights;
    const double c1 = std::pow(0.01 * fullScale(a.format.type), 2);
    const double c2 = std::pow(0.03 * fullScale(a.format.type), 2);
    const double means = meanA * meanA + meanB * meanB;
    return (2 * meanA * meanB + c1) * (2 * (product / weights - meanA * meanB) + c2) /
           ((means + c1) * (squares / weights - means + c2));
}

cpu::ErrorTotals errorsByLoop(ImageView a, ImageView b, const SpanMask& inside, int channel) {
    cpu::ErrorTotals totals;
    for (const Span& span : inside.spans) {
        for (int x = span.begin, y = span.y; x < span.end; ++x) {
            const double p = sampleAt(a, x, y, channel);
            const double q = sampleAt(b, x, y, channel);
            if (!std::isnan(p) && !std::isnan(q)) {
                ++totals.count;
                totals.differing += p != q ? 1 : 0;
                totals.squares += (p - q) * (p - q);
                if (std::abs(p - q) > totals.largest) {
                    totals.largest = std::abs(p - q);
                    totals.worst = {x, y};
                }
            } else if (std::isnan(p) != std::isnan(q) && totals.lone++ == 0) {
                totals.firstLone = {x, y};
            }
            if (x >= 5 && y >= 5 && x + 5 < a.format.width && y + 5 < a.format.height) {
                const double ssim = windowSsim(a, b, x, y, channel);
                ++(std::isnan(ssim) ? totals.spoiltWindows : totals.windows);
                totals.ssimSum += std::isnan(ssim) ? 0 : ssim;
            }
        }
    }
    return totals;
}

void expectLikeLoop(const Image& a, const Image& b, const SpanMask& pixels, bool whole) {
    cpu::Device one({.threads = 1});
    cpu::Device three({.threads = 3});
    const Region region{.parts = {{.bitmap = std::make_shared<SpanMask>(pixels)}}};
    const engine::FramePair pair({a.view()}, {b.view()}, false, fullScale(a.format().type));
    const std::vector<engine::ErrorFigures> found = pair.measure(one, whole ? nullptr : &region);
    for (std::size_t channel = 0; channel < found.size(); ++channel) {
        const cpu::ErrorTotals& ours = found[channel].totals;
        const cpu::ErrorTotals loop =
            errorsByLoop(a.view(), b.view(), pixels, static_cast<int>(channel));
        const auto exact = [](const cpu::ErrorTotals& of) {
            return std::tie(of.count, of.differing, of.largest, of.worst, of.lone, of.firstLone,
                            of.windows, of.spoiltWindows);
        };
        EXPECT_EQ(exact(ours), exact(loop));
        EXPECT_NEAR(ours.squares, loop.squares, 1e-12 * loop.squares);
        EXPECT_NEAR(ours.ssimSum, loop.ssimSum, 1e-9);
    }
    const cpu::SimdTarget best = cpu::simdTarget();
    for (const cpu::SimdTarget target : cpu::supportedSimdTargets()) {
        cpu::useSimdTarget(target);
        const engine::ErrorFigures again =
            engine::pooled(pair.measure(three, whole ? nullptr : &region));
        EXPECT_EQ(again.mse(), engine::pooled(found).mse()) << toString(target);
        EXPECT_EQ(again.ssim(), engine::pooled(found).ssim()) << toString(target);
    }
    cpu::useSimdTarget(best);
}

TEST(Comparison, AgreesWithAPlainLoopToTheBitOnEveryTarget) {
    using enum SampleType;
    std::mt19937 random(16);
    for (const ImageFormat& format : {ImageFormat{1, 1, 1, U8},
                                      {10, 30, 2, U8},
                                      {11, 11, 1, U16},
                                      {71, 15, 3, U8},
                                      {13, 270, 1, F32},
                                      {53, 14, 4, F32},
                                      {19, 13, 13, U16, true}}) {
        SCOPED_TRACE(describe(format));
        Image a = randomImage(format, 1);
        Image b = randomImage(format, 2);
        for (std::size_t gap = 0; format.type == F32 && gap < 3; ++gap) {
            const std::size_t at = random() % a.samples<float>().size();
            a.samples<float>()[at] = gap != 0 ? NAN : 0;
            b.samples<float>()[at] = gap != 1 ? NAN : 0;
        }
        expectLikeLoop(a, b, SpanMask().complement(format.size()), true);
        std::vector<Span> spans;
        for (int count = 0; count < format.height; ++count) {
            const int x = std::uniform_int_distribution(0, format.width - 1)(random);
            spans.push_back({std::uniform_int_distribution(0, format.height - 1)(random), x,
                             std::min(x + 1 + count % 23, format.width)});
        }
        expectLikeLoop(a, b, SpanMask::fromSpans(spans), false);
    }
}

TEST(Comparison, ThreadsChangeNoBitAndTheFirstOfEqualErrorsIsTheWorst) {
    const Image a = filled({400, 300, 1, SampleType::U16}, 1000);
    Image b = randomImage(a.format(), 3);
    for (std::uint16_t& sample : b.samples<std::uint16_t>()) {
        sample %= 2000;
    }
    for (const auto& [x, y] : {std::pair{3, 280}, {390, 7}, {5, 9}}) {
        b.view().row<std::uint16_t>(y)[x] = 9000;
    }
    cpu::Device one({.threads = 1});
    cpu::Device four({.threads = 4});
    const engine::FramePair pair({a.view()}, {b.view()}, false);
    const engine::ErrorFigures figures = pair.measure(four)[0];
    EXPECT_EQ(figures.largest(), 8000);
    EXPECT_EQ(figures.worst(), (engine::PixelPlace{390, 7}));
    EXPECT_EQ(figures.ssim(), pair.measure(one)[0].ssim());
    EXPECT_THROW(std::ignore = pair.measure(four, nullptr, [] { return true; }), Cancelled);
}

TEST(Comparison, FlatBrightFloatsKeepTheirPrecision) {
    const Image a = filled({16, 16, 1, SampleType::F32}, 5000);
    const Image b = filled(a.format(), 4000);
    cpu::Device host({.threads = 1});
    // With no variance, only the means count.
    EXPECT_NEAR(*engine::FramePair({a.view()}, {b.view()}, false, 1).measure(host)[0].ssim(),
                2.0 * 5 * 4 / (25 + 16), 1e-6);
    const Region none;
    EXPECT_FALSE(engine::FramePair({a.view()}, {b.view()}, false).measure(host, &none)[0].mse());
}

TEST(Comparison, AnotherDevicePassesItToTheHostUnlessItWasAskedForByName) {
    const Image a = filled({16, 16}, 10);
    const Image b = filled(a.format(), 13);
    const Region corner = Region::polygon(rectangleRing({0, 0}, {4, 2}), FillRule::Center);
    const device::Kind* gl = engine::findDeviceKind("gl");
    const auto device = gl->open(std::nullopt, engine::withHost(*gl, {}));
    const device::Mask mask = device->rasterize({&corner, 1}, {16, 16}).each().front();
    const std::vector<device::ErrorTotals> found =
        device->compare(device->import(a.view()), device->import(b.view()), {255, mask});
    EXPECT_EQ(found.at(0).squares, 8 * 9);
    const auto projection = device->makeProjection({.format = a.format()});
    projection->add(std::vector<device::Projection::Layer>{{a.view()}, {b.view()}});
    EXPECT_EQ(sampleAt(projection->result().view(), 3, 3, 0), 11.5);

    const engine::ChosenDevice named = engine::openDevice({.kind = gl});
    EXPECT_THROW(std::ignore =
                     engine::FramePair({a.view()}, {b.view()}, false).measure(*named.device),
                 UsageError);
    EXPECT_THROW(named.device->makeProjection({.format = a.format()}), UsageError);
}

TEST(ErrorMap, HoldsEachPixelsLargestErrorAndMarksALoneSample) {
    const Image a = filled({3, 1, 2, SampleType::F32}, 1);
    Image b(a.format());
    const std::vector<float> samples{0.5F, 3, NAN, 9, 1, INFINITY};
    std::ranges::copy(samples, b.samples<float>().begin());
    const engine::FramePair pair({a.view()}, {b.view()}, false);
    ThreadPool pool(1);
    const engine::ErrorMap all = pair.errorMap(pool, -1);
    EXPECT_EQ(sampleAt(all.image.view(), 0, 0, 0), 2);
    EXPECT_TRUE(std::isnan(sampleAt(all.image.view(), 1, 0, 0)));
    EXPECT_EQ(sampleAt(all.image.view(), 2, 0, 0), INFINITY);
    EXPECT_EQ(all.largestFinite, 2);
    EXPECT_EQ(pair.errorMap(pool, 0).largestFinite, 0.5);
    EXPECT_EQ(pair.errorMap(pool, 1).largestFinite, 8);
}

} // namespace
} // namespace txs::test

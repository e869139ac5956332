// What the conformance suite cannot see: thread counts, the edges of memory, and streamed output.

#include <sys/mman.h>
#include <unistd.h>

#include <cmath>

#include "core/error.hpp"
#include "core/rasterize.hpp"
#include "cpu/chain.hpp"
#include "cpu/device.hpp"
#include "cpu/measure.hpp"
#include "cpu/paint.hpp"
#include "cpu/row_kernels.hpp"
#include "cpu/simd_target.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

/// A copy of an image that ends where the memory does.
class Fenced {
public:
    explicit Fenced(ImageView image) {
        const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
        bytes_ = (image.format.bytes() / page + 2) * page;
        memory_ = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        std::byte* fence = static_cast<std::byte*>(memory_) + bytes_ - page;
        EXPECT_EQ(mprotect(fence, page, PROT_NONE), 0);
        view = {image.format, fence - image.format.bytes(), image.format.rowBytes()};
        copyPixels(image, view);
    }
    ~Fenced() { munmap(memory_, bytes_); }

    MutableImageView view;

private:
    void* memory_;
    std::size_t bytes_;
};

class Kernels : public testing::TestWithParam<cpu::SimdTarget> {
protected:
    void SetUp() override { cpu::useSimdTarget(GetParam()); }

    Image run(const FilterPlan& plan, ImageView input) {
        Image output(plan.output);
        cpu::runChain({&plan, 1}, input, output.view(), one);
        return output;
    }

    void checkAtFence(const Image& image) {
        const Fenced input(image.view());
        for (const filters::Definition& definition : filters::catalogue()) {
            const bool refused = definition.name == "stains" && image.format().channels < 3;
            if (definition.name != "shader" && !refused) {
                const FilterPlan plan =
                    filters::plan({filters::exampleOf(definition)}, image.format()).at(0);
                const Fenced output(Image::zeros(plan.output).view());
                cpu::runChain({&plan, 1}, input.view, output.view, one);
                EXPECT_TRUE(samePixels(output.view, run(plan, image.view()).view()));
            }
        }
        EXPECT_EQ(cpu::measure(input.view, Detail::Full, one),
                  cpu::measure(image.view(), Detail::Full, one));
        cpu::fill(input.view, {}, {.outside = true}, one);
        EXPECT_EQ(cpu::measure(input.view, Detail::Full, one)[0].max, 0);
    }

    ThreadPool one{1};
};

INSTANTIATE_TEST_SUITE_P(Each, Kernels, testing::ValuesIn(cpu::supportedSimdTargets()),
                         [](const auto& test) { return std::string(toString(test.param)); });

TEST_P(Kernels, FloatFiguresAreTheSameOnAnyNumberOfThreads) {
    Image image = randomImage({900, 700, 3, SampleType::F32}, 1);
    for (float& sample : image.samples<float>()) {
        sample = 1 / (sample + 1e-6F);
    }
    const SpanMask triangle =
        rasterize(Region::polygon({{0, 0}, {899, 30}, {400, 699}}), Rect::of({900, 700}));
    const std::vector masks{&triangle};
    Statistics alone(3);
    cpu::measureInto(image.view(), Detail::Full, alone);
    for (const int threads : {1, 2, 7}) {
        ThreadPool pool(threads);
        EXPECT_EQ(cpu::measure(image.view(), Detail::Full, pool), alone);
        EXPECT_EQ(cpu::measure(image.view(), masks, pool), cpu::measure(image.view(), masks, one));
    }
}

TEST_P(Kernels, TouchNothingPastTheImage) {
    for (const SampleType type : {SampleType::U8, SampleType::U16, SampleType::F32}) {
        for (int channels = 1; channels <= 4; ++channels) {
            for (const int width : {1, 31, 64, 65, 1795}) {
                checkAtFence(randomImage({width, 2, channels, type}, 2));
            }
        }
    }
}

TEST_P(Kernels, AnOutputThatBypassesTheCacheIsTheSame) {
    const Image image = randomImage({2001, 2200, 3}, 3);
    const FilterStep step = filters::parse("scale:g=0.3");
    const Image whole = run(filters::plan({step}, image.format()).at(0), image.view());
    for (const int top : {0, 1100, 2150}) {
        const Rect band{0, top, 2001, 50};
        const ImageView rows = image.view().crop(band);
        const Image part = run(filters::plan({step}, rows.format).at(0), rows);
        EXPECT_TRUE(samePixels(whole.view().crop(band), part.view()));
    }
}

/// Rows of every type, at lengths around a vector's and a word's, with some NaN among the floats.
std::vector<Image> awkwardRows(unsigned seed) {
    std::vector<Image> rows;
    for (const SampleType type : {SampleType::U8, SampleType::U16, SampleType::F32}) {
        for (const int width : {1, 15, 63, 64, 65, 128, 1795}) {
            Image& row = rows.emplace_back(randomImage({width, 1, 1, type}, seed));
            for (std::size_t x = 0; type == SampleType::F32 && std::cmp_less(x, width); x += seed) {
                row.samples<float>()[x] = NAN;
            }
        }
    }
    return rows;
}

TEST_P(Kernels, RunsHoldTheSamplesInARangeAndNoOthers) {
    for (const Image& row : awkwardRows(7)) {
        const ImageFormat& format = row.format();
        const Fenced fenced(row.view());
        const double white = fullScale(format.type);
        const double some = format.width > 1 ? sampleAt(row.view(), 1, 0, 0) : 0;
        for (const auto& [low, high] : {std::pair(0.0, white), {0, some}, {some, white}, {1, 0}}) {
            std::vector<Span> expected;
            for (int x = 0; x < format.width; ++x) {
                if (const double sample = sampleAt(row.view(), x, 0, 0);
                    sample >= low && sample <= high) {
                    if (expected.empty() || expected.back().end != 5 + x) {
                        expected.push_back({3, 5 + x, 5 + x});
                    }
                    ++expected.back().end;
                }
            }
            std::vector<Span> runs;
            cpu::appendRunsBetween(format.type, fenced.view.data, {3, 5, 5 + format.width}, low,
                                   high, runs);
            EXPECT_EQ(runs, expected) << describe(format) << " from " << low << " to " << high;
        }
    }
}

TEST_P(Kernels, ExtremesPassOverNaN) {
    const std::vector<Image> firsts = awkwardRows(3);
    const std::vector<Image> seconds = awkwardRows(5);
    for (std::size_t index = 0; index < firsts.size(); ++index) {
        const ImageFormat& format = firsts[index].format();
        for (const bool greatest : {false, true}) {
            const Fenced kept(firsts[index].view());
            const Fenced samples(seconds[index].view());
            cpu::keepExtremes(format.type, kept.view.data, samples.view.data,
                              static_cast<std::size_t>(format.width), greatest);
            for (int x = 0; x < format.width; ++x) {
                const double a = sampleAt(firsts[index].view(), x, 0, 0);
                const double b = sampleAt(seconds[index].view(), x, 0, 0);
                const double expected = greatest ? std::fmax(a, b) : std::fmin(a, b);
                const double got = sampleAt(kept.view, x, 0, 0);
                ASSERT_TRUE(got == expected || (std::isnan(got) && std::isnan(expected)))
                    << describe(format) << " at " << x;
            }
        }
    }
}

TEST(DrawMasks, RefusesMoreLabelsThanU16Holds) {
    cpu::Device device;
    std::vector<Region> regions(65535, Region::polygon({{0, 0}}));
    Image scratch;
    EXPECT_EQ(sampleAt(device.pixels(device.draw(device.rasterize(regions, {1, 1}), true), scratch),
                       0, 0, 0),
              65535);
    regions.emplace_back();
    EXPECT_THROW(device.draw(device.rasterize(regions, {1, 1}), true), Error);
}

} // namespace
} // namespace txs::test

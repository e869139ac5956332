// texelscope's CPU device, and the limits that memory sets.

#include <array>
#include <atomic>
#include <cstring>
#include <deque>
#include <iostream>

#include "core/rasterize.hpp"
#include "cpu/chain.hpp"
#include "cpu/measure.hpp"
#include "cpu/paint.hpp"
#include "cpu/simd_target.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "io/image/image_file.hpp"
#include "ours.hpp"

namespace bench {
using namespace txs;

const Image& photo() {
    static const Image image = [] {
        Image drawn({photoWidth, photoHeight, 3});
        drawPhoto(drawn.samples<std::uint8_t>().data());
        return drawn;
    }();
    return image;
}

Region regionOf(const Polygon& polygon) {
    Ring ring;
    for (const Corner corner : polygon) {
        ring.push_back({static_cast<double>(corner.x), static_cast<double>(corner.y)});
    }
    return Region::polygon(ring);
}

Answer sumsOf(const Statistics& statistics) {
    Answer answer;
    for (const ChannelStatistics& channel : statistics) {
        answer.push_back(channel.sum());
    }
    return answer;
}

namespace {

/// A case whose answer is the image that `draw` leaves.
Case imageCase(Image start, const std::function<void(Image&)>& draw) {
    const auto image = std::make_shared<Image>(std::move(start));
    return {[=] { draw(*image); }, [=] { return fingerprint(image->samples<std::uint8_t>()); }};
}

/// One equal share of the photo's bytes for each thread.
void inShares(ThreadPool& pool, const std::function<void(std::size_t, std::size_t)>& work) {
    const std::size_t lines = photo().format().bytes() / 64;
    const std::size_t shares = pool.threads();
    pool.forEach(shares, [&](std::size_t share) {
        const std::size_t first = share * lines / shares;
        work(first * 64, ((share + 1) * lines / shares - first) * 64);
    });
}

#ifdef __x86_64__
[[gnu::target_clones("avx512f", "avx2", "default")]]
#endif
std::uint64_t
readWords(const std::uint64_t* words, std::size_t count) {
    std::uint64_t folded = 0;
    for (std::size_t i = 0; i < count; ++i) {
        folded ^= words[i];
    }
    return folded;
}

Case bareRead(ThreadPool& pool) {
    const auto folded = std::make_shared<std::atomic<std::uint64_t>>();
    return {[=, &pool] {
                inShares(pool, [&](std::size_t first, std::size_t bytes) {
                    *folded ^= readWords(&photo().samples<std::uint64_t>()[first / 8], bytes / 8);
                });
            },
            {}};
}

Case plainCopy(ThreadPool& pool) {
    return imageCase(Image::zeros(photo().format()), [&](Image& copy) {
        inShares(pool, [&](std::size_t first, std::size_t bytes) {
            std::memcpy(copy.view().data + first, photo().view().data + first, bytes);
        });
    });
}

Case sumCase(ThreadPool& pool) {
    const auto result = std::make_shared<Statistics>();
    return {[=, &pool] { *result = cpu::measure(photo().view(), Detail::SumOnly, pool); },
            [=] { return sumsOf(*result); }};
}

Case filterCase(const char* text, ThreadPool& pool) {
    const auto plans = filters::plan({filters::parse(text)}, photo().format());
    return imageCase(Image::zeros(plans.back().output), [=, &pool](Image& output) {
        cpu::runChain(plans, photo().view(), output.view(), pool);
    });
}

Case starStatistics(ThreadPool& pool) {
    const auto result = std::make_shared<Statistics>();
    return {[=, &pool, region = regionOf(star())] {
                const SpanMask mask = rasterize(region, Rect::of(photoSize));
                *result = cpu::measure(photo().view(), std::array{&mask}, pool).front();
            },
            [=] {
                Answer answer;
                for (const ChannelStatistics& channel : *result) {
                    answer.insert(answer.end(), {channel.mean(), channel.stddev()});
                }
                return answer;
            }};
}

Case fillCase(const Polygon& polygon, ThreadPool& pool) {
    const SpanMask mask = rasterize(regionOf(polygon), Rect::of(photoSize));
    return imageCase(Image::copyOf(photo().view()), [=, &pool](Image& image) {
        cpu::fill(image.view(), mask, {.values = {10, 20, 30}}, pool);
    });
}

Case maskCase(const Polygon& polygon) {
    const auto mask = std::make_shared<SpanMask>();
    return {[=, region = regionOf(polygon)] { *mask = rasterize(region, Rect::of(photoSize)); },
            [=] {
                Image drawn({photoWidth, photoHeight});
                cpu::drawMasks(std::array<const SpanMask*, 1>{mask.get()}, drawn.view());
                return fingerprint(drawn.samples<std::uint8_t>());
            }};
}

/// Each thread takes whole frames, as in a batch.
Case discsCase(int count, ThreadPool& pool) {
    const auto stack = std::make_shared<Image>(
        ImageFormat{stackSide, stackSide * stackFrames, 1, SampleType::U16});
    drawStack(stack->samples<std::uint16_t>());
    const auto spans = std::make_shared<std::deque<SpanMask>>();
    std::vector<const SpanMask*> masks;
    for (const Polygon& disc : discs(count)) {
        masks.push_back(
            &spans->emplace_back(rasterize(regionOf(disc), {0, 0, stackSide, stackSide})));
    }
    const auto totals = std::make_shared<Answer>(4 * stackFrames);
    const auto measureFrame = [=, &pool, kept = spans](std::size_t frame) {
        const Rect area{0, static_cast<int>(frame) * stackSide, stackSide, stackSide};
        double total[4] = {};
        for (const Statistics& disc : cpu::measure(stack->view().crop(area), masks, pool)) {
            total[0] += disc[0].mean();
            total[1] += disc[0].stddev();
            total[2] += disc[0].min;
            total[3] += disc[0].max;
        }
        std::copy_n(total, 4, &(*totals)[4 * frame]);
    };
    return {[=, &pool] { pool.forEach(stackFrames, measureFrame); }, [=] { return *totals; }};
}

Cases cpuCases(const Settings& settings, ThreadPool& pool) {
    Cases cases{{"read", [&] { return bareRead(pool); }},
                {"memcpy", [&] { return plainCopy(pool); }},
                {"sum", [&] { return sumCase(pool); }},
                {"star", [&] { return starStatistics(pool); }},
                {"fill", [&] { return fillCase(star(), pool); }},
                {"star_mask", [] { return maskCase(star()); }},
                {"outline", [] { return maskCase(outline()); }},
                {"discs", [&] { return discsCase(200, pool); }},
                {"more_discs", [&] { return discsCase(2000, pool); }},
                {"decode", [&] {
                     return imageCase({}, [&](Image& into) {
                         into = io::readImage(settings.folder + "/photo.png");
                     });
                 }}};
    const std::map<std::string, const char*> steps{{"scale", "scale:r=0.25,g=0.25,b=0.5"},
                                                   {"gaussian", "gaussian:sigma=2"},
                                                   {"gray", "gray"},
                                                   {"invert", "invert"},
                                                   {"threshold", "threshold:level=127"},
                                                   {"gamma", "gamma:value=2.2"},
                                                   {"median3", "median:radius=1"},
                                                   {"median5", "median:radius=2"},
                                                   {"sharpen", "sharpen:sigma=1,amount=1"},
                                                   {"sobel", "sobel"}};
    for (const auto& step : steps) {
        cases[step.first] = [&pool, text = step.second] { return filterCase(text, pool); };
    }
    return cases;
}

} // namespace
} // namespace bench

int main(int argc, char** argv) try {
    const bench::Settings settings(argc, argv);
    txs::ThreadPool pool(settings.threads);
    bench::Cases cases = bench::cpuCases(settings, pool);
    bench::addObjectCases(cases, settings);
    bench::addGlCases(cases);
    return bench::serve(std::string(toString(txs::cpu::simdTarget())) + "; " + bench::describeGl(),
                        cases);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

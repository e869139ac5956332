// texelscope's GL device. Every case is timed until the GPU has finished.

#include <cstring>
#include <utility>

#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "gl/device.hpp"
#include "gl/plumbing/program.hpp"
#include "ours.hpp"

namespace bench {
using namespace txs;
namespace {

using txs::device::Frame;
using txs::device::Masks;

constexpr std::size_t batchFrames = 50'000;

gl::Device& gpu() {
    // Never destroyed, since the driver may be unloaded before static objects are.
    static auto* shared = [] {
        static const auto* context = new gl::HeadlessContext;
        context->makeCurrent();
        return new gl::Device;
    }();
    return *shared;
}

Answer fingerprintOf(const Frame& frame) {
    Image pixels(frame.format());
    gpu().download(frame, pixels.view());
    return fingerprint(pixels.samples<std::uint8_t>());
}

Case glMask(const Polygon& polygon) {
    const auto masks = std::make_shared<Masks>();
    return {[=, region = regionOf(polygon)] {
                *masks = {};
                *masks = gpu().rasterize({&region, 1}, photoSize);
                gpu().finish();
            },
            [=] { return fingerprintOf(gpu().draw(*masks, false)); }};
}

/// Answers 0 if the result has the checksum of a plain fill.
Case glFill(const Rect& area) {
    const int right = area.right() - 1;
    const int bottom = area.bottom() - 1;
    const Region region =
        regionOf({{area.x, area.y}, {right, area.y}, {right, bottom}, {area.x, bottom}});
    const auto image = std::make_shared<Frame>(gpu().import(photo().view()));
    return {[=, masks = gpu().rasterize({&region, 1}, photoSize)] {
                *image = gpu().fill(std::move(*image), masks, {.values = {7}});
                gpu().finish();
            },
            [=] {
                Image expected = Image::copyOf(photo().view());
                const MutableImageView inside = expected.view().crop(area);
                for (int y = 0; y < area.height; ++y) {
                    std::memset(inside.row(y), 7, inside.format.rowBytes());
                }
                return Answer{fingerprintOf(*image)[0] -
                              fingerprint(expected.samples<std::uint8_t>())[0]};
            }};
}

/// As the library fills a caller's RGBA8 texture.
Case glCallersFill() {
    const Region region = regionOf(star());
    const auto texture = gpu().publish(gpu().import(photo().view()), {});
    const Frame frame = gl::Device::wrap(texture->view.name(), 3, {});
    return {[=, masks = gpu().rasterize({&region, 1}, photoSize)] {
                gpu().fill(frame, masks, {.values = {10, 20, 30}});
                gpu().finish();
            },
            [frame, texture] { return fingerprintOf(frame); }};
}

/// The steps keep the photo's format.
Case glChain(const std::vector<const char*>& steps, bool oneByOne = false) {
    std::vector<std::vector<FilterPlan>> runs;
    FilterChain chain;
    for (const char* const& step : steps) {
        chain.push_back(filters::parse(step));
        if (oneByOne || &step == &steps.back()) {
            runs.push_back(filters::plan(std::exchange(chain, {}), photo().format()));
        }
    }
    const auto result = std::make_shared<Frame>();
    return {[=, frame = gpu().import(photo().view())] {
                *result = frame;
                for (const std::vector<FilterPlan>& run : runs) {
                    *result = gpu().filter(*result, run, Stage::Compute);
                }
                gpu().finish();
            },
            [=] { return fingerprintOf(*result); }};
}

/// The same bytes serve as many small frames and as one large one.
std::shared_ptr<const Image> sparsePixels() {
    const auto image = std::make_shared<Image>(ImageFormat{12800, 16000});
    static_assert(std::size_t{12800} * 16000 == batchFrames * smallBytes);
    drawSparse(image->samples<std::uint8_t>(), 5);
    return image;
}

Case glOneImage() {
    const auto result = std::make_shared<Statistics>();
    return {[=, pixels = sparsePixels()] {
                *result = gpu().measure(gpu().import(pixels->view()), Detail::SumOnly).get();
            },
            [=] { return sumsOf(*result); }};
}

Case glManyFrames() {
    const std::shared_ptr<txs::device::Batch> batch = gpu().makeBatch();
    const std::size_t capacity = gpu().info().batchBytes / smallBytes;
    const auto total = std::make_shared<double>();
    return {[=, pixels = sparsePixels()] {
                *total = 0;
                for (std::size_t first = 0; first < batchFrames; first += capacity) {
                    const std::size_t count = std::min(capacity, batchFrames - first);
                    std::memcpy(batch->memory(), &pixels->samples()[first * smallBytes],
                                count * smallBytes);
                    for (const ChannelStatistics& frame :
                         batch->measure({smallSide, smallSide}, count, Detail::SumOnly)) {
                        *total += frame.sum();
                    }
                }
            },
            [=] { return Answer{*total}; }};
}

Case glReduce() {
    const auto result = std::make_shared<Statistics>();
    return {[=, frame = gpu().import(photo().view())] {
                *result = gpu().measure(frame, Detail::SumOnly).get();
            },
            [=] { return sumsOf(*result); }};
}

Case glTextbook() {
    constexpr GLuint across = (photoWidth + 15) / 16;
    constexpr GLuint down = (photoHeight + 15) / 16;
    constexpr std::size_t words = std::size_t{4} * across * down;
    const auto image = gl::Device::texturesOf(gpu().import(photo().view()));
    gpu().finish();
    const auto program =
        std::make_shared<gl::Program>(gl::buildProgram({.compute = {"bench/textbook.comp"}}));
    const auto buffer = std::make_shared<gl::Buffer>(gl::createBuffer(4 * words, nullptr, 0));
    const auto sums = std::make_shared<Answer>();
    return {[=] {
                glUseProgram(program->name());
                glBindTextureUnit(0, image->tiles.front().texture->name());
                glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer->name());
                glDispatchCompute(across, down, 1);
                glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
                std::vector<std::uint32_t> partial(words);
                glGetNamedBufferSubData(buffer->name(), 0, 4 * words, partial.data());
                sums->assign(4, 0);
                for (std::size_t i = 0; i < words; ++i) {
                    (*sums)[i % 4] += partial[i];
                }
                sums->pop_back();
            },
            [=] { return *sums; }};
}

} // namespace

void addGlCases(Cases& cases) {
    cases["gl_star_mask"] = [] { return glMask(star()); };
    cases["gl_outline"] = [] { return glMask(outline()); };
    cases["gl_fill_part"] = [] { return glFill({1000, 1000, 500, 500}); };
    cases["gl_fill_all"] = [] { return glFill(Rect::of(photoSize)); };
    cases["gl_callers_fill"] = glCallersFill;
    static const std::vector row{"scale:r=0.25,g=0.25,b=0.5", "invert", "gamma:value=2.2",
                                 "threshold:level=200"};
    cases["gl_one_step"] = [] { return glChain({row.front()}); };
    cases["gl_four_steps"] = [] { return glChain(row); };
    cases["gl_four_passes"] = [] { return glChain(row, true); };
    cases["gl_frames"] = glManyFrames;
    cases["gl_image"] = glOneImage;
    cases["gl_reduce"] = glReduce;
    cases["gl_textbook"] = glTextbook;
}

std::string describeGl() {
    try {
        return gpu().driver().renderer + ", OpenGL " + gpu().driver().version;
    } catch (const Error& error) {
        return error.what();
    }
}

} // namespace bench

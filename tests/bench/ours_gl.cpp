// texelscope's GL device. Every case is timed until the GPU has finished.

#include <cstring>
#include <deque>

#include "gl/device.hpp"
#include "gl/frame_batch.hpp"
#include "gl/measure.hpp"
#include "gl/paint.hpp"
#include "gl/plumbing/program.hpp"
#include "gl/rasterize.hpp"
#include "gl/transfer.hpp"
#include "ours.hpp"

namespace bench {
using namespace txs;
namespace {

constexpr std::size_t batchFrames = 50'000;

gl::Device& device() {
    // Never destroyed, since the driver may be unloaded before static objects are.
    static auto* shared = [] {
        static const auto* context = new gl::HeadlessContext;
        context->makeCurrent();
        return new gl::Device;
    }();
    return *shared;
}

Image downloaded(const gl::GpuImage& image) {
    Image pixels;
    gl::download(device(), image, pixels);
    return pixels;
}

Case glMask(const Polygon& polygon) {
    const auto masks = std::make_shared<gl::GpuMasks>();
    return {[=, region = regionOf(polygon)] {
                masks->clear();
                *masks = gl::rasterize(device(), {&region, 1}, photoSize);
                device().finish();
            },
            [=] {
                const Image mask = downloaded(gl::drawMasks(device(), *masks, photoSize, false));
                return fingerprint(mask.samples<std::uint8_t>());
            }};
}

/// Answers 0 if the result has the checksum of a plain fill.
Case glFill(const Rect& area) {
    const int right = area.right() - 1;
    const int bottom = area.bottom() - 1;
    const Region region =
        regionOf({{area.x, area.y}, {right, area.y}, {right, bottom}, {area.x, bottom}});
    const gl::GpuMasks masks = gl::rasterize(device(), {&region, 1}, photoSize);
    const auto image = std::make_shared<gl::GpuImage>(gl::upload(device(), photo().view()));
    return {[=] {
                gl::fill(device(), *image, masks, {.values = {7}});
                device().finish();
            },
            [=] {
                Image expected = Image::copyOf(photo().view());
                const MutableImageView inside = expected.view().crop(area);
                for (int y = 0; y < area.height; ++y) {
                    std::memset(inside.row(y), 7, inside.format.rowBytes());
                }
                const Answer got = fingerprint(downloaded(*image).samples<std::uint8_t>());
                return Answer{got[0] - fingerprint(expected.samples<std::uint8_t>())[0]};
            }};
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
                const gl::GpuImage image = gl::upload(device(), pixels->view());
                *result = gl::measure(device(), image, Detail::SumOnly).get();
            },
            [=] { return sumsOf(*result); }};
}

double sumFrames(const Image& pixels, std::deque<gl::FrameBatch>& batches) {
    const std::size_t capacity = batches.front().memory().size() / smallBytes;
    std::deque<gl::Pending<Statistics>> inFlight;
    double total = 0;
    const auto collectDownTo = [&](std::size_t left) {
        for (; inFlight.size() > left; inFlight.pop_front()) {
            for (const ChannelStatistics& frame : inFlight.front().get()) {
                total += frame.sum();
            }
        }
    };
    for (std::size_t first = 0; first < batchFrames; first += capacity) {
        collectDownTo(batches.size() - 1);
        gl::FrameBatch& batch = batches[first / capacity % batches.size()];
        const std::size_t count = std::min(capacity, batchFrames - first);
        std::memcpy(batch.memory().data(), &pixels.samples()[first * smallBytes],
                    count * smallBytes);
        inFlight.push_back(batch.measure({smallSide, smallSide}, count, Detail::SumOnly));
    }
    collectDownTo(0);
    return total;
}

Case glManyFrames() {
    const auto batches = std::make_shared<std::deque<gl::FrameBatch>>();
    while (batches->size() < 3) {
        batches->emplace_back(device(), 4096 * smallBytes);
    }
    const auto total = std::make_shared<double>();
    return {[=, pixels = sparsePixels()] { *total = sumFrames(*pixels, *batches); },
            [=] { return Answer{*total}; }};
}

Case glReduce() {
    const auto result = std::make_shared<Statistics>();
    return {[=, image = gl::upload(device(), photo().view())] {
                *result = gl::measure(device(), image, Detail::SumOnly).get();
            },
            [=] { return sumsOf(*result); }};
}

Case glTextbook() {
    constexpr GLuint across = (photoWidth + 15) / 16;
    constexpr GLuint down = (photoHeight + 15) / 16;
    constexpr std::size_t words = std::size_t{4} * across * down;
    const gl::GpuImage image = gl::upload(device(), photo().view());
    const auto program =
        std::make_shared<gl::Program>(gl::buildProgram({.compute = {"bench/textbook.comp"}}));
    const auto buffer = std::make_shared<gl::Buffer>(gl::createBuffer(4 * words, nullptr, 0));
    const auto sums = std::make_shared<Answer>();
    return {[=] {
                glUseProgram(program->name());
                glBindTextureUnit(0, image.tiles.front().texture->name());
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
    cases["gl_frames"] = glManyFrames;
    cases["gl_image"] = glOneImage;
    cases["gl_reduce"] = glReduce;
    cases["gl_textbook"] = glTextbook;
}

std::string describeGl() {
    try {
        return device().driver().renderer + ", OpenGL " + device().driver().version;
    } catch (const Error& error) {
        return error.what();
    }
}

} // namespace bench

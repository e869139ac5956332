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

/// Of a shader's text, or of a built-in filter's name.
Case glShader(const std::string& source, Stage stage) {
    const FilterStep step = source.find('(') == std::string::npos
                                ? filters::parse(source)
                                : FilterStep{"shader", {}, "bench", source};
    const auto result = std::make_shared<Frame>();
    return {
        [=, frame = gpu().import(photo().view()), plans = filters::plan({step}, photo().format())] {
            *result = {};
            *result = gpu().filter(frame, plans, stage);
            gpu().finish();
        },
        [=] { return fingerprintOf(*result); }};
}

/// Each does the work of `sobel`, or of `invert`, at the same stage.
void addShaderCases(Cases& cases) {
    const auto add = [&](const std::string& name, const std::string& source, Stage stage) {
        cases["gl_shader_" + name] = [=] { return glShader(source, stage); };
    };
    const std::string sobel = R"(
        vec4 edges(ivec2 p) {
            vec4 a = AT(-1, -1), b = AT(1, -1), c = AT(-1, 1), d = AT(1, 1);
            vec4 x = b + d - a - c + 2.0 * (AT(1, 0) - AT(-1, 0));
            vec4 y = c + d - a - b + 2.0 * (AT(0, 1) - AT(0, -1));
            return sqrt(x * x + y * y);
        })";
    const std::string fetched =
        "#define AT(x, y) texelFetch(iChannel0, last - abs(last - abs(p + ivec2(x, y))), 0)\n"
        "#define last (textureSize(iChannel0, 0) - 1)\n";
    add("sobel_compute", "sobel", Stage::Compute);
    add("sobel_fragment", "sobel", Stage::Fragment);
    add("invert_compute", "invert", Stage::Compute);
    add("invert_fragment", "invert", Stage::Fragment);
    add("sobel_ours",
        "#define AT(x, y) pixel(p + ivec2(x, y))" + sobel +
            "vec4 shade(ivec2 p) { return edges(p); }",
        Stage::Compute);
    add("sobel_shadertoy",
        fetched + sobel + "void mainImage(out vec4 c, vec2 p) { c = edges(ivec2(p)); }",
        Stage::Fragment);
    add("invert_ours", "#pragma reach 0\nvec4 shade(ivec2 p) { return 1.0 - pixel(p); }",
        Stage::Compute);
    add("invert_shadertoy",
        "void mainImage(out vec4 c, vec2 p) { c = 1.0 - texelFetch(iChannel0, ivec2(p), 0); }",
        Stage::Fragment);
    add("invert_kernel", R"(layout(local_size_x = 64, local_size_y = 4) in;
        uniform sampler2D frame;
        layout(rgba8) writeonly uniform image2D result;
        void main() {
            ivec2 p = ivec2(gl_GlobalInvocationID);
            imageStore(result, p, 1.0 - texelFetch(frame, p, 0));
        })",
        Stage::Compute);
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
    addShaderCases(cases);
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

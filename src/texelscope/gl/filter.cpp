#include "gl/filter.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "gl/plumbing/pass.hpp"
#include "gl/tiles.hpp"

namespace txs::gl {
namespace {

/// The block `TxsPass` of shaders/filter/main.glsl.
struct PassBlock {
    Size frameSize;
    std::array<std::int32_t, 2> windowOrigin;
    std::array<std::int32_t, 2> windowLast;
    std::array<std::int32_t, 2> targetOrigin;
    std::array<float, 2> period;
    std::array<float, 2> frequency;
    std::array<float, 4080> parameters;
};

/// A texture, and the part of the frame that it holds.
struct Window {
    Rect area{};
    TextureLoan texture{};
};

void setUniform(GLuint program, const ShaderUniform& uniform) {
    // The compiler drops a uniform that has no effect, and GL ignores its location.
    const GLint location = glGetUniformLocation(program, uniform.name.c_str());
    std::array<GLfloat, 4> floats{};
    std::array<GLint, 4> integers{};
    std::array<GLuint, 4> naturals{};
    for (std::size_t index = 0; index < uniform.values.size(); ++index) {
        floats.at(index) = static_cast<GLfloat>(uniform.values[index]);
        if (uniform.kind != ShaderUniform::Kind::Float) {
            const long long whole = std::llround(uniform.values[index]);
            integers.at(index) = static_cast<GLint>(whole);
            naturals.at(index) = static_cast<GLuint>(whole);
        }
    }
    const auto set = [&](const auto& setters, const auto& values) {
        setters.at(uniform.values.size() - 1)(location, 1, values.data());
    };
    if (uniform.kind == ShaderUniform::Kind::Float) {
        set(std::array{glUniform1fv, glUniform2fv, glUniform3fv, glUniform4fv}, floats);
    } else if (uniform.kind == ShaderUniform::Kind::Unsigned) {
        set(std::array{glUniform1uiv, glUniform2uiv, glUniform3uiv, glUniform4uiv}, naturals);
    } else {
        set(std::array{glUniform1iv, glUniform2iv, glUniform3iv, glUniform4iv}, integers);
    }
}

/// Runs one step of a chain, a tile at a time.
class StepRunner {
public:
    StepRunner(Resources& resources, const GpuImage& input, const FilterPlan& plan, Stage stage)
        : resources_(resources), input_(input), plan_(plan), stage_(stage),
          rows_(plan.reach == 0 ? resources.tuning.pointwiseRows : 1) {}

    GpuImage run() {
        GpuImage output = allocateImage(resources_, plan_.output);
        for (const ImageTile& tile : output.tiles) {
            runTile(matchingTile(input_, tile), tile);
        }
        return output;
    }

private:
    void runTile(const ImageTile& from, const ImageTile& to) {
        const Window source = windowAround(from);
        const auto bytesOf = [](const Rect& area, const TexelFormat& texel) {
            return static_cast<std::uint64_t>(area.area()) * texel.bytes;
        };
        const TexelFormat unrounded = texelFormat(SampleType::F32, from.channels);
        TexelFormat read = texelFormat(input_.format.type, from.channels);
        Window previous;
        for (std::size_t pass = 0; pass < plan_.passes.size(); ++pass) {
            const bool last = pass + 1 == plan_.passes.size();
            const TexelFormat written =
                last ? texelFormat(plan_.output.type, to.channels) : unrounded;
            const Window target =
                last ? Window{to.area, to.texture}
                     : Window{source.area,
                              resources_.texture(source.area.size(), written.internalFormat)};
            const GLuint program = programFor(pass, from, to);
            const BufferLoan block = blockFor(plan_.passes[pass], source.area, target.area);
            const std::string name =
                plan_.passes.size() == 1
                    ? fmt::format("filter {}", plan_.name)
                    : fmt::format("filter {} {}/{}", plan_.name, pass + 1, plan_.passes.size());
            resources_.timer.time(
                name, bytesOf(target.area, read) + bytesOf(target.area, written), [&] {
                    glUseProgram(program);
                    for (const ShaderUniform& uniform : plan_.passes[pass].uniforms) {
                        setUniform(program, uniform);
                    }
                    glBindBufferBase(GL_UNIFORM_BUFFER, 0, block->name());
                    glBindTextureUnit(0, source.texture->name());
                    if (previous.texture) {
                        glBindTextureUnit(1, previous.texture->name());
                    }
                    runPass(*target.texture);
                });
            previous = target;
            read = written;
        }
    }

    /// The tile with as much of its neighbours as the step reads.
    Window windowAround(const ImageTile& tile) {
        const Size frame = input_.format.size();
        const int reach = std::min(plan_.reach, std::max(frame.width, frame.height));
        const Rect area = intersect(tile.area.grown(reach), Rect::of(frame));
        if (area == tile.area) {
            return {area, tile.texture};
        }
        if (std::max(area.width, area.height) > resources_.driver.maxTextureSize) {
            throw Error(fmt::format("{} reads too far for a frame that is past the GPU's texture "
                                    "size of {}; a shader can promise less with `#pragma reach N`",
                                    plan_.name, resources_.driver.maxTextureSize));
        }
        Window window{area, resources_.texture(area.size(), tile.texture->internalFormat)};
        resources_.timer.time("filter margins", 0, [&] {
            for (const ImageTile& other : input_.tiles) {
                if (other.firstChannel == tile.firstChannel) {
                    copyOverlap(*other.texture, other.area, *window.texture, area);
                }
            }
        });
        return window;
    }

    GLuint programFor(std::size_t index, const ImageTile& from, const ImageTile& to) {
        const ShaderPass& pass = plan_.passes[index];
        ProgramSource source{.userText = pass.userText};
        source.defines =
            sampleDefines(input_.format.type, from.channels) +
            define("COLOR_CHANNELS", from.channels - (input_.format.hasAlpha() ? 1 : 0)) +
            define("OUTPUT_CHANNELS", to.channels) + define("FIRST_CHANNEL", from.firstChannel) +
            define("POINTWISE", plan_.reach == 0) + define("FIRST_PASS", index == 0) +
            define("LAST_PASS", index + 1 == plan_.passes.size()) +
            define("COMPUTE", stage_ == Stage::Compute) + define("ROWS", rows_) +
            define("GROUP_WIDTH", resources_.tuning.filterGroup.width) +
            define("GROUP_HEIGHT", resources_.tuning.filterGroup.height) + pass.defines;
        (stage_ == Stage::Compute ? source.compute : source.fragment) = {
            "common/samples.glsl", "filter/common.glsl", "filter/main.glsl", pass.file};
        source.vertex = {"common/cover.vert"};
        try {
            return resources_.program(source);
        } catch (const CompileError& error) {
            if (pass.userText.empty()) {
                throw;
            }
            throw FileError(error.userLine > 0 ? fmt::format("{}:{}", pass.userFile, error.userLine)
                                               : pass.userFile,
                            error.what());
        }
    }

    BufferLoan blockFor(const ShaderPass& pass, const Rect& source, const Rect& target) {
        const Size frame = input_.format.size();
        const auto period = [](int side) { return 2.0F * static_cast<float>(side - 1); };
        const auto frequency = [&](int side) { return side > 1 ? 1 / period(side) : 0.0F; };
        PassBlock block{frame,
                        {source.x, source.y},
                        {source.width - 1, source.height - 1},
                        {target.x, target.y},
                        {period(frame.width), period(frame.height)},
                        {frequency(frame.width), frequency(frame.height)},
                        {}};
        if (pass.parameters.size() > block.parameters.size()) {
            throw Error(fmt::format("{} has too many parameters for the GPU", plan_.name));
        }
        std::copy(pass.parameters.begin(), pass.parameters.end(), block.parameters.begin());
        return resources_.buffer(
            offsetof(PassBlock, parameters) + pass.parameters.size() * sizeof(float), &block);
    }

    void runPass(const Texture& target) {
        if (stage_ == Stage::Fragment) {
            const RenderTarget framebuffer(target.size, {target.name()});
            inSlices(target.size, [&](const Rect& slice) { framebuffer.cover(slice); });
            return;
        }
        const Size group = resources_.tuning.filterGroup;
        glBindImageTexture(0, target.name(), 0, GL_FALSE, 0, GL_WRITE_ONLY, target.internalFormat);
        inSlices(target.size, [&](const Rect& slice) {
            glUniform4i(0, slice.x, slice.y, slice.right(), slice.bottom());
            dispatch(Size{divideRoundingUp(slice.width, group.width),
                          divideRoundingUp(slice.height, group.height * rows_)});
        });
    }

    /// A GPU cannot be interrupted within a pass, so one that can be cancelled is cut into bands
    /// of about a display frame each. A card takes any built-in filter in one.
    template <typename Run> void inSlices(Size size, Run&& run) {
        const bool quick = !resources_.driver.software && plan_.passes.front().userText.empty();
        if (!resources_.options.cancelled || quick) {
            run(Rect::of(size));
            return;
        }
        constexpr double sliceSeconds = 0.015;
        for (int top = 0, rows = 64; top < size.height;) {
            const Rect slice{0, top, size.width, std::min(rows, size.height - top)};
            const double start = nowSeconds();
            run(slice);
            glFinish();
            if (resources_.options.cancelled()) {
                throw Cancelled();
            }
            const double growth = std::min(8.0, sliceSeconds / (nowSeconds() - start + 1e-9));
            rows = std::max(4, static_cast<int>(slice.height * growth));
            top = slice.bottom();
        }
    }

    Resources& resources_;
    const GpuImage& input_;
    const FilterPlan& plan_;
    Stage stage_;
    int rows_;
};

} // namespace

GpuImage filter(Device& device, const GpuImage& image, std::span<const FilterPlan> plans,
                Stage stage) {
    GpuImage result = image;
    for (const FilterPlan& plan : plans) {
        result = StepRunner(device.resources(), result, plan, stage).run();
    }
    checkErrors("filtering an image");
    return result;
}

} // namespace txs::gl

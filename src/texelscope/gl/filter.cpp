#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "gl/filter_programs.hpp"
#include "gl/operations.hpp"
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
    StepRunner(Resources& resources, std::span<const GpuImage> inputs, const FusedStep& step,
               Stage stage)
        : resources_(resources), input_(inputs.front()), others_(inputs.subspan(1)), step_(step),
          plan_(step.plans.front()), stage_(stage) {}

    /// Outside `wanted`, the result is undefined.
    GpuImage run(const Rect& wanted) {
        GpuImage output = allocateImage(resources_, step_.plans.back().output);
        for (const ImageTile& tile : output.tiles) {
            if (const Rect area = intersect(tile.area, wanted); !area.empty()) {
                runTile(tile, area, output.format.type);
            }
        }
        return output;
    }

private:
    void runTile(const ImageTile& to, const Rect& area, SampleType type) {
        const Rect needed = plan_.needs(0, area);
        const ImageTile& from = tileFor(to.firstChannel, needed);
        const Window source = windowOver(from, needed);
        const auto bytesOf = [](const Rect& part, const TexelFormat& texel) {
            return static_cast<std::uint64_t>(part.area()) * texel.bytes;
        };
        const TexelFormat unrounded = texelFormat(SampleType::F32, from.channels);
        TexelFormat read = texelFormat(input_.format.type, from.channels);
        Window previous;
        for (std::size_t pass = 0; pass < step_.passes.size(); ++pass) {
            const bool last = pass + 1 == step_.passes.size();
            const TexelFormat written = last ? texelFormat(type, to.channels) : unrounded;
            const Window target =
                last ? Window{to.area, to.texture}
                     : Window{source.area,
                              resources_.texture(source.area.size(), written.internalFormat)};
            const Rect texels = (last ? area : needed).moved(-target.area.x, -target.area.y);
            const GLuint program = filterProgram(resources_, step_, pass, stage_, from, to);
            const Buffer block = blockFor(step_.passes[pass].parameters, source.area, target.area);
            Uses uses{buffer(Access::Uniforms, block.name()), fetching(0, *source.texture)};
            if (previous.texture) {
                uses.push_back(fetching(1, *previous.texture));
            }
            for (GLuint other = 0; other < others_.size(); ++other) {
                uses.push_back(fetching(1 + other, *matchingTile(others_[other], to).texture));
            }
            const std::string name =
                step_.passes.size() == 1
                    ? step_.name
                    : fmt::format("{} {}/{}", step_.name, pass + 1, step_.passes.size());
            resources_.timer.time(
                StageKind::Filter, name, bytesOf(texels, read) + bytesOf(texels, written), [&] {
                    glUseProgram(program);
                    for (const ShaderUniform& uniform : step_.passes[pass].origin->uniforms) {
                        setUniform(program, uniform);
                    }
                    runPass(program, step_.passes[pass], uses, *target.texture, texels);
                });
            previous = target;
            read = written;
        }
    }

    static bool holds(const ImageTile& tile, const Rect& area) {
        return area.empty() || intersect(tile.area, area) == area;
    }

    /// One with those channels, and if possible the whole area.
    [[nodiscard]] const ImageTile& tileFor(int firstChannel, const Rect& area) const {
        const ImageTile* found = &input_.tiles.front();
        for (const ImageTile& tile : input_.tiles) {
            if (tile.firstChannel == firstChannel) {
                found = &tile;
                if (holds(tile, area)) {
                    break;
                }
            }
        }
        return *found;
    }

    /// The tile, or else a copy of the area from it and its neighbours.
    Window windowOver(const ImageTile& tile, const Rect& area) {
        if (holds(tile, area)) {
            return {tile.area, tile.texture};
        }
        if (std::max(area.width, area.height) > resources_.driver.maxTextureSize) {
            throw Error(fmt::format("{} reads too far for a frame that is past the GPU's texture "
                                    "size of {}; a shader can promise less with `#pragma reach N`",
                                    step_.name, resources_.driver.maxTextureSize));
        }
        Window window{
            area, resources_.textureToUpdate(area.size(), tile.texture->internalFormat,
                                             texelFormat(input_.format.type, tile.channels).bytes)};
        resources_.timer.time(StageKind::Filter, "margins", 0, [&] {
            for (const ImageTile& other : input_.tiles) {
                if (other.firstChannel == tile.firstChannel) {
                    copyOverlap(resources_, *other.texture, other.area, *window.texture, area);
                }
            }
        });
        return window;
    }

    Buffer blockFor(const std::vector<float>& parameters, const Rect& source, const Rect& target) {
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
        if (parameters.size() > block.parameters.size()) {
            throw Error(fmt::format("{} has too many parameters for the GPU", step_.name));
        }
        std::copy(parameters.begin(), parameters.end(), block.parameters.begin());
        return Buffers::holding(&block, sizeof block);
    }

    void runPass(GLuint program, const FusedStep::Pass& pass, Uses uses, const Texture& target,
                 const Rect& texels) {
        if (stage_ == Stage::Fragment) {
            const RenderTarget framebuffer(resources_.passes, target.size, {target});
            inSlices(program, pass, texels,
                     [&](const Rect& slice) { framebuffer.cover(uses, slice); });
            return;
        }
        Size group = resources_.tuning.filterGroup;
        group.height *= plan_.reach == 0 ? resources_.tuning.pointwiseRows : 1;
        group = step_.separableTile.area() > 0 ? step_.separableTile : group;
        uses.push_back(storing(target));
        inSlices(program, pass, texels, [&](const Rect& slice) {
            glUniform4i(0, slice.x, slice.y, slice.right(), slice.bottom());
            resources_.passes.dispatch(uses, Size{divideRoundingUp(slice.width, group.width),
                                                  divideRoundingUp(slice.height, group.height)});
        });
    }

    /// A GPU cannot be interrupted within a pass, so a long one is cut into bands, for the
    /// hang-watchdog and so that it can be cancelled.
    void inSlices(GLuint program, const FusedStep::Pass& pass, const Rect& area,
                  const std::function<void(const Rect&)>& run) {
        const auto& cancelled = resources_.options.cancelled;
        if (!resources_.tuning.card && !cancelled) {
            run(area);
        } else if (resources_.tuning.card && pass.origin->userText.empty()) {
            // A built-in filter's cost is known well enough to queue the bands without waiting.
            constexpr std::int64_t tapsInSlice = std::int64_t{1} << 28;
            const std::int64_t side = 2 * plan_.reach + 1;
            const std::int64_t taps = plan_.reach > 2 ? side : side * side;
            const auto rows =
                static_cast<int>(std::max<std::int64_t>(tapsInSlice / taps / area.width, 1));
            for (const Rect& slice : split(area, {area.width, std::min(rows, area.height)})) {
                if (slice.y > area.y) {
                    glFlush();
                }
                run(slice);
            }
        } else {
            inTimedSlices(paceOf(program, pass), area, run);
        }
    }

    /// The pixels that fit in a slice, as far as earlier runs with these settings have shown.
    std::int64_t& paceOf(GLuint program, const FusedStep::Pass& pass) {
        std::vector<double> settings(pass.parameters.begin(), pass.parameters.end());
        for (const ShaderUniform& uniform : pass.origin->uniforms) {
            settings.insert(settings.end(), uniform.values.begin(), uniform.values.end());
        }
        Resources::Pace& pace = resources_.paces[program];
        if (pace.settings != settings) {
            pace = {std::move(settings)};
        }
        return pace.pixels;
    }

    /// Bands of about a display frame each. A pass that is known to fit in one is not waited for.
    void inTimedSlices(std::int64_t& pixels, const Rect& area,
                       const std::function<void(const Rect&)>& run) {
        constexpr double sliceSeconds = 0.015;
        const auto& cancelled = resources_.options.cancelled;
        if (pixels >= area.area()) {
            run(area);
            return;
        }
        for (int top = area.y; top < area.bottom();) {
            const auto rows =
                static_cast<int>(std::clamp<std::int64_t>(pixels / area.width, 8, 1 << 20));
            const Rect slice{area.x, top, area.width, std::min(rows, area.bottom() - top)};
            const double start = nowSeconds();
            run(slice);
            glFinish();
            if (cancelled && cancelled()) {
                throw Cancelled();
            }
            const double growth = std::min(8.0, sliceSeconds / (nowSeconds() - start + 1e-9));
            // The last band may be too thin to judge by.
            if (slice.height == rows || top == area.y) {
                pixels = static_cast<std::int64_t>(static_cast<double>(slice.area()) * growth);
            }
            top = slice.bottom();
        }
    }

    Resources& resources_;
    const GpuImage& input_;
    std::span<const GpuImage> others_;
    const FusedStep& step_;
    const FilterPlan& plan_;
    Stage stage_;
};

/// A file's pixels cross once, and stay for as long as a chain holds them.
GpuImage uploadOnce(Resources& resources, const std::shared_ptr<const StepImage>& image) {
    std::erase_if(resources.stepImages, [](const auto& kept) { return kept.first.expired(); });
    const auto found = resources.stepImages.find(image);
    return found != resources.stepImages.end()
               ? found->second
               : resources.stepImages.emplace(image, upload(resources, image->pixels))
                     .first->second;
}

} // namespace

GpuImage filter(Resources& resources, const GpuImage& image, std::span<const FilterPlan> steps,
                Stage stage, std::optional<Rect> wanted) {
    for (const FilterPlan& step : steps) {
        if (step.passes.empty()) {
            throw DeviceError(
                fmt::format("only the CPU filters {} samples; choose it as the device",
                            toString(step.inputs.front().format.type)));
        }
    }
    std::vector<Rect> needed(steps.size() + 1);
    needed.back() =
        wanted.value_or(Rect::of((steps.empty() ? image.format : steps.back().output).size()));
    for (std::size_t result = steps.size(); result > 0; --result) {
        steps[result - 1].addNeeds(needed[result], needed);
    }
    std::map<std::size_t, GpuImage> results{{0, image}};
    for (std::size_t done = 0; done < steps.size();) {
        const FusedStep step = fuseFrom(resources, steps, done, stage);
        std::vector<GpuImage> inputs;
        for (const StepInput& input : steps[done].inputs) {
            inputs.push_back(input.image ? uploadOnce(resources, input.image)
                                         : results.at(input.result));
        }
        done += step.plans.size();
        std::erase_if(results,
                      [&](const auto& kept) { return lastReader(steps, kept.first) <= done; });
        results[done] = StepRunner(resources, inputs, step, stage).run(needed[done]);
    }
    checkErrors("filtering an image");
    return results.at(steps.size());
}

} // namespace txs::gl

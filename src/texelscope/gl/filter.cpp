#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "gl/filter_programs.hpp"
#include "gl/operations.hpp"
#include "gl/slices.hpp"
#include "gl/tiles.hpp"
#include "gl/user/run.hpp"

namespace txs::gl {
namespace {

using Corners = std::array<std::int32_t, 4>;

/// The block `TxsPass` of shaders/filter/main.glsl.
struct PassBlock {
    Size inputSize;
    Size resultSize;
    std::array<Corners, passReads> bounds;
    std::array<Corners, passReads> origins;
    Corners written;
    std::array<std::int32_t, 2> targetOrigin;
    Size run;
    std::array<std::array<float, 4>, 2> periods;
    std::int32_t reach;
    std::int32_t invocations;
    alignas(16) std::array<float, mostUniformParameters> parameters;
};

/// A texture that holds part of a frame, or of a pass's result.
struct Window {
    /// The part that it lies over, and within that the part that is made or read.
    Rect area{};
    Rect used{};
    TextureLoan texture{};
    ImageFormat format{};
};

using Reads = std::array<Window, passReads>;

/// The first and the last pixel. An empty area has one, of no account.
Corners cornersOf(const Window& window) {
    const Rect used = window.used.empty() ? Rect{window.area.x, window.area.y, 1, 1} : window.used;
    return {used.x, used.y, used.right() - 1, used.bottom() - 1};
}

std::array<float, 4> periodsOf(Size size) {
    const auto period = [](int side) { return 2.0F * static_cast<float>(side - 1); };
    const auto frequency = [&](int side) { return side > 1 ? 1 / period(side) : 0.0F; };
    return {period(size.width), period(size.height), frequency(size.width), frequency(size.height)};
}

/// Words are as wide as floats.
TexelFormat texelOf(const ImageFormat& format) {
    const bool words = format.type == SampleType::U32;
    TexelFormat texel = texelFormat(words ? SampleType::F32 : format.type, format.channels);
    if (words) {
        texel.internalFormat = texel.channels == 1   ? GL_R32UI
                               : texel.channels == 2 ? GL_RG32UI
                                                     : GL_RGBA32UI;
    }
    return texel;
}

/// Runs joined steps, a tile at a time.
class StepRunner {
    using Kind = ShaderPass::Kind;

public:
    StepRunner(Resources& resources, std::span<const GpuImage> inputs, const JoinedSteps& steps,
               Stage stage)
        : resources_(resources), input_(inputs.front()), others_(inputs.subspan(1)), steps_(steps),
          plan_(steps.head()), stage_(stage) {}

    /// Outside `wanted`, the result is undefined.
    GpuImage run(const Rect& wanted) {
        const std::size_t first = fillTable();
        GpuImage output = allocateImage(resources_, steps_.output());
        for (const ImageTile& tile : output.tiles) {
            if (const Rect area = intersect(tile.area, wanted); !area.empty()) {
                runTile(first, tile, area);
            }
        }
        return output;
    }

private:
    /// Runs the passes that make no pixels, and counts them.
    std::size_t fillTable() {
        if (plan_.tableWords > 0) {
            table_ = Buffers::zeros(plan_.tableWords * sizeof(std::uint32_t));
        }
        std::size_t index = 0;
        for (; plan_.passes.at(index).kind() > Kind::Run; ++index) {
            const ShaderPass& pass = plan_.passes[index];
            if (pass.kind() == Kind::Table) {
                runPass({steps_, index, stage_}, {}, {},
                        {0, 0, 64, divideRoundingUp(pass.invocations, 64)});
                continue;
            }
            for (const ImageTile& tile : input_.tiles) {
                runPass({steps_, index, stage_, tile.firstChannel},
                        {windowOver(tile.firstChannel, tile.area)}, {}, tile.area);
            }
        }
        return index;
    }

    void runTile(std::size_t first, const ImageTile& to, const Rect& area) {
        const Rect needed = plan_.needs(0, area);
        const Window input = windowOver(to.firstChannel, needed);
        const Size separableTile = separableTileFor(resources_, plan_, stage_);
        first += separableTile.area() > 0 ? 1U : 0U;
        std::map<std::size_t, Window> results;
        for (std::size_t index = first; index < plan_.passes.size(); ++index) {
            const ShaderPass& pass = plan_.passes[index];
            Reads reads{input, index == first ? input : results.at(index - 1)};
            for (std::size_t read = 0; read < pass.reads.size(); ++read) {
                reads.at(2 + read) = results.at(pass.reads[read]);
            }
            for (int read = 0; !pass.picks.empty() && read < to.channels; ++read) {
                const int pick = pass.picks.at(static_cast<std::size_t>(to.firstChannel) +
                                               static_cast<std::size_t>(read));
                reads.at(2 + static_cast<std::size_t>(read)) = windowOver(pick / 4 * 4, needed);
            }
            const Window& target = results[index] = targetOf(index, to, area);
            Uses further;
            for (GLuint other = 0; steps_.isLast(index) && other < others_.size(); ++other) {
                further.push_back(fetching(static_cast<GLuint>(passReads) + other,
                                           *matchingTile(others_[other], to).texture));
            }
            runPass({steps_, index, stage_, to.firstChannel, {}, separableTile}, reads, target,
                    blocksOver(target.used, pass.run), std::move(further));
            std::erase_if(results,
                          [&](const auto& kept) { return !steps_.stillRead(kept.first, index); });
        }
    }

    Window targetOf(std::size_t index, const ImageTile& to, const Rect& area) {
        ImageFormat format = steps_.formatOf(index);
        if (steps_.isLast(index)) {
            format.channels = to.channels;
            return {to.area, area, to.texture, format};
        }
        if (plan_.passes[index].channels == 0) {
            format.channels = std::clamp(format.channels - to.firstChannel, 1, 4);
        }
        const Rect used = steps_.areaOf(index, area);
        // That of the whole tile, so that the same textures serve whatever part is wanted.
        Rect whole = enclose(steps_.areaOf(index, to.area), used);
        whole = whole.empty() ? Rect{0, 0, 1, 1} : whole;
        requireFit(whole);
        return {whole, used, resources_.texture(whole.size(), texelOf(format).internalFormat),
                format};
    }

    void requireFit(const Rect& area) const {
        if (std::max(area.width, area.height) > resources_.driver.maxTextureSize) {
            throw Error(fmt::format("{} reads too far for a frame that is past the GPU's texture "
                                    "size of {}; {}",
                                    plan_.name, resources_.driver.maxTextureSize,
                                    plan_.cpu
                                        ? "use --device cpu"
                                        : "a shader can promise less with `#pragma reach N`"));
        }
    }

    Window windowOver(int firstChannel, const Rect& area) {
        requireFit(area);
        const ImageTile tile = tileOver(resources_, input_, firstChannel, area, plan_.name);
        ImageFormat format = input_.format;
        format.channels = tile.channels;
        return {tile.area, area, tile.texture, format};
    }

    [[nodiscard]] Buffer blockFor(const ShaderPass& pass, std::span<const float> parameters,
                                  const Reads& reads, const Window& target) const {
        PassBlock block{input_.format.size(),
                        target.format.size(),
                        {},
                        {},
                        cornersOf(target),
                        {target.area.x, target.area.y},
                        pass.run,
                        {periodsOf(input_.format.size()), periodsOf(reads[1].format.size())},
                        plan_.reach,
                        pass.invocations,
                        {}};
        for (std::size_t read = 0; read < passReads; ++read) {
            block.bounds[read] = cornersOf(reads[read]);
            block.origins[read] = {reads[read].area.x, reads[read].area.y};
        }
        if (parameters.size() <= mostUniformParameters) {
            std::ranges::copy(parameters, block.parameters.begin());
        }
        return Buffers::holding(&block, sizeof block);
    }

    /// `calls` are as `txsCalls` counts them.
    void runPass(PassOnTile pass, const Reads& reads, const Window& target, const Rect& calls,
                 Uses uses = {}) {
        if (calls.empty()) {
            return;
        }
        for (GLuint unit = 0; unit < passReads; ++unit) {
            if (reads[unit].texture) {
                pass.reads[unit] = reads[unit].format.type;
                uses.push_back(fetching(unit, *reads[unit].texture));
            }
        }
        const ShaderPass& own = pass.own();
        const std::vector<float> parameters = pass.parameters();
        const Buffer block = blockFor(own, parameters, reads, target);
        uses.push_back(buffer(Access::Uniforms, block.name()));
        Buffer many;
        if (parameters.size() > mostUniformParameters) {
            many = Buffers::holding(parameters);
            uses.push_back(buffer(Access::Read, many.name(), 1));
        }
        if (plan_.tableWords > 0) {
            uses.push_back(buffer(target.texture ? Access::Read : Access::Write, table_.name()));
        }
        const GLuint program = filterProgram(resources_, pass);
        const auto bytesOf = [&](const Window& window) {
            const Rect& part = target.texture ? target.used : calls;
            return window.texture
                       ? static_cast<std::uint64_t>(part.area()) * texelOf(window.format).bytes
                       : 0;
        };
        const std::string name =
            pass.separableTile.area() > 0 ? steps_.name() : steps_.nameOf(pass.index);
        resources_.timer.time(StageKind::Filter, name,
                              bytesOf(reads[target.texture ? 1 : 0]) + bytesOf(target), [&] {
                                  glUseProgram(program);
                                  issue(pass, costOf(own, program), std::move(uses), target, calls);
                              });
    }

    [[nodiscard]] PassCost costOf(const ShaderPass& pass, GLuint program) const {
        const std::int64_t side = 2 * plan_.reach + 1;
        const std::int64_t taps = pass.taps > 0 ? pass.taps : plan_.reach > 2 ? side : side * side;
        return {taps * pass.run.area(), program, {1.0 * plan_.reach, 1.0 * pass.taps}};
    }

    void issue(const PassOnTile& pass, const PassCost& cost, Uses uses, const Window& target,
               const Rect& calls) {
        if (stage_ == Stage::Fragment && pass.own().kind() < Kind::Run) {
            const RenderTarget framebuffer(resources_.passes, target.texture->size,
                                           {*target.texture});
            inSlices(resources_, cost, calls.moved(-target.area.x, -target.area.y),
                     [&](const Rect& slice) { framebuffer.cover(uses, slice); });
            return;
        }
        if (target.texture) {
            uses.push_back(storing(*target.texture));
        }
        Size group = pass.group(resources_.tuning);
        group.height *= pass.rows(resources_.tuning);
        group = pass.separableTile.area() > 0 ? pass.separableTile : group;
        inSlices(resources_, cost, calls, [&](const Rect& slice) {
            glUniform4i(0, slice.x, slice.y, slice.right(), slice.bottom());
            if (stage_ == Stage::Fragment) {
                RenderTarget(resources_.passes, slice.size(), {})
                    .cover(uses, Rect::of(slice.size()));
            } else {
                resources_.passes.dispatch(uses,
                                           Size{divideRoundingUp(slice.width, group.width),
                                                divideRoundingUp(slice.height, group.height)});
            }
        });
    }

    Resources& resources_;
    const GpuImage& input_;
    std::span<const GpuImage> others_;
    const JoinedSteps& steps_;
    const FilterPlan& plan_;
    Stage stage_;
    Buffer table_;
};

} // namespace

GpuImage uploadOnce(Resources& resources, const std::shared_ptr<const StepImage>& image) {
    std::erase_if(resources.stepImages, [](const auto& kept) { return kept.first.expired(); });
    const auto found = resources.stepImages.find(image);
    return found != resources.stepImages.end()
               ? found->second
               : resources.stepImages.emplace(image, upload(resources, image->held().pixels))
                     .first->second;
}

GpuImage filter(Resources& resources, const GpuImage& image, std::span<const FilterPlan> steps,
                Stage stage, std::optional<Rect> wanted) {
    requirePasses(steps);
    const std::vector<Rect> needed = neededByPasses(
        steps,
        wanted.value_or(Rect::of((steps.empty() ? image.format : steps.back().output).size())));
    std::map<std::size_t, GpuImage> results{{0, image}};
    for (std::size_t done = 0; done < steps.size();) {
        const JoinedSteps joined = JoinedSteps::from(steps, done);
        std::vector<GpuImage> inputs;
        for (const StepInput* input : joined.inputs()) {
            inputs.push_back(input->image ? uploadOnce(resources, input->image)
                                          : results.at(input->result));
        }
        done += joined.plans.size();
        std::erase_if(results,
                      [&](const auto& kept) { return lastReader(steps, kept.first) <= done; });
        results[done] = joined.head().shader
                            ? runUserShader({resources, joined.head(), inputs, stage, needed[done]})
                            : StepRunner(resources, inputs, joined, stage).run(needed[done]);
    }
    checkErrors("filtering an image");
    return results.at(steps.size());
}

} // namespace txs::gl

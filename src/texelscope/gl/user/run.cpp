#include "gl/user/run.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "gl/operations.hpp"
#include "gl/tiles.hpp"
#include "gl/user/binding.hpp"

namespace txs::gl {
namespace {

/// Takes up to four channels of a frame through a shader's passes.
class PlaneRunner {
public:
    PlaneRunner(const ShaderJob& job, const GpuImage& output, int firstChannel)
        : job_(job), resources_(job.resources), shader_(job.shader()), output_(output),
          firstChannel_(firstChannel), frame_(storedSurface(job, {}, firstChannel)) {
        for (const ShaderTexture& texture : shader_.textures) {
            read_.push_back(texture.from == ShaderTexture::From::Target ? Surface()
                                                                        : surfaceFor(texture));
        }
        const std::size_t first =
            static_cast<std::size_t>(firstChannel / 4) * shader_.targets.size();
        for (const ShaderTarget& target : shader_.targets) {
            const std::size_t index = first + targets_.size();
            const bool kept =
                target.persistent && shader_.before && index < shader_.before->targets.size();
            targets_.push_back(
                kept ? *std::static_pointer_cast<const Surface>(shader_.before->targets[index])
                     : zeros(target));
        }
    }

    void run() {
        for (std::size_t index = 0; index < shader_.passes.size(); ++index) {
            const UserPass& pass = shader_.passes[index];
            const bool last = index + 1 == shader_.passes.size();
            if (shader_.watch.look && firstChannel_ == 0) {
                look(index);
            }
            // A pass may read its own target, so it draws into another texture.
            const std::optional<Surface> result =
                last && !pass.target ? resultItself() : std::nullopt;
            const Surface written =
                result ? *result
                       : Surface::make(resources_, pass.size, shader_.result,
                                       pass.target ? shader_.targets[*pass.target].type
                                                   : output_.format.type);
            runPass(index, written, false);
            if (pass.target) {
                targets_[*pass.target] = written;
            }
            if (last && !result) {
                writeResult(written);
            }
        }
    }

    void remember(ShaderMemory& memory) const {
        for (std::size_t index = 0; index < targets_.size(); ++index) {
            memory.targets.push_back(shader_.targets[index].persistent
                                         ? std::make_shared<Surface>(targets_[index])
                                         : nullptr);
        }
    }

private:
    Surface surfaceFor(const ShaderTexture& texture) {
        const bool isFrame = !texture.file && texture.index == 0;
        Surface stored = isFrame ? frame_ : storedSurface(job_, texture, firstChannel_);
        // Where all that it loads is RGB, a macro gives it an alpha, which saves a copy.
        if (texture.image && isFrame && !job_.code().readsResult &&
            std::ranges::count_if(shader_.textures, &ShaderTexture::image) == 1 &&
            stored.format.name == SurfaceFormat::of(texture.layout, output_.format.type).name &&
            stored.format.layout.channels == 4) {
            padded_ = stored.swizzle[3] == GL_ONE;
            return stored;
        }
        return declaredSurface(job_, texture, stored);
    }

    Surface zeros(const ShaderTarget& target) {
        const Size size = job_.code().asksSizes ? target.size : Size{1, 1};
        Surface surface = Surface::make(resources_, size, {}, target.type);
        surface.clear(resources_, 0);
        return surface;
    }

    [[nodiscard]] bool needsFramesAlpha() const {
        return output_.format.hasAlpha() && shader_.result.channels < 4;
    }

    /// If the last pass can write to it as it is.
    [[nodiscard]] std::optional<Surface> resultItself() const {
        const auto tile = std::ranges::find(output_.tiles, firstChannel_, &ImageTile::firstChannel);
        Surface surface = Surface::of(*tile, output_.format);
        const TexelLayout& declared = shader_.result;
        const bool fits =
            declared.bits == 0
                ? declared.kind == ShaderValue::Kind::Float && declared.channels >= tile->channels
                : SurfaceFormat::of(declared, output_.format.type).name == surface.format.name;
        return fits && tile->area.size() == output_.format.size() && !needsFramesAlpha()
                   ? std::optional(std::move(surface))
                   : std::nullopt;
    }

    void writeResult(const Surface& from) {
        for (const ImageTile& tile : output_.tiles) {
            if (tile.firstChannel == firstChannel_) {
                convert(resources_, from, Surface::of(tile, output_.format),
                        {tile.area, output_.format.size(), needsFramesAlpha() ? &frame_ : nullptr,
                         job_.plan.name + " out"});
            }
        }
    }

    void look(std::size_t index) {
        const Size size = shader_.passes[index].size;
        TexelLayout wide = shader_.result;
        wide.bits = 32;
        const Surface written = Surface::make(resources_, size, wide, output_.format.type);
        runPass(index, written, true);
        const Surface floats = Surface::make(resources_, size, {}, SampleType::F32);
        convert(resources_, written, floats, {});
        Image pixels({size.width, size.height, 4, SampleType::F32});
        download(resources_, {pixels.format(), {{Rect::of(size), 0, 4, floats.texture}}},
                 pixels.view());
        shader_.watch.look(index, std::move(pixels));
    }

    [[nodiscard]] GLuint programFor(const Surface& target) const {
        const ShaderCode& code = job_.code();
        ProgramSource source;
        if (code.dialect == Dialect::Compute) {
            const Size group = shader_.watch.group.area() > 0 ? shader_.watch.group : code.group;
            source.defines = define("txsGroupX", group.width) + define("txsGroupY", group.height) +
                             define("TxsPadded", padded_) +
                             fmt::format("#define txsFormat_{} {}\n", shader_.resultName,
                                         target.format.qualifier);
            for (std::size_t index = 0; index < read_.size(); ++index) {
                source.defines +=
                    fmt::format("#define txsFormat_{} {}\n", shader_.textures[index].name,
                                read_[index].format.qualifier);
            }
            source.compute = {"user/compute.glsl"};
            return userProgram(job_, std::move(source));
        }
        const auto holdsIntegers = [](const ShaderTexture& texture) {
            return texture.layout.kind != ShaderValue::Kind::Float;
        };
        source.defines =
            define("TxsIsf", code.dialect == Dialect::Isf) +
            define("TxsShadertoy", code.dialect == Dialect::Shadertoy) +
            define("TxsKeepsAlpha", output_.format.hasAlpha()) +
            define("TxsDataChannels", output_.format.dataChannels) +
            define("TxsIntegers", std::ranges::any_of(shader_.textures, holdsIntegers));
        source.vertex = {"user/upright.glsl", "user/vertex.glsl"};
        source.fragment = {"user/upright.glsl", "user/fragment.glsl"};
        if (code.dialect == Dialect::Isf) {
            source.vertex.emplace_back("user/isf.glsl");
            source.fragment.emplace_back("user/isf.glsl");
        }
        return userProgram(job_, std::move(source));
    }

    void runPass(std::size_t index, const Surface& target, bool watched) {
        const GLuint program = programFor(target);
        if (job_.code().readsResult && shader_.textures.empty()) {
            convert(resources_, frame_, target, {.name = watched ? "" : job_.plan.name + " in"});
        } else if (watched || job_.code().leavesPixels) {
            target.clear(resources_, watched ? shader_.watch.unwritten : 0);
        }
        const UserPass& pass = shader_.passes[index];
        const Rect area = pass.target || watched ? Rect::of(pass.size) : job_.wanted;
        const auto work = [&] {
            ShaderBinding binding(job_, program, index, pass.size);
            for (std::size_t each = 0; each < read_.size(); ++each) {
                const ShaderTexture& texture = shader_.textures[each];
                binding.read(texture, read_[each].texture ? read_[each] : targets_[texture.index]);
            }
            if (job_.code().dialect == Dialect::Compute) {
                binding.store(shader_.resultName, target.plainView());
                dispatch(binding, program);
            } else if (!area.empty()) {
                const Texture view = target.plainView();
                const RenderTarget framebuffer(resources_.passes, pass.size, {view});
                inSlices(resources_, binding.cost(), area,
                         [&](const Rect& slice) { framebuffer.cover(binding.uses(), slice); });
            }
        };
        if (watched) {
            work();
            return;
        }
        const bool reads = job_.code().readsResult ||
                           std::ranges::any_of(shader_.textures, [](const ShaderTexture& texture) {
                               return texture.name != "txsFrame";
                           });
        const std::uint64_t bytes = target.format.bytes() * (reads ? 2 : 1);
        resources_.timer.time(StageKind::Filter, job_.plan.name + pass.name,
                              static_cast<std::uint64_t>(area.area()) * bytes, work);
    }

    void dispatch(const ShaderBinding& binding, GLuint program) {
        std::array<GLint, 3> group{};
        glGetProgramiv(program, GL_COMPUTE_WORK_GROUP_SIZE, group.data());
        const auto count = [](int asked, int pixels, int side) {
            return asked > 0 ? asked : divideRoundingUp(pixels, side);
        };
        const Size groups{count(shader_.groups.width, output_.format.width, group[0]),
                          count(shader_.groups.height, output_.format.height, group[1])};
        binding.set({"txsNumWorkGroups",
                     ShaderValue::Kind::Unsigned,
                     {1.0 * groups.width, 1.0 * groups.height, 1}});
        inSlices(resources_, binding.cost(), Rect::of(groups), [&](const Rect& slice) {
            binding.set({"txsFirstGroup", ShaderValue::Kind::Unsigned, {0, 1.0 * slice.y, 0}});
            resources_.passes.dispatch(binding.uses(), slice.size());
        });
    }

    const ShaderJob& job_;
    Resources& resources_;
    const UserShader& shader_;
    const GpuImage& output_;
    int firstChannel_;
    Surface frame_;
    bool padded_ = false;
    /// For each of the shader's textures, but empty for one that reads a target.
    std::vector<Surface> read_;
    std::vector<Surface> targets_;
};

} // namespace

GpuImage runUserShader(const ShaderJob& job) {
    if (job.code().dialect == Dialect::Own) {
        return runOwnShader(job);
    }
    GpuImage output = allocateImage(job.resources, job.plan.output);
    ShaderMemory memory;
    for (int first = 0; first < output.format.channels; first += 4) {
        PlaneRunner runner(job, output, first);
        runner.run();
        runner.remember(memory);
    }
    if (job.shader().after) {
        *job.shader().after = std::move(memory);
    }
    return output;
}

} // namespace txs::gl

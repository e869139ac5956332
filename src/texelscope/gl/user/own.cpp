#include <utility>

#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "gl/operations.hpp"
#include "gl/tiles.hpp"
#include "gl/user/binding.hpp"

namespace txs::gl {
namespace {

ShaderValue integers(const char* name, std::initializer_list<int> values) {
    return {name, ShaderValue::Kind::Signed, {values.begin(), values.end()}};
}

class OwnRunner {
public:
    explicit OwnRunner(const ShaderJob& job)
        : job_(job), resources_(job.resources), format_(job.inputs.front().format),
          compute_(job.code().stage.value_or(job.stage) == Stage::Compute),
          group_(job.shader().watch.group.area() > 0 ? job.shader().watch.group
                                                     : resources_.tuning.filterGroup),
          rows_(job.plan.reach == 0 ? resources_.tuning.pointwiseRows : 1) {}

    GpuImage run(bool unrounded) {
        GpuImage output =
            allocateImage(resources_, unrounded ? format_.retyped(SampleType::F32) : format_);
        int plane = -1;
        for (const ImageTile& tile : output.tiles) {
            if (std::exchange(plane, tile.firstChannel) != tile.firstChannel) {
                further_.clear();
                for (const ShaderTexture& texture : job_.shader().textures) {
                    further_.push_back(
                        declaredSurface(job_, texture, storedSurface(job_, texture, plane)));
                }
            }
            if (unrounded || job_.code().leavesPixels) {
                Surface::of(tile, output.format)
                    .clear(resources_, unrounded ? job_.shader().watch.unwritten : 0);
            }
            if (const Rect area = unrounded ? tile.area : intersect(tile.area, job_.wanted);
                !area.empty()) {
                runTile(tile, area, unrounded);
            }
        }
        return output;
    }

private:
    [[nodiscard]] GLuint programFor(int channels, bool unrounded) const {
        ProgramSource source{
            .defines = sampleDefines(format_.type, channels) +
                       define("TxsColors", channels - (format_.hasAlpha() ? 1 : 0)) +
                       define("TxsPointwise", job_.plan.reach == 0) +
                       define("TxsUnrounded", unrounded) + define("TxsCompute", compute_) +
                       define("TxsRows", rows_) + define("txsGroupX", group_.width) +
                       define("txsGroupY", group_.height),
            .vertex = {"common/cover.vert"}};
        (compute_ ? source.compute : source.fragment) = {"common/samples.glsl", "user/own.glsl"};
        return userProgram(job_, std::move(source));
    }

    void runTile(const ImageTile& to, const Rect& area, bool unrounded) {
        const GLuint program = programFor(to.channels, unrounded);
        const ImageTile from = tileOver(resources_, job_.inputs.front(), to.firstChannel,
                                        job_.plan.needs(0, area), job_.plan.name);
        const Rect texels = area.moved(-to.area.x, -to.area.y);
        const auto pass = [&] {
            ShaderBinding binding(job_, program, 0, format_.size());
            bindFrame(binding, from, to);
            for (std::size_t index = 0; index < further_.size(); ++index) {
                binding.read(job_.shader().textures[index], further_[index]);
            }
            compute_ ? dispatch(binding, *to.texture, texels) : draw(binding, *to.texture, texels);
        };
        if (unrounded) {
            pass();
            return;
        }
        const std::uint64_t bytes = 2 * texelFormat(format_.type, to.channels).bytes;
        resources_.timer.time(StageKind::Filter, job_.plan.name,
                              static_cast<std::uint64_t>(area.area()) * bytes, pass);
    }

    void bindFrame(ShaderBinding& binding, const ImageTile& from, const ImageTile& to) const {
        const auto period = [](int side) { return 2.0 * (side - 1); };
        const auto frequency = [&](int side) { return side > 1 ? 1 / period(side) : 0; };
        binding.sample("txsInput", *from.texture);
        binding.set(integers("txsFrameSize", {format_.width, format_.height}));
        binding.set(integers("txsWindowOrigin", {from.area.x, from.area.y}));
        binding.set(integers("txsWindowLast", {from.area.width - 1, from.area.height - 1}));
        binding.set(integers("txsTargetOrigin", {to.area.x, to.area.y}));
        binding.set({"txsPeriod",
                     ShaderValue::Kind::Float,
                     {period(format_.width), period(format_.height), frequency(format_.width),
                      frequency(format_.height)}});
    }

    void draw(const ShaderBinding& binding, const Texture& target, const Rect& texels) {
        const RenderTarget framebuffer(resources_.passes, target.size, {target});
        inSlices(resources_, binding.cost(), texels,
                 [&](const Rect& slice) { framebuffer.cover(binding.uses(), slice); });
    }

    void dispatch(const ShaderBinding& binding, const Texture& target, const Rect& texels) {
        Uses uses = binding.uses();
        uses.push_back(storing(target));
        inSlices(resources_, binding.cost(), texels, [&](const Rect& slice) {
            binding.set(integers("txsArea", {slice.x, slice.y, slice.right(), slice.bottom()}));
            resources_.passes.dispatch(uses,
                                       Size{divideRoundingUp(slice.width, group_.width),
                                            divideRoundingUp(slice.height, group_.height * rows_)});
        });
    }

    const ShaderJob& job_;
    Resources& resources_;
    ImageFormat format_;
    bool compute_;
    Size group_;
    /// For each invocation.
    int rows_;
    /// For each of the shader's textures.
    std::vector<Surface> further_;
};

} // namespace

GpuImage runOwnShader(const ShaderJob& job) {
    OwnRunner runner(job);
    if (const auto& look = job.shader().watch.look) {
        const GpuImage floats = runner.run(true);
        Image pixels(floats.format);
        download(job.resources, floats, pixels.view());
        look(0, std::move(pixels));
    }
    return runner.run(false);
}

} // namespace txs::gl

#include <texelscope/gpu.hpp>

#include <optional>

#include "convert.hpp"
#include "filters/catalogue.hpp"
#include "gl/filter.hpp"
#include "gl/foreign_texture.hpp"
#include "gl/measure.hpp"
#include "gl/paint.hpp"
#include "gl/plumbing/errors.hpp"
#include "gl/plumbing/state_guard.hpp"
#include "gl/rasterize.hpp"
#include "gl/transfer.hpp"

namespace texelscope {

using namespace txs::api;
namespace gl = txs::gl;

struct Gpu::State : std::enable_shared_from_this<State> {
    State() = default;
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() { enterForCleanUp(); }

    void start(const GpuOptions& options) {
        txs::gl::discardErrors();
        device.emplace(gl::DeviceOptions{.timeline = options.timings ? &stages : nullptr});
    }

    void enter() const {
        if (context) {
            context->makeCurrent();
        }
    }

    void enterForCleanUp() const noexcept {
        try {
            enter();
        } catch (const txs::Error&) {
            // Another thread holds the context, which frees its objects when it goes.
            return;
        }
    }

    /// The body of an installed function that issues GL commands.
    template <typename Body> decltype(auto) call(Body&& body) {
        return translatingErrors([&] {
            enter();
            const txs::gl::StateGuard guard;
            return body(*device);
        });
    }

    /// Hands over an object that holds GL names. It keeps the device alive, and dies in its
    /// context.
    template <typename Object> std::shared_ptr<const Object> share(Object object) {
        return {new Object(std::move(object)), [self = shared_from_this()](const Object* dying) {
                    self->enterForCleanUp();
                    delete dying;
                }};
    }

    template <typename Result, typename Convert>
    auto later(gl::Pending<Result> work, Convert convert) {
        const auto pending = share(std::move(work));
        const auto ready = [this, pending] {
            return translatingErrors([&] {
                enter();
                return pending->ready();
            });
        };
        const auto get = [this, pending, convert] {
            return translatingErrors([&] {
                enter();
                return convert(pending->get());
            });
        };
        return Pending<decltype(get())>(ready, get);
    }

    OwnedTexture publish(const gl::GpuImage& image, txs::Reorder change, txs::Reorder stated,
                         bool integer) {
        const auto published = share(gl::publish(*device, image, change, integer));
        return {published->view.name(), toInstalled(image.format, stated), published};
    }

    gl::GpuImage filtered(const gl::ForeignTexture& source, txs::Reorder order,
                          const FilterChain& chain) {
        const std::vector<txs::FilterPlan> plans =
            txs::filters::plan(toEngine(chain), source.format());
        // With no filter to make a copy, the result would share the caller's texels.
        return plans.empty() ? source.copy(*device, order, "filter input")
                             : gl::filter(*device, source.read(*device, order, "filter input"),
                                          plans, txs::Stage::Compute);
    }

    const gl::GpuMasks& masksOf(const GpuMask& mask, txs::Size size) const;

    std::optional<txs::gl::HeadlessContext> context;
    txs::Timeline stages;
    std::optional<gl::Device> device;
};

struct GpuMask::State {
    const void* owner;
    txs::Size size;
    gl::GpuMasks masks;
};

const gl::GpuMasks& Gpu::State::masksOf(const GpuMask& mask, txs::Size size) const {
    if (mask.state_->owner != this) {
        throw txs::Error("the mask was made by another Gpu");
    }
    checkMaskSize(mask.state_->size, size);
    return mask.state_->masks;
}

namespace {

gl::ForeignTexture inspect(const Texture& texture) {
    return {texture.name, channelCount(texture.channels)};
}

txs::Reorder orderOfTexture(const Texture& texture) {
    return orderOf(texture.channels, texture.rows);
}

} // namespace

Gpu Gpu::inCurrentContext(GlFunction (*lookUp)(const char*), const GpuOptions& options) {
    return translatingErrors([&] {
        if (lookUp == nullptr) {
            throw txs::Error("the function that looks up OpenGL's is null");
        }
        txs::gl::loadFunctions(lookUp);
        auto state = std::make_shared<State>();
        state->start(options);
        return Gpu(std::move(state));
    });
}

Gpu Gpu::headless(const GpuOptions& options) {
    return translatingErrors([&] {
        auto state = std::make_shared<State>();
        state->context.emplace();
        state->start(options);
        return Gpu(std::move(state));
    });
}

OwnedTexture Gpu::upload(ImageView image) {
    return state_->call([&](gl::Device& device) {
        return state_->publish(gl::upload(device, toEngine(image)), {}, orderOf(image.format),
                               false);
    });
}

void Gpu::download(Texture source, MutableImageView target) {
    state_->call([&](gl::Device& device) {
        const txs::MutableImageView into = toEngine(target);
        const gl::ForeignTexture texture = inspect(source);
        checkTarget(texture.format(), into.format);
        const txs::Reorder change = orderOfTexture(source).then(orderOf(target.format));
        gl::download(device, texture.read(device, change, "download conversion"), into);
    });
}

GpuMask Gpu::rasterize(const std::vector<Region>& regions, int width, int height) {
    return state_->call([&](gl::Device& device) {
        const txs::Size size = toEngine(Format{width, height}).size();
        return GpuMask(state_->share(
            GpuMask::State{state_.get(), size, gl::rasterize(device, toEngine(regions), size)}));
    });
}

GpuMask Gpu::maskFrom(Texture image) {
    return state_->call([&](gl::Device& device) {
        const gl::GpuImage pixels =
            inspect(image).read(device, {.flipRows = orderOfTexture(image).flipRows}, "mask input");
        return GpuMask(state_->share(GpuMask::State{
            state_.get(), pixels.format.size(), {gl::maskFromImage(device, pixels)}}));
    });
}

OwnedTexture Gpu::maskTexture(const GpuMask& mask, RowOrder rows) {
    return state_->call([&](gl::Device& device) {
        const txs::Size size = mask.state_->size;
        const txs::Reorder order = orderOf(Channels::Grey, rows);
        return state_->publish(gl::drawMasks(device, state_->masksOf(mask, size), size, false),
                               order, order, false);
    });
}

void Gpu::fill(Texture image, const GpuMask& mask, const std::vector<double>& values, Side side) {
    state_->call([&](gl::Device& device) {
        const gl::ForeignTexture texture = inspect(image);
        texture.fill(device, state_->masksOf(mask, texture.format().size()),
                     {values, side == Side::Outside}, orderOfTexture(image).flipRows);
    });
}

OwnedTexture Gpu::filter(Texture source, const FilterChain& chain) {
    return state_->call([&](gl::Device&) {
        const gl::ForeignTexture texture = inspect(source);
        const txs::Reorder order = orderOfTexture(source);
        return state_->publish(state_->filtered(texture, order, chain), order, order,
                               texture.isInteger());
    });
}

void Gpu::filter(Texture source, const FilterChain& chain, Texture target) {
    state_->call([&](gl::Device& device) {
        const gl::ForeignTexture to = inspect(target);
        const gl::GpuImage result =
            state_->filtered(inspect(source), orderOfTexture(source), chain);
        checkTarget(result.format, to.format());
        to.write(device, result, orderOfTexture(target));
    });
}

void Gpu::filterInside(Texture image, const FilterChain& chain, const GpuMask& mask) {
    state_->call([&](gl::Device& device) {
        const gl::ForeignTexture texture = inspect(image);
        const gl::GpuMasks& masks = state_->masksOf(mask, texture.format().size());
        const txs::Reorder order = orderOfTexture(image);
        texture.write(device, state_->filtered(texture, order, chain), order, &masks);
    });
}

Pending<Sums> Gpu::sum(Texture image) {
    return state_->call([&](gl::Device& device) {
        return state_->later(gl::measure(device, inspect(image).read(device, {}, "reduce input"),
                                         txs::Detail::SumOnly),
                             toSums);
    });
}

Pending<Statistics> Gpu::measure(Texture image) {
    return state_->call([&](gl::Device& device) {
        return state_->later(
            gl::measure(device, inspect(image).read(device, {}, "reduce input"), txs::Detail::Full),
            [](const txs::Statistics& found) { return toInstalled(found); });
    });
}

Pending<std::vector<Statistics>> Gpu::measure(Texture image, const GpuMask& mask) {
    return state_->call([&](gl::Device& device) {
        const gl::ForeignTexture texture = inspect(image);
        const gl::GpuMasks& masks = state_->masksOf(mask, texture.format().size());
        const gl::GpuImage pixels = texture.read(
            device, {.flipRows = orderOfTexture(image).flipRows}, "reduce input", &masks);
        return state_->later(gl::measure(device, pixels, masks),
                             [](const auto& found) { return toInstalled(found); });
    });
}

std::vector<StageTiming> Gpu::takeTimings() {
    return state_->call([&](gl::Device& device) {
        device.pollTimers();
        return toInstalled(state_->stages.takeEvents());
    });
}

} // namespace texelscope

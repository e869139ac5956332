#include <texelscope/gpu.hpp>

#include <optional>

#include "calls.hpp"
#include "gl/device.hpp"
#include "gl/plumbing/errors.hpp"
#include "gl/plumbing/state_guard.hpp"

namespace texelscope {

using namespace txs::api;
namespace gl = txs::gl;

// What it hands out keeps it alive, and makes no GL call when it is dropped.
struct Gpu::State : std::enable_shared_from_this<State> {
    State() = default;
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
        const auto stop = [this] {
            device.reset();
            callers.reset();
        };
        if (own ? !own->visit(stop) : !callers || !callers->isCurrent()) {
            // Its context frees the objects when it goes.
            const gl::Abandoning abandoning;
            stop();
        }
        stop();
    }

    void start(const GpuOptions& options) {
        gl::discardErrors();
        if (!own) {
            callers.emplace();
        }
        device.emplace(txs::device::Options{.timeline = options.timings ? &stages : nullptr});
    }

    template <typename Body> decltype(auto) inContext(Body&& body) {
        return translatingErrors([&] {
            if (own) {
                own->makeCurrent();
            } else if (!callers->isCurrent()) {
                throw txs::Error("the context in which this Gpu was made is not current; make it "
                                 "current again, as a headless Gpu leaves its own current");
            }
            return body();
        });
    }

    /// The body of an installed function that issues GL commands.
    template <typename Body> decltype(auto) call(Body&& body) {
        return inContext([&] {
            const gl::StateGuard guard;
            return body(*device);
        });
    }

    template <typename Result> Pending<Result> later(txs::device::Pending<Result> work) {
        const auto self = shared_from_this();
        return {[self, work] { return self->inContext([&] { return work.ready(); }); },
                [self, work] { return self->inContext([&] { return work.get(); }); }};
    }

    /// `stored` is the order of the texture, and `change` leads there from the frame's.
    OwnedTexture publish(const txs::device::Frame& frame, txs::Reorder stored, txs::Reorder change,
                         const txs::device::Frame& like = {}) {
        auto texture = device->publish(frame, change, like);
        const GLuint name = texture->view.name();
        return {name, toInstalled(frame.format(), stored),
                std::make_shared<std::pair<std::shared_ptr<State>, decltype(texture)>>(
                    shared_from_this(), std::move(texture))};
    }

    GpuMask keep(txs::device::Masks masks);
    const txs::device::Masks& masksOf(const GpuMask& mask) const;

    /// One of these two is set.
    std::optional<gl::HeadlessContext> own;
    std::optional<gl::ContextMark> callers;
    txs::Timeline stages;
    std::optional<gl::Device> device;
};

struct GpuMask::State {
    std::shared_ptr<const void> owner;
    txs::device::Masks masks;
};

GpuMask Gpu::State::keep(txs::device::Masks masks) {
    return GpuMask(
        std::make_shared<GpuMask::State>(GpuMask::State{shared_from_this(), std::move(masks)}));
}

const txs::device::Masks& Gpu::State::masksOf(const GpuMask& mask) const {
    if (mask.state_->owner.get() != this) {
        throw txs::Error("the mask was made by another Gpu");
    }
    return mask.state_->masks;
}

namespace {

txs::device::Frame wrapTexture(const Texture& texture) {
    return gl::Device::wrap(texture.name, channelCount(texture.channels),
                            orderOf(texture.channels, texture.rows));
}

} // namespace

Gpu Gpu::inCurrentContext(GlFunction (*lookUp)(const char*), const GpuOptions& options) {
    return translatingErrors([&] {
        if (lookUp == nullptr) {
            throw txs::Error("the function that looks up OpenGL's is null");
        }
        gl::loadFunctions(lookUp);
        auto state = std::make_shared<State>();
        state->start(options);
        return Gpu(std::move(state));
    });
}

Gpu Gpu::headless(const GpuOptions& options) {
    return translatingErrors([&] {
        auto state = std::make_shared<State>();
        state->own.emplace();
        state->start(options);
        return Gpu(std::move(state));
    });
}

OwnedTexture Gpu::upload(ImageView image) {
    return state_->call([&](Device& device) {
        return state_->publish(device.import(toEngine(image)), orderOf(image.format), {});
    });
}

void Gpu::download(Texture source, MutableImageView target) {
    state_->call([&](Device& device) {
        const txs::MutableImageView into = toEngine(target);
        const txs::device::Frame frame = wrapTexture(source);
        checkTarget(frame.format(), into.format);
        device.download(frame, into, orderOf(target.format));
    });
}

GpuMask Gpu::rasterize(const std::vector<Region>& regions, int width, int height) {
    return state_->call(
        [&](Device& device) { return state_->keep(rasterizeOn(device, regions, width, height)); });
}

GpuMask Gpu::maskFrom(Texture image) {
    return state_->call(
        [&](Device& device) { return state_->keep(device.maskFrom(wrapTexture(image))); });
}

OwnedTexture Gpu::maskTexture(const GpuMask& mask, RowOrder rows) {
    return state_->call([&](Device& device) {
        const txs::Reorder order = orderOf(Channels::Grey, rows);
        return state_->publish(device.draw(state_->masksOf(mask), false), order, order);
    });
}

void Gpu::fill(Texture image, const GpuMask& mask, const std::vector<double>& values, Side side) {
    state_->call([&](Device& device) {
        fillOn(device, wrapTexture(image), state_->masksOf(mask), values, side);
    });
}

OwnedTexture Gpu::filter(Texture source, const FilterChain& chain) {
    return state_->call([&](Device& device) {
        const txs::device::Frame frame = wrapTexture(source);
        return state_->publish(Steps(chain, frame).run(device, frame), frame.order(), frame.order(),
                               frame);
    });
}

void Gpu::filter(Texture source, const FilterChain& chain, Texture target) {
    state_->call([&](Device& device) {
        const txs::device::Frame frame = wrapTexture(source);
        Steps(chain, frame).run(device, frame, wrapTexture(target));
    });
}

void Gpu::filterInside(Texture image, const FilterChain& chain, const GpuMask& mask) {
    state_->call([&](Device& device) {
        filterInsideOn(device, wrapTexture(image), chain, state_->masksOf(mask));
    });
}

Pending<Sums> Gpu::sum(Texture image) {
    return state_->call(
        [&](Device& device) { return state_->later(sumOn(device, wrapTexture(image))); });
}

Pending<Statistics> Gpu::measure(Texture image) {
    return state_->call(
        [&](Device& device) { return state_->later(measureOn(device, wrapTexture(image))); });
}

Pending<std::vector<Statistics>> Gpu::measure(Texture image, const GpuMask& mask) {
    return state_->call([&](Device& device) {
        return state_->later(measureOn(device, wrapTexture(image), state_->masksOf(mask)));
    });
}

Pending<Figures> Gpu::figures(Texture image, const FigureRequest& request) {
    return state_->call([&](Device& device) {
        return state_->later(figuresOn(device, wrapTexture(image), nullptr, request));
    });
}

Pending<Figures> Gpu::figures(Texture image, const GpuMask& mask, const FigureRequest& request) {
    return state_->call([&](Device& device) {
        return state_->later(
            figuresOn(device, wrapTexture(image), &state_->masksOf(mask), request));
    });
}

std::vector<StageTiming> Gpu::takeTimings() {
    return state_->call([&](gl::Device& device) {
        device.pollTimers();
        return toInstalled(state_->stages.takeEvents());
    });
}

} // namespace texelscope

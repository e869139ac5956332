#include <texelscope/gpu.hpp>

#include <optional>

#include "backend.hpp"
#include "gl/device.hpp"
#include "gl/plumbing/errors.hpp"
#include "gl/plumbing/state_guard.hpp"
#include "shader_runs.hpp"

namespace texelscope {

using namespace txs::api;
namespace gl = txs::gl;

namespace {

// What it hands out keeps it alive, and makes no GL call when it is dropped.
class GlBackend final : public Backend {
public:
    /// With no context of its own, in the current one.
    GlBackend(bool headless, const GpuOptions& options)
        : Backend(Memory::Texture), shaderRuns_(options.notice) {
        if (headless) {
            own_.emplace();
        }
        gl::discardErrors();
        if (!headless) {
            callers_.emplace();
        }
        device_.emplace(optionsFor(options.timings, options.fallback));
    }

    GlBackend(const GlBackend&) = delete;
    GlBackend& operator=(const GlBackend&) = delete;
    ~GlBackend() override {
        const auto stop = [this] {
            shaderRuns_.reset();
            device_.reset();
            callers_.reset();
        };
        if (own_ ? !own_->visit(stop) : !callers_->isCurrent()) {
            // Its context frees the objects when it goes.
            const gl::Abandoning abandoning;
            stop();
        }
        stop();
    }

    gl::Device& device() override { return *device_; }

    Frame lend(const Strided& view, Run /*run*/) override {
        return gl::Device::wrap(view.view().texture, view.format().channels, view.order());
    }

    void store(txs::ImageView pixels, txs::Reorder order, const Strided& into,
               std::size_t /*frame*/) override {
        device_->filter(device_->import(pixels), {}, txs::Stage::Compute,
                        gl::Device::wrap(into.view().texture, into.format().channels,
                                         order.then(into.order())));
    }

    std::optional<Image> adopt(const std::function<Frame()>& make, const Strided& like) override {
        if (!like.onHost()) {
            return publish(make(), like.order(), like.order(), lend(like, {}));
        }
        checkOneFrame(like, "a texture is made");
        if (like.format().channels > 4 || !isKernelType(like.format().type)) {
            throw txs::Error("a texture has up to four channels of U8, U16 or F32 samples");
        }
        const bool asStored = like.layout() == Strided::Layout::Interleaved;
        return publish(make(), {like.view().blueFirst, asStored && like.order().flipRows}, {});
    }

    /// `stored` is the order of the texture, and `change` leads there from the frame's.
    Image publish(const Frame& frame, txs::Reorder stored, txs::Reorder change,
                  const Frame& like = {}) {
        auto texture = device_->publish(frame, change, like);
        MutableView view{toShape(frame.format(), 1),
                         nullptr,
                         {.row = stored.flipRows ? -1 : 1},
                         Memory::Texture};
        view.blueFirst = stored.swapRedAndBlue && view.shape.channels >= 3;
        view.texture = texture->view.name();
        return {view, std::make_shared<std::pair<std::shared_ptr<Backend>, decltype(texture)>>(
                          shared_from_this(), std::move(texture))};
    }

    ShaderRuns* shaderRuns() override { return &*shaderRuns_; }
    void pollTimers() override { device_->pollTimers(); }

private:
    std::shared_ptr<void> enter(bool commands) override {
        if (own_) {
            own_->makeCurrent();
        } else if (!callers_->isCurrent()) {
            throw txs::Error("the context in which this Gpu was made is not current; make it "
                             "current again, as a headless Gpu leaves its own current");
        }
        return commands ? std::make_shared<gl::StateGuard>() : nullptr;
    }

    Strided inspect(const View& view) override {
        View known = view;
        if (view.memory == Memory::Texture) {
            known.shape =
                toShape(gl::Device::wrap(view.texture, view.shape.channels, {}).format(), 1);
        }
        return Strided(known);
    }

    /// One of these two is set.
    std::optional<gl::HeadlessContext> own_;
    std::optional<gl::ContextMark> callers_;
    std::optional<gl::Device> device_;
    std::optional<ShaderRuns> shaderRuns_;
};

} // namespace

Gpu Gpu::inCurrentContext(GlFunction (*lookUp)(const char*), const GpuOptions& options) {
    return translatingErrors([&] {
        if (lookUp == nullptr) {
            throw txs::Error("the function that looks up OpenGL's is null");
        }
        gl::loadFunctions(lookUp);
        return Gpu(std::make_shared<GlBackend>(false, options));
    });
}

Gpu Gpu::headless(const GpuOptions& options) {
    return translatingErrors([&] { return Gpu(std::make_shared<GlBackend>(true, options)); });
}

Image Gpu::maskTexture(const Mask& mask, RowOrder rows) {
    auto& backend = static_cast<GlBackend&>(state());
    return backend.call([&] {
        const PlacedMask placed(backend, mask, backend.device(), mask.state().size);
        const txs::Reorder order{.flipRows = rows == RowOrder::BottomFirst};
        return backend.publish(backend.device().draw(placed.on(0), false), order, order);
    });
}

} // namespace texelscope

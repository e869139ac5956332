#pragma once

#include <texelscope/cuda.hpp>

#include "backend.hpp"
#include "cuda/device.hpp"

namespace txs::api {

class CudaBackend final : public Backend {
public:
    CudaBackend(std::shared_ptr<const cuda::Context> context,
                const texelscope::CudaOptions& options);
    static CudaBackend& of(const texelscope::Cuda& cuda) {
        return static_cast<CudaBackend&>(cuda.state());
    }

    cuda::Device& device() override { return device_; }
    cuda::Queue& queue() { return device_.queue(); }

    [[nodiscard]] bool takes(const Strided& view, bool trueColors) const override;
    Frame lend(const Strided& view, Run run) override;
    void store(ImageView pixels, Reorder order, const Strided& into, std::size_t frame) override;
    texelscope::Image allocate(const texelscope::View& like) override;
    [[nodiscard]] bool filtersBatches() const override { return true; }
    void standIn(const std::shared_ptr<const StepImage>& image, const Frame& frame) override {
        device_.standIn(image, frame);
    }
    void filterTogether(const Strided& source, std::span<const cuda::Chain> chains,
                        const Strided& target) override {
        device_.filterEach(lend(source, {0, source.count()}), chains,
                           lend(target, {0, target.count()}));
    }
    void pollTimers() override { queue().poll(); }

    /// Device memory that keeps this alive.
    std::shared_ptr<void> borrow(std::size_t bytes);
    /// Throws Error unless the kernels can reach those bytes, and `start` is a multiple of `unit`.
    void checkMemory(const void* start, std::size_t bytes, std::size_t unit, std::string_view what);

private:
    Strided inspect(const texelscope::View& view) override;

    cuda::Device device_;
};

} // namespace txs::api

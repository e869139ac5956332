#pragma once

#include <functional>

#include "core/thread_pool.hpp"
#include "gl/device.hpp"
#include "viewer/background/results.hpp"

namespace txs::viewer {

/// Turns requests into results on the GPU, recomputing only what a request has changed.
/// It lives on one thread, with a context of its own.
class Pipeline {
public:
    struct Hooks {
        /// Gets each partial result. Other contexts may use its textures.
        std::function<void(const Results&)> publish{};
        /// Whether a newer request is waiting.
        std::function<bool()> superseded{};
        /// Whether to drop the filter in progress.
        std::function<bool()> cancelled{};
    };

    /// `trace`, which may be null, gets every stage.
    Pipeline(Hooks hooks, int textureLimit, int threads, Timeline* trace);

    void evaluate(const Request& request, std::uint64_t serial);

private:
    using SharedImage = std::shared_ptr<const gl::GpuImage>;

    void runStages(const Request& request);
    void upload(const Request& request);
    void updateMasks(const Request& request);
    void updateFiltered(const Recipe& recipe);
    void updateProcessed(const Recipe& recipe);
    void measureRegions();
    void updateHistogram(const Request& request);
    void findDisagreements();
    void publish();
    [[nodiscard]] gl::GpuMasks masks() const;

    Hooks hooks_;
    Timeline* trace_;
    Timeline timeline_;
    gl::Device device_;
    ThreadPool pool_;
    Results results_;

    SharedImage filtered_;
    /// What `filtered_` was asked to be, and the last chain that ran without an error.
    std::optional<Recipe> filteredBy_;
    FilterChain goodChain_;
    std::optional<Recipe> processedBy_;
    ImageFormat processedFormat_;
    bool masksChanged_ = false;

    // What the figures in `results_` are of. These pin no texture.
    std::weak_ptr<const gl::GpuImage> wholeOf_;
    std::weak_ptr<const gl::GpuImage> histogramOf_;
    std::weak_ptr<const gl::GpuImage> sumsOf_;
    std::weak_ptr<const gl::GpuImage> comparedOf_;
    std::shared_ptr<const gl::RegionMask> histogramMask_;
    std::optional<Rival> comparedWith_;
};

} // namespace txs::viewer

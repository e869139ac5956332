#pragma once

#include <memory>
#include <string>
#include <vector>

#include <texelscope/arrays.hpp>
#include <texelscope/regions.hpp>
#include <texelscope/types.hpp>

namespace texelscope {

class Summary;

/// Regions rasterized for frames of one size. It never changes, and its copies share it. Any
/// thread and any Cpu may use it, for as long as it lives.
class CpuMask {
private:
    friend class Cpu;
    class State;
    explicit CpuMask(std::shared_ptr<const State> state) : state_(std::move(state)) {}
    std::shared_ptr<const State> state_;
};

struct CpuOptions {
    /// 0 means every core.
    int threads = 0;
    /// Keep the time of each stage for `takeTimings`.
    bool timings = false;
};

/// SIMD kernels that work on the caller's memory where it lies. Each call returns when its work is
/// done. It owns its worker threads, and its copies share them. Several threads may call it at
/// once. A mask or a second image must have the image's size, or the call throws Error.
class TEXELSCOPE_API Cpu {
public:
    explicit Cpu(const CpuOptions& options = {});

    /// Throws Error for a vertex past the limit.
    CpuMask rasterize(const std::vector<Region>& regions, int width, int height);
    CpuMask rasterizeSet(const RegionSet& regions, int width, int height);
    /// One region: the pixels of which any colour channel is not zero, as in an OpenCV mask.
    /// Later changes to the image do not change it.
    CpuMask maskFrom(ImageView image);

    /// `values` are in sample units: one for all colour channels or one for each, which keep
    /// alpha, or one for each and alpha. Throws Error if they do not fit the samples.
    void fill(MutableImageView image, const CpuMask& mask, const std::vector<double>& values,
              Side side = Side::Inside);

    /// The result has the source's format, less two channels after "gray". Throws Error for a
    /// step that is unknown or out of range, and for "shader", which needs a Gpu.
    Image filter(ImageView source, const FilterChain& chain);
    /// `target` must have the result's sample type and number of channels. It may be `source`.
    void filter(ImageView source, const FilterChain& chain, MutableImageView target);
    /// Changes the pixels inside the mask only. Grey is repeated across the colour channels.
    void filterInside(MutableImageView image, const FilterChain& chain, const CpuMask& mask);

    /// Faster than `measure`, which gives the same sums.
    Sums sum(ImageView image);
    Statistics measure(ImageView image);
    /// One result for each of the mask's regions.
    std::vector<Statistics> measure(ImageView image, const CpuMask& mask);
    /// Any of `columns()`, by name. Throws Error for another name.
    Figures figures(ImageView image, const FigureRequest& request);
    Figures figures(ImageView image, const CpuMask& mask, const FigureRequest& request);

    // The same for every frame of an array. Values, figures and colours follow its channels.
    void fillArray(MutableArrayView array, const CpuMask& mask, const std::vector<double>& values,
                   Side side = Side::Inside);
    /// `target` has the `filteredShape`. It is `source`, or shares no memory with it.
    void filterArray(ArrayView source, const FilterChain& chain, MutableArrayView target);
    void filterArrayInside(MutableArrayView array, const FilterChain& chain, const CpuMask& mask);
    /// The regions of each frame in turn. With no mask, each frame is one region.
    Figures arrayFigures(ArrayView array, const FigureRequest& request,
                         const CpuMask* mask = nullptr);

    // These write inside the regions only, in a target of one channel.
    /// In one frame: the region's number from 1, where a later one wins. Throws Error if they do
    /// not fit the samples.
    void fillLabels(MutableArrayView target, const CpuMask& mask);
    /// `target` has a frame for each region.
    void fillInstances(MutableArrayView target, const CpuMask& mask, double value = 255);

    // These need a library that was built with TEXELSCOPE_WITH_FILES.
    /// In one frame. `spec` is as for `--objects`, such as "otsu:sigma=2,min=20".
    RegionSet findObjects(ArrayView frame, const std::string& spec, const Notify& notice = {});
    /// Of whole frames, or of regions, which pool by name. See <texelscope/batches.hpp>.
    Summary summarize(ArrayView array, const RegionSet* regions = nullptr);

    /// The stages since the last call, up to 200,000. None unless CpuOptions::timings is set.
    std::vector<StageTiming> takeTimings();

private:
    struct State;
    std::shared_ptr<State> state_;
};

} // namespace texelscope

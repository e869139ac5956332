#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <texelscope/device.hpp>

namespace texelscope {

struct CpuOptions {
    /// 0 means every core.
    int threads = 0;
    /// Keep the time of each stage for `takeTimings`.
    bool timings = false;
    /// Asked between the parts of a filter's work, on any of its threads. True throws Cancelled.
    std::function<bool()> cancelled{};
};

/// SIMD kernels that work on ordinary memory where it lies. Each call returns when its work is
/// done. It owns its worker threads, and several threads may call it at once.
class TEXELSCOPE_API Cpu : public Device {
public:
    explicit Cpu(const CpuOptions& options = {});

    // Nothing is ever pending here, so these give the results themselves.
    Sums sum(const View& image) { return Device::sum(image).get(); }
    Statistics measure(const View& image) { return Device::measure(image).get(); }
    std::vector<Statistics> measure(const View& image, const Mask& mask) {
        return Device::measure(image, mask).get();
    }
    Figures figures(const View& image, const FigureRequest& request) {
        return Device::figures(image, request).get();
    }
    /// `where` is a Mask or Labels.
    template <typename Where>
    Figures figures(const View& image, const Where& where, const FigureRequest& request) {
        return Device::figures(image, where, request).get();
    }
};

/// Where a GPU's calls go when it has no kernel for a filter, a column, a sample type or a layout.
/// The frames are copied there and back, so such a call waits.
struct Fallback {
    /// With none, the call throws DeviceError.
    std::optional<Cpu> host{};
    /// Gets a line for each such call, on the caller's thread.
    Notify notice{};
};

} // namespace texelscope

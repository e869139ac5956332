#include "engine/frame_meter.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "cpu/measure.hpp"
#include "engine/gl_thread.hpp"
#include "gl/frame_batch.hpp"

namespace txs::engine {
namespace {

/// Small enough to stay in a core's cache between the read and the sum.
constexpr int cpuMeterBytes = 256 << 10;
constexpr std::size_t glMeterBytes = std::size_t{16} << 20;
constexpr std::size_t mostFramesInMeter = 4096;

class CpuMeter : public FrameMeter {
public:
    explicit CpuMeter(Timeline* timeline) : timeline_(timeline) {}

    std::byte* memory() override { return memory_.view().data; }

    std::span<const ChannelStatistics> measure(const ImageFormat& format, std::size_t count,
                                               Detail detail) override {
        const CpuStage stage(timeline_, "reduce", count * format.bytes());
        const auto channels = static_cast<std::size_t>(format.channels);
        results_.assign(count * channels, {});
        for (std::size_t frame = 0; frame < count; ++frame) {
            cpu::measureInto({format, memory() + frame * format.bytes(), format.rowBytes()}, detail,
                             std::span(results_).subspan(frame * channels, channels));
        }
        return results_;
    }

private:
    Timeline* timeline_;
    Image memory_{ImageFormat{cpuMeterBytes, 1}};
    std::vector<ChannelStatistics> results_;
};

class GlMeter : public FrameMeter {
public:
    explicit GlMeter(GlThread& gl) : gl_(gl) {
        gl_.call([&](gl::Device& device) {
            memory_ = batch_.emplace(device, glMeterBytes).memory().data();
        });
    }
    ~GlMeter() override {
        gl_.release([&] {
            pending_.reset();
            batch_.reset();
        });
    }

    std::byte* memory() override { return memory_; }

    std::span<const ChannelStatistics> measure(const ImageFormat& format, std::size_t count,
                                               Detail detail) override {
        gl_.call([&](gl::Device&) { pending_ = batch_->measure(format, count, detail); });
        gl_.call(
            [&](gl::Device&) {
                results_ = pending_->get();
                pending_.reset();
            },
            [&] { return pending_->ready(); });
        return results_;
    }

private:
    GlThread& gl_;
    std::optional<gl::FrameBatch> batch_;
    std::optional<gl::Pending<std::vector<ChannelStatistics>>> pending_;
    std::byte* memory_ = nullptr;
    std::vector<ChannelStatistics> results_;
};

} // namespace

std::size_t FrameMeter::capacity(const Backend& backend, const ImageFormat& format) {
    const std::size_t bytes = backend.gl() ? glMeterBytes : cpuMeterBytes;
    const std::size_t frames = bytes / std::max<std::size_t>(format.bytes(), 1);
    return format.channels > 4 || frames < 4 ? 0 : std::min(frames, mostFramesInMeter);
}

std::unique_ptr<FrameMeter> FrameMeter::make(const Backend& backend) {
    if (backend.gl()) {
        return std::make_unique<GlMeter>(*backend.gl());
    }
    return std::make_unique<CpuMeter>(backend.timeline());
}

} // namespace txs::engine

#include "convert.hpp"

#include <limits>

#include <fmt/core.h>

#include "core/limits.hpp"

namespace txs::api {

static_assert(static_cast<int>(texelscope::SampleType::F64) == static_cast<int>(SampleType::F64));

SampleType toEngine(texelscope::SampleType type) {
    if (static_cast<unsigned>(type) >= sampleTypeCount) {
        throw Error("the sample type is not one of texelscope::SampleType");
    }
    return static_cast<SampleType>(type);
}

Size frameSize(int width, int height) {
    if (width <= 0 || height <= 0) {
        throw Error(fmt::format("{}x{} is not the size of an image", width, height));
    }
    return {width, height};
}

ImageFormat toEngine(const texelscope::ArrayShape& shape) {
    const Size size = frameSize(shape.width, shape.height);
    if (shape.channels <= 0) {
        throw Error(fmt::format("a frame cannot have {} channels", shape.channels));
    }
    if (static_cast<std::uint64_t>(size.area()) > limits::defaultMaxPixels) {
        throw Error(fmt::format("a {}x{} frame is past the limit of {} pixels; work on it in parts",
                                shape.width, shape.height, limits::defaultMaxPixels));
    }
    return {shape.width, shape.height, shape.channels, toEngine(shape.type),
            shape.dataChannels || shape.channels > 4};
}

texelscope::ArrayShape toShape(const ImageFormat& format, std::size_t frames) {
    return {frames,
            format.height,
            format.width,
            format.channels,
            toInstalled(format.type),
            format.dataChannels};
}

FillRule toEngine(texelscope::FillRule rule) {
    return rule == texelscope::FillRule::Center ? FillRule::Center
           : rule == texelscope::FillRule::Coco ? FillRule::Coco
                                                : FillRule::OpenCv;
}

texelscope::ChannelSum toSum(const ChannelStatistics& channel) {
    return {channel.count, static_cast<std::uint64_t>(channel.integerSum), channel.sum(),
            channel.mean()};
}

texelscope::ChannelStatistics toInstalled(const ChannelStatistics& channel) {
    const auto ifAny = [&](double value) {
        return channel.count > 0 ? value : std::numeric_limits<double>::quiet_NaN();
    };
    return {toSum(channel), ifAny(channel.min), ifAny(channel.max), channel.stddev()};
}

std::vector<texelscope::StageTiming> toInstalled(const std::vector<StageEvent>& events) {
    std::vector<texelscope::StageTiming> timings;
    timings.reserve(events.size());
    for (const StageEvent& event : events) {
        const texelscope::Clock clock = event.clock == Clock::Gpu     ? texelscope::Clock::Gpu
                                        : event.clock == Clock::Fence ? texelscope::Clock::Fence
                                                                      : texelscope::Clock::Cpu;
        timings.push_back({event.name, clock, event.start, event.seconds});
    }
    return timings;
}

void checkMaskSize(Size mask, Size image) {
    if (mask != image) {
        throw Error(fmt::format("the mask is for {}x{} frames, and the image is {}x{}", mask.width,
                                mask.height, image.width, image.height));
    }
}

void checkDdof(int ddof) {
    if (ddof < 0) {
        throw UsageError("ddof is negative; give 0 or more");
    }
}

void checkTarget(const ImageFormat& result, const ImageFormat& target) {
    // Which channels are data is for the source to say.
    if (result.size() != target.size() || result.channels != target.channels ||
        result.type != target.type) {
        throw Error(fmt::format("the result is {}, and the target is {}", describe(result),
                                describe(target)));
    }
}

} // namespace txs::api

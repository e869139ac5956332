#include "convert.hpp"

#include <array>
#include <fstream>
#include <limits>

#include <fmt/core.h>

#include "filters/step_text.hpp"

namespace txs::api {
namespace {

using texelscope::Channels;

template <typename View, typename Installed> View checkedView(const Installed& view) {
    const ImageFormat format = toEngine(view.format);
    const std::size_t stride = view.stride == 0 ? format.rowBytes() : view.stride;
    if (view.data == nullptr) {
        throw Error("the view's data is null");
    }
    if (stride < format.rowBytes()) {
        throw Error(fmt::format("a stride of {} bytes is less than the {} in a row of {}", stride,
                                format.rowBytes(), describe(format)));
    }
    if ((stride | reinterpret_cast<std::uintptr_t>(view.data)) % bytesPerSample(format.type) != 0) {
        throw Error("the view's data and stride must be multiples of the size of a sample");
    }
    return {format, static_cast<decltype(View::data)>(view.data), stride};
}

texelscope::ChannelSum toSum(const ChannelStatistics& channel) {
    return {channel.count, static_cast<std::uint64_t>(channel.integerSum), channel.sum(),
            channel.mean()};
}

} // namespace

int channelCount(Channels channels) {
    switch (channels) {
    case Channels::Grey:
        return 1;
    case Channels::GreyAlpha:
        return 2;
    case Channels::Rgb:
    case Channels::Bgr:
        return 3;
    case Channels::Rgba:
    case Channels::Bgra:
        return 4;
    }
    throw Error("the channel order is not one of texelscope::Channels");
}

Reorder orderOf(Channels channels, texelscope::RowOrder rows) {
    return {.swapRedAndBlue = channels == Channels::Bgr || channels == Channels::Bgra,
            .flipRows = rows == texelscope::RowOrder::BottomFirst};
}

Reorder orderOf(const texelscope::Format& format) {
    return orderOf(format.channels, format.rows);
}

ImageFormat toEngine(const texelscope::Format& format) {
    if (format.width <= 0 || format.height <= 0) {
        throw Error(fmt::format("{}x{} is not the size of an image", format.width, format.height));
    }
    return {format.width, format.height, channelCount(format.channels),
            format.type == texelscope::SampleType::U8    ? SampleType::U8
            : format.type == texelscope::SampleType::U16 ? SampleType::U16
                                                         : SampleType::F32};
}

texelscope::SampleType toInstalled(SampleType type) {
    return type == SampleType::U8    ? texelscope::SampleType::U8
           : type == SampleType::U16 ? texelscope::SampleType::U16
                                     : texelscope::SampleType::F32;
}

texelscope::Format toInstalled(const ImageFormat& format, Reorder order) {
    const Channels three = order.swapRedAndBlue ? Channels::Bgr : Channels::Rgb;
    const Channels four = order.swapRedAndBlue ? Channels::Bgra : Channels::Rgba;
    const std::array byCount{Channels::Grey, Channels::GreyAlpha, three, four};
    return {format.width, format.height, byCount.at(static_cast<std::size_t>(format.channels - 1)),
            toInstalled(format.type),
            order.flipRows ? texelscope::RowOrder::BottomFirst : texelscope::RowOrder::TopFirst};
}

ImageView toEngine(const texelscope::ImageView& view) {
    return checkedView<ImageView>(view);
}

MutableImageView toEngine(const texelscope::MutableImageView& view) {
    return checkedView<MutableImageView>(view);
}

FillRule toEngine(texelscope::FillRule rule) {
    return rule == texelscope::FillRule::Center ? FillRule::Center
           : rule == texelscope::FillRule::Coco ? FillRule::Coco
                                                : FillRule::OpenCv;
}

FilterChain toEngine(const texelscope::FilterChain& chain) {
    FilterChain steps;
    for (const std::string& text : chain) {
        FilterStep& step = steps.emplace_back(filters::parse(text));
        if (!step.file.empty()) {
            std::ifstream file(step.file, std::ios::binary);
            std::getline(file, step.source, '\0');
            if (constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
                step.source.starts_with(byteOrderMark)) {
                step.source.erase(0, byteOrderMark.size());
            }
            if (step.source.empty()) {
                throw FileError(step.file, "the shader is empty or cannot be read");
            }
        }
    }
    return steps;
}

texelscope::Statistics toInstalled(const Statistics& statistics) {
    constexpr double none = std::numeric_limits<double>::quiet_NaN();
    texelscope::Statistics converted;
    for (const ChannelStatistics& channel : statistics) {
        const bool any = channel.count > 0;
        converted.push_back({toSum(channel), any ? double{channel.min} : none,
                             any ? double{channel.max} : none, channel.stddev()});
    }
    return converted;
}

std::vector<texelscope::Statistics> toInstalled(const std::vector<Statistics>& regions) {
    std::vector<texelscope::Statistics> converted;
    converted.reserve(regions.size());
    for (const Statistics& region : regions) {
        converted.push_back(toInstalled(region));
    }
    return converted;
}

texelscope::Sums toSums(const Statistics& statistics) {
    texelscope::Sums sums;
    for (const ChannelStatistics& channel : statistics) {
        sums.push_back(toSum(channel));
    }
    return sums;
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

void checkLabelsFit(std::size_t regions, SampleType type) {
    const double mostLabels = type == SampleType::F32 ? 0x1p24 : fullScale(type);
    if (static_cast<double>(regions) > mostLabels) {
        throw Error(fmt::format("{} samples hold {} labels, and there are {} regions; give a "
                                "target with wider samples",
                                toString(type), mostLabels, regions));
    }
}

void checkTarget(const ImageFormat& result, const ImageFormat& target) {
    if (result != target) {
        throw Error(fmt::format("the result is {}, and the target is {}", describe(result),
                                describe(target)));
    }
}

} // namespace txs::api

#include "array_frames.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <fmt/core.h>

#include "core/limits.hpp"
#include "cpu/device.hpp"
#include "cpu/measure.hpp"

namespace txs::api {

ImageFormat toEngine(const texelscope::ArrayShape& shape) {
    ImageFormat format = toEngine(texelscope::Format{shape.width, shape.height, {}, shape.type});
    if (shape.channels <= 0) {
        throw Error(fmt::format("a frame cannot have {} channels", shape.channels));
    }
    if (static_cast<std::uint64_t>(format.size().area()) > limits::defaultMaxPixels) {
        throw Error(fmt::format("a {}x{} frame is past the limit of {} pixels; work on it in parts",
                                shape.width, shape.height, limits::defaultMaxPixels));
    }
    format.channels = shape.channels;
    format.dataChannels = shape.dataChannels || shape.channels > 4;
    return format;
}

texelscope::ArrayShape toShape(const ImageFormat& format, std::size_t frames) {
    return {frames,
            format.height,
            format.width,
            format.channels,
            toInstalled(format.type),
            format.dataChannels};
}

ArrayFrames::ArrayFrames(const texelscope::ArrayView& view)
    : view_(view), format_(toEngine(view.shape)) {
    if (view.data == nullptr && count() > 0) {
        throw Error("the view's data is null");
    }
    // The stride of an axis of one sample means nothing, and array libraries leave anything there.
    texelscope::Strides& strides = view_.strides;
    const auto sample = static_cast<std::ptrdiff_t>(bytesPerSample(format_.type));
    strides.frame = count() > 1 ? strides.frame : 0;
    strides.channel = format_.channels > 1 ? strides.channel : sample;
    if (format_.width == 1) {
        strides.pixel = std::abs(strides.channel) == sample ? sample * format_.channels : sample;
    }
    strides.row = format_.height > 1 ? strides.row : strides.pixel * format_.width;
    layout_ = classify();
}

ArrayFrames::Layout ArrayFrames::classify() const {
    const texelscope::Strides& strides = view_.strides;
    const auto sample = static_cast<std::ptrdiff_t>(bytesPerSample(format_.type));
    const std::ptrdiff_t bits =
        reinterpret_cast<std::intptr_t>(view_.data) | strides.frame | strides.row | strides.channel;
    if (bits % sample != 0 || std::abs(strides.row) < strides.pixel * format_.width) {
        return Layout::Scattered;
    }
    if (strides.pixel == sample * format_.channels && std::abs(strides.channel) == sample) {
        return strides.channel > 0 ? Layout::Interleaved : Layout::Reversed;
    }
    return strides.pixel == sample ? Layout::Planar : Layout::Scattered;
}

std::byte* ArrayFrames::at(std::size_t frame, int y, int channel) const {
    return static_cast<std::byte*>(const_cast<void*>(view_.data)) +
           (static_cast<std::ptrdiff_t>(frame) * view_.strides.frame + y * view_.strides.row +
            channel * view_.strides.channel);
}

MutableImageView ArrayFrames::stored(std::size_t frame, int channel) const {
    return {layout_ == Layout::Planar ? ImageFormat{format_.width, format_.height, 1, format_.type}
                                      : format_,
            at(frame, view_.strides.row < 0 ? format_.height - 1 : 0, channel),
            static_cast<std::size_t>(std::abs(view_.strides.row))};
}

device::Frame ArrayFrames::storedFrame(std::size_t frame, int channel) const {
    return cpu::Device::wrap(stored(frame, channel),
                             {layout_ == Layout::Reversed, view_.strides.row < 0});
}

int ArrayFrames::firstStoredChannel() const {
    return layout_ == Layout::Reversed ? format_.channels - 1 : 0;
}

bool ArrayFrames::hasTrueColors() const {
    return layout_ == Layout::Interleaved ||
           (layout_ == Layout::Reversed && format_.channels == 3 && !format_.dataChannels);
}

template <typename Move>
void ArrayFrames::eachSample(std::size_t frame, Image& copy, Move move) const {
    withSampleType(format_.type, [&]<typename Sample>(Sample) {
        const std::ptrdiff_t width = format_.width;
        const std::ptrdiff_t channels = format_.channels;
        const std::ptrdiff_t step = view_.strides.pixel;
        for (int y = 0; y < format_.height; ++y) {
            for (int channel = 0; channel < channels; ++channel) {
                std::byte* theirs = at(frame, y, channel);
                Sample* ours = copy.view().row<Sample>(y) + channel;
                for (std::ptrdiff_t x = 0; x < width; ++x) {
                    move(theirs + x * step, ours[x * channels]);
                }
            }
        }
    });
}

MutableImageView ArrayFrames::gather(std::size_t frame, Image& into) const {
    into.reset(format_);
    eachSample(frame, into,
               [](const std::byte* from, auto& to) { std::memcpy(&to, from, sizeof to); });
    return into.view();
}

void ArrayFrames::inRuns(ThreadPool& pool,
                         const std::function<void(std::size_t, std::size_t)>& work) const {
    constexpr std::size_t bytesWorthSharing = std::size_t{1} << 20;
    if (count() < 2 || count() * format_.bytes() < bytesWorthSharing) {
        work(0, count());
        return;
    }
    const auto threads = static_cast<std::size_t>(pool.threads());
    // A few large frames are better shared out within each.
    const bool few = count() < 4 * threads && format_.bytes() >= bytesWorthSharing;
    const std::size_t runs = few ? 1 : std::min(count(), 16 * threads);
    pool.forEach(runs,
                 [&](std::size_t run) { work(run * count() / runs, (run + 1) * count() / runs); });
}

ImageView ArrayFrames::upright(std::size_t frame, Image& scratch) const {
    return layout_ == Layout::Interleaved && view_.strides.row > 0 ? stored(frame, 0)
                                                                   : gather(frame, scratch);
}

device::Frame ArrayFrames::wrap(std::size_t frame, Image& scratch) const {
    if (!hasTrueColors()) {
        return cpu::Device::wrap(ImageView(gather(frame, scratch)), {});
    }
    return cpu::Device::wrap(ImageView(stored(frame, firstStoredChannel())),
                             {layout_ == Layout::Reversed, view_.strides.row < 0});
}

void ArrayFrames::change(std::size_t frame, Image& scratch, bool keep,
                         const std::function<void(const device::Frame&)>& work) const {
    if (hasTrueColors()) {
        work(storedFrame(frame, firstStoredChannel()));
        return;
    }
    scratch.reset(format_);
    work(cpu::Device::wrap(keep ? gather(frame, scratch) : scratch.view(), {}));
    eachSample(frame, scratch,
               [](std::byte* to, const auto& from) { std::memcpy(to, &from, sizeof from); });
}

void ArrayFrames::fill(Device& device, std::size_t frame, const device::Masks& masks,
                       const Fill& fill, Image& scratch) const {
    if (layout_ == Layout::Interleaved) {
        device.fill(storedFrame(frame, 0), masks, fill);
        return;
    }
    const std::vector<std::optional<float>> samples = fillSamples(fill, format_);
    if (layout_ == Layout::Planar) {
        for (int channel = 0; channel < format_.channels; ++channel) {
            if (const std::optional<float> sample = samples[static_cast<std::size_t>(channel)]) {
                device.fill(storedFrame(frame, channel), masks, {{*sample}, fill.outside});
            }
        }
    } else if (layout_ == Layout::Reversed && samples.back()) {
        Fill reversed{{}, fill.outside};
        std::transform(samples.rbegin(), samples.rend(), std::back_inserter(reversed.values),
                       [](std::optional<float> sample) { return *sample; });
        device.fill(storedFrame(frame, firstStoredChannel()), masks, reversed);
    } else {
        change(frame, scratch, true,
               [&](const device::Frame& copy) { device.fill(copy, masks, fill); });
    }
}

measures::Findings ArrayFrames::measure(Device& device, std::size_t frame,
                                        const device::Masks* masks,
                                        const measures::Columns& columns, Image& scratch) const {
    const auto find = [&](const device::Frame& pixels) {
        return measures::measure(device, pixels, masks, columns).get();
    };
    measures::Findings found =
        find(layout_ == Layout::Scattered ? wrap(frame, scratch)
                                          : storedFrame(frame, firstStoredChannel()));
    if (layout_ == Layout::Reversed) {
        std::ranges::for_each(found.statistics, std::ranges::reverse);
        std::ranges::for_each(found.tallies, std::ranges::reverse);
    }
    for (int channel = 1; layout_ == Layout::Planar && channel < format_.channels; ++channel) {
        const measures::Findings plane = find(storedFrame(frame, channel));
        for (std::size_t region = 0; region < plane.statistics.size(); ++region) {
            found.statistics[region].push_back(plane.statistics[region].front());
        }
        for (std::size_t region = 0; region < plane.tallies.size(); ++region) {
            found.tallies[region].push_back(plane.tallies[region].front());
        }
    }
    found.format = format_;
    return found;
}

void ArrayFrames::total(std::size_t frame, Detail detail, std::span<ChannelStatistics> into,
                        Image& scratch) const {
    if (layout_ == Layout::Planar) {
        for (std::size_t channel = 0; channel < into.size(); ++channel) {
            cpu::measureInto(stored(frame, static_cast<int>(channel)), detail,
                             into.subspan(channel, 1));
        }
        return;
    }
    cpu::measureInto(layout_ == Layout::Scattered ? gather(frame, scratch)
                                                  : stored(frame, firstStoredChannel()),
                     detail, into);
    if (layout_ == Layout::Reversed) {
        std::ranges::reverse(into);
    }
}

} // namespace txs::api

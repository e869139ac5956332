#include "strided.hpp"

#include <cstdlib>
#include <cstring>

#include <fmt/core.h>

#include "cpu/move_kernels.hpp"

namespace txs::api {

Strided::Strided(const texelscope::View& view) : view_(view), format_(toEngine(view.shape)) {
    view_.blueFirst = view.blueFirst && format_.channels >= 3;
    if (view.memory == texelscope::Memory::Texture) {
        return;
    }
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

Strided::Layout Strided::classify() const {
    const texelscope::Strides& strides = view_.strides;
    const auto sample = static_cast<std::ptrdiff_t>(bytesPerSample(format_.type));
    const std::ptrdiff_t bits =
        reinterpret_cast<std::intptr_t>(view_.data) | strides.frame | strides.row | strides.channel;
    const bool together = strides.pixel == sample * format_.channels;
    if ((bits & (sample - 1)) != 0 || (!together && strides.pixel != sample) ||
        std::abs(strides.row) < strides.pixel * format_.width) {
        return Layout::Scattered;
    }
    if (together && std::abs(strides.channel) == sample) {
        return strides.channel > 0 ? Layout::Interleaved : Layout::Reversed;
    }
    return strides.pixel == sample ? Layout::Planar : Layout::Scattered;
}

std::byte* Strided::at(std::size_t frame, int y, int channel) const {
    return static_cast<std::byte*>(const_cast<void*>(view_.data)) +
           (static_cast<std::ptrdiff_t>(frame) * view_.strides.frame + y * view_.strides.row +
            channel * view_.strides.channel);
}

MutableImageView Strided::stored(std::size_t frame, int plane) const {
    return {layout_ == Layout::Planar ? ImageFormat{format_.width, format_.height, 1, format_.type}
                                      : format_,
            at(frame, view_.strides.row < 0 ? format_.height - 1 : 0,
               layout_ == Layout::Reversed ? format_.channels - 1 : plane),
            static_cast<std::size_t>(std::abs(view_.strides.row))};
}

std::span<std::byte> Strided::extent() const {
    if (count() == 0) {
        return {};
    }
    std::ptrdiff_t lowest = 0;
    auto bytes = static_cast<std::ptrdiff_t>(bytesPerSample(format_.type));
    const auto reach = [&](auto length, std::ptrdiff_t stride) {
        std::ptrdiff_t far = 0;
        if (__builtin_mul_overflow(length - 1, stride, &far) || far == PTRDIFF_MIN ||
            __builtin_add_overflow(bytes, std::abs(far), &bytes)) {
            throw Error("the view's strides reach past any memory; give them in bytes");
        }
        lowest += std::min<std::ptrdiff_t>(far, 0);
    };
    reach(count(), view_.strides.frame);
    reach(format_.height, view_.strides.row);
    reach(format_.width, view_.strides.pixel);
    reach(format_.channels, view_.strides.channel);
    return {at(0, 0, 0) + lowest, static_cast<std::size_t>(bytes)};
}

template <typename Move>
void Strided::eachSample(std::size_t frame, ImageView copy, bool swap, Move move) const {
    withSampleBits(format_.type, [&]<typename Sample>(Sample) {
        const std::ptrdiff_t width = format_.width;
        const std::ptrdiff_t channels = format_.channels;
        const std::ptrdiff_t step = view_.strides.pixel;
        for (int y = 0; y < format_.height; ++y) {
            for (int channel = 0; channel < channels; ++channel) {
                std::byte* theirs = at(frame, y, swap && channel < 3 ? 2 - channel : channel);
                Sample* ours = const_cast<Sample*>(copy.row<Sample>(y)) + channel;
                for (std::ptrdiff_t x = 0; x < width; ++x) {
                    move(theirs + x * step, ours[x * channels]);
                }
            }
        }
    });
}

std::vector<MutableImageView> Strided::planes(std::size_t frame, bool swap) const {
    std::vector<MutableImageView> all;
    for (int channel = 0;
         layout_ == Layout::Planar && !order().flipRows && channel < format_.channels; ++channel) {
        all.push_back(stored(frame, swap && channel < 3 ? 2 - channel : channel));
    }
    return all;
}

MutableImageView Strided::gather(std::size_t frame, Image& copy, bool swap) const {
    copy.reset(format_);
    if (layout_ == Layout::Interleaved) {
        copyReordered(stored(frame), copy.view(), {swap, order().flipRows});
    } else if (const std::vector<MutableImageView> each = planes(frame, swap); !each.empty()) {
        cpu::copyFromPlanes(std::vector<ImageView>(each.begin(), each.end()), copy.view());
    } else {
        eachSample(frame, copy.view(), swap,
                   [](const std::byte* from, auto& to) { std::memcpy(&to, from, sizeof to); });
    }
    return copy.view();
}

void Strided::scatter(std::size_t frame, ImageView copy, bool swap) const {
    if (layout_ == Layout::Interleaved) {
        copyReordered(copy, stored(frame), {swap, order().flipRows});
    } else if (const std::vector<MutableImageView> each = planes(frame, swap); !each.empty()) {
        cpu::copyToPlanes(copy, each);
    } else {
        eachSample(frame, copy, swap,
                   [](std::byte* to, const auto& from) { std::memcpy(to, &from, sizeof from); });
    }
}

void checkFrameCounts(const Strided& source, const Strided& target) {
    if (source.count() != target.count()) {
        throw Error(fmt::format("the source has {} frames, and the target has {}", source.count(),
                                target.count()));
    }
}

void checkOneFrame(const Strided& view, std::string_view work) {
    if (view.count() != 1) {
        throw Error(fmt::format("{} in one frame at a time, and there are {}; give each in turn",
                                work, view.count()));
    }
}

} // namespace txs::api

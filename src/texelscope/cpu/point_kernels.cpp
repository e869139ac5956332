#include "cpu/point_kernels.hpp"

#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "cpu/point_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

using Bytes = Vec<std::uint8_t>;

/// Looks up the low four bits in each sixteenth of the table that the high bits may choose.
template <int Entries = 256> HWY_INLINE Bytes lookUp(const std::uint8_t* table, Bytes samples) {
    if constexpr (Entries == 16) {
        return hn::TableLookupBytes(hn::LoadDup128(Tag<std::uint8_t>(), table),
                                    samples & all<std::uint8_t>(15));
    } else {
        return hn::IfThenElse(hn::TestBit(samples, all<std::uint8_t>(Entries / 2)),
                              lookUp<Entries / 2>(table + Entries / 2, samples),
                              lookUp<Entries / 2>(table, samples));
    }
}

/// Rewrites whole vectors of RGB or RGBA pixels by `change(red, green, blue)`. Returns how many.
template <typename T, typename Change>
HWY_INLINE std::size_t changeColors(const cpu::Run& run, const Change& change) {
    const auto channels = static_cast<std::size_t>(run.format.channels);
    const std::size_t pixels = run.format.colorChannels() == 3 ? run.pixels : 0;
    const T* input = static_cast<const T*>(run.input);
    T* output = static_cast<T*>(run.output);
    const std::size_t lead = run.lead;
    std::size_t x = 0;
    for (; x + lanes<T> <= pixels; x += lanes<T>) {
        for (std::size_t line = 0; line < channels * sizeof(Vec<T>); line += 64) {
            prefetch(input + x * channels, lead + line);
        }
        Vec<T> red;
        Vec<T> green;
        Vec<T> blue;
        if (channels == 3) {
            hn::LoadInterleaved3(Tag<T>(), input + x * 3, red, green, blue);
            change(red, green, blue);
            hn::StoreInterleaved3(red, green, blue, Tag<T>(), output + x * 3);
        } else {
            Vec<T> alpha;
            hn::LoadInterleaved4(Tag<T>(), input + x * 4, red, green, blue, alpha);
            change(red, green, blue);
            hn::StoreInterleaved4(red, green, blue, alpha, Tag<T>(), output + x * 4);
        }
    }
    return x;
}

/// From pixel `first` on. No vector instruction beats plain loads from a table of 65,536 entries.
template <typename T>
void lookUpSingly(const cpu::Run& run, std::size_t first, std::size_t tableStride) {
    const auto channels = static_cast<std::size_t>(run.format.channels);
    const auto colors = static_cast<std::size_t>(run.format.colorChannels());
    const T* input = static_cast<const T*>(run.input);
    T* output = static_cast<T*>(run.output);
    const T* table = static_cast<const T*>(run.table);
    const std::size_t end = run.pixels * channels;
    if (tableStride == 0 && colors == channels) {
        HWY_UNROLL(8)
        for (std::size_t i = first * channels; i < end; ++i) {
            output[i] = table[input[i]];
        }
        return;
    }
    for (std::size_t i = first * channels; i < end; i += channels) {
        for (std::size_t channel = 0; channel < colors; ++channel) {
            output[i + channel] = table[channel * tableStride + input[i + channel]];
        }
        if (colors < channels) {
            output[i + colors] = input[i + colors];
        }
    }
}

void lookUpBytes(const cpu::Run& run) {
    const auto* table = static_cast<const std::uint8_t*>(run.table);
    mapVectors<std::uint8_t>(run, [=](Bytes samples) HWY_ATTR { return lookUp(table, samples); });
}

HWY_FLATTEN void lookUpBytesByChannel(const cpu::Run& run) {
    const auto* tables = static_cast<const std::uint8_t*>(run.table);
    const auto change = [=](Bytes& red, Bytes& green, Bytes& blue) HWY_ATTR {
        red = lookUp(tables, red);
        green = lookUp(tables + 256, green);
        blue = lookUp(tables + 512, blue);
    };
    lookUpSingly<std::uint8_t>(run, changeColors<std::uint8_t>(run, change), 256);
}

void lookUpWords(const cpu::Run& run) {
    lookUpSingly<std::uint16_t>(run, 0, 0);
}

void lookUpWordsByChannel(const cpu::Run& run) {
    lookUpSingly<std::uint16_t>(run, 0, 65536);
}

template <typename T> void widen(const void* from, std::span<float> into) {
    const T* samples = static_cast<const T*>(from);
    std::size_t i = 0;
    for (; i + lanes<float> <= into.size(); i += lanes<float>) {
        store(loadFloats(samples + i), &into[i]);
    }
    std::copy(samples + i, samples + into.size(), into.data() + i);
}

/// Returns how many pixels it did.
template <typename T> std::size_t swapRedAndBlue(const cpu::Run& run) {
    return changeColors<T>(run, [](Vec<T>& red, Vec<T>&, Vec<T>& blue) HWY_ATTR {
        const Vec<T> first = red;
        red = blue;
        blue = first;
    });
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::cpu {

PointKernel lookUpKernel(SampleType type, bool eachChannel) {
    if (type == SampleType::U8) {
        return eachChannel ? TXS_DISPATCH(lookUpBytesByChannel) : TXS_DISPATCH(lookUpBytes);
    }
    return eachChannel ? TXS_DISPATCH(lookUpWordsByChannel) : TXS_DISPATCH(lookUpWords);
}

void spreadAsFloats(const Run::Other& other, const ImageFormat& like, std::size_t first,
                    std::span<float> into) {
    const ImageFormat& format = *other.format;
    if (format.channels == like.channels && format.hasAlpha() == like.hasAlpha()) {
        TXS_DISPATCH_FOR(format.type, widen)
        (static_cast<const std::byte*>(other.pixels) + first * bytesPerSample(format.type), into);
        return;
    }
    const auto channels = static_cast<std::size_t>(like.channels);
    const auto colors = static_cast<std::size_t>(like.colorChannels());
    const auto stride = static_cast<std::size_t>(format.channels);
    const std::size_t step = format.colorChannels() == 1 ? 0 : 1;
    withSampleType(format.type, [&]<typename Sample>(Sample) {
        const Sample* pixel = static_cast<const Sample*>(other.pixels) + first / channels * stride;
        std::size_t channel = first % channels;
        for (float& sample : into) {
            sample = channel < colors ? static_cast<float>(pixel[channel * step]) : 0;
            if (++channel == channels) {
                channel = 0;
                pixel += stride;
            }
        }
    });
}

void copyInOrder(ImageView from, MutableImageView to, Reorder order) {
    const ImageFormat& format = from.format;
    if (!order.swapRedAndBlue || format.type != SampleType::U8) {
        copyReordered(from, to, order);
        return;
    }
    const auto swap = TXS_DISPATCH(swapRedAndBlue<std::uint8_t>);
    for (int y = 0; y < format.height; ++y) {
        const int source = order.flipRows ? format.height - 1 - y : y;
        const auto done = static_cast<int>(swap({.input = from.row(source),
                                                 .output = to.row(y),
                                                 .pixels = static_cast<std::size_t>(format.width),
                                                 .format = format,
                                                 .lead = from.stride}));
        const Rect rest{done, 0, format.width - done, 1};
        copyReordered(from.crop(rest.moved(0, source)), to.crop(rest.moved(0, y)), order);
    }
}

void finishBypassing() {
    hwy::FlushStream();
}

} // namespace txs::cpu
#endif

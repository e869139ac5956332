// A band's pixels are copied to the cache with a filler in place of those outside the mask, and the
// usual kernels measure the copy. For floats the filler is NaN, which they leave out. For integers
// it is a pixel from inside, which cannot change the extremes, and is then taken off the sums.

#include <algorithm>
#include <cstring>
#include <utility>

#include "cpu/marked.hpp"
#include "cpu/measure_kernels.hpp"

#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "cpu/masked_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

#ifndef TXS_CPU_SIEVE
#define TXS_CPU_SIEVE
namespace txs::cpu {

/// What turns a group of pixels into those inside the mask, with the filler between.
struct Sieve {
    /// The most pixels in a group, and the most bytes of a pixel that vectors take.
    static constexpr std::size_t widest = 32;

    std::size_t pixelBytes = 0;
    const std::uint8_t* filler = nullptr;
    /// For each byte of a group: the filler's, and its pixel from the first of its vector.
    std::uint8_t pattern[widest * widest];
    std::uint8_t pixelOf[widest * widest];
    /// For each vector of a group, that first pixel.
    std::uint8_t firstPixel[widest];
    /// The sizes of a group and of a pixel that those two were last worked out for.
    std::pair<std::size_t, std::size_t> placedFor{};
};

struct Sifted {
    std::size_t written = 0;
    std::size_t inside = 0;
    /// If it is set, groups that are all inside go there and are not copied.
    std::vector<Span>* whole = nullptr;
};

} // namespace txs::cpu
#endif

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

using cpu::Sieve;
using cpu::Sifted;
using GroupTag = hn::CappedTag<std::uint8_t, Sieve::widest>;
constexpr std::size_t groupPixels = hn::MaxLanes(GroupTag());

void prepareSieve(Sieve& sieve) {
    const std::size_t bytes = groupPixels * sieve.pixelBytes;
    std::memcpy(sieve.pattern, sieve.filler, sieve.pixelBytes);
    for (std::size_t filled = sieve.pixelBytes; filled < bytes; filled *= 2) {
        std::memcpy(sieve.pattern + filled, sieve.pattern, filled);
    }
    const std::pair wanted{groupPixels, sieve.pixelBytes};
    if (std::exchange(sieve.placedFor, wanted) == wanted) {
        return;
    }
    for (std::size_t at = 0; at < bytes; ++at) {
        const std::size_t first = at / groupPixels * groupPixels / sieve.pixelBytes;
        sieve.firstPixel[at / groupPixels] = static_cast<std::uint8_t>(first);
        sieve.pixelOf[at] = static_cast<std::uint8_t>(at / sieve.pixelBytes - first);
    }
}

/// Appends to `copy`. Groups that are all outside are left out.
void siftPixels(const Sieve& sieve, const std::uint8_t* pixels, const std::uint8_t* mask, int y,
                std::size_t count, std::uint8_t* copy, Sifted& done) {
    const GroupTag tag;
    const std::size_t size = sieve.pixelBytes;
    std::uint8_t* next = copy + done.written * size;
    std::size_t inside = 0;
    std::size_t x = 0;
    if (size == 1) {
        const auto filler = hn::Set(tag, *sieve.filler);
        for (; x + groupPixels <= count; x += groupPixels) {
            const auto outside = hn::LoadU(tag, mask + x) == hn::Zero(tag);
            const std::size_t wanted = groupPixels - hn::CountTrue(tag, outside);
            hn::StoreU(hn::IfThenElse(outside, filler, hn::LoadU(tag, pixels + x)), tag, next);
            inside += wanted;
            next += wanted > 0 ? groupPixels : 0;
        }
    }
    for (; size > 1 && size <= Sieve::widest && x + groupPixels <= count; x += groupPixels) {
        const std::size_t wanted = hn::CountTrue(tag, hn::LoadU(tag, mask + x) != hn::Zero(tag));
        if (wanted == groupPixels && done.whole != nullptr) {
            const Span group{y, static_cast<int>(x), static_cast<int>(x + groupPixels)};
            std::vector<Span>& spans = *done.whole;
            if (!spans.empty() && spans.back().y == y && spans.back().end == group.begin) {
                spans.back().end = group.end;
            } else {
                spans.push_back(group);
            }
            continue;
        }
        inside += wanted;
        const std::uint8_t* from = pixels + x * size;
        // Each vector's part of the mask is read as 16 bytes, which may pass the end of the group.
        const std::uint8_t* marked = mask + x;
        std::uint8_t spare[groupPixels + 16];
        if (x + sizeof spare > count) {
            std::memset(spare, 0, sizeof spare);
            marked = static_cast<const std::uint8_t*>(std::memcpy(spare, marked, groupPixels));
        }
        for (std::size_t at = 0; wanted > 0 && at < groupPixels * size; at += groupPixels) {
            const auto marks = hn::TableLookupBytes(
                hn::LoadDup128(tag, marked + sieve.firstPixel[at / groupPixels]),
                hn::LoadU(tag, sieve.pixelOf + at));
            hn::StoreU(hn::IfThenElse(marks == hn::Zero(tag), hn::LoadU(tag, sieve.pattern + at),
                                      hn::LoadU(tag, from + at)),
                       tag, next);
            next += groupPixels;
        }
    }
    for (; x < count; ++x) {
        if (mask[x] == 0) {
            continue;
        }
        if (size == 1) {
            *next = pixels[x];
        } else {
            std::memcpy(next, pixels + x * size, size);
        }
        next += size;
        ++inside;
    }
    done.written = static_cast<std::size_t>(next - copy) / size;
    done.inside += inside;
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::cpu {
namespace {

/// The mask itself, if each of its bytes says whether a pixel is inside.
ImageView maskAsBytes(ImageView mask, Image& copy) {
    if (bytesPerSample(mask.format.type) == 1) {
        return mask;
    }
    copy.reset(mask.format.retyped(SampleType::U8));
    withAnySampleType(mask.format.type, [&]<typename Sample>(Sample) {
        for (int y = 0; y < mask.format.height; ++y) {
            const Sample* row = mask.row<Sample>(y);
            std::transform(row, row + mask.format.width, copy.view().row<std::uint8_t>(y),
                           [](Sample mark) {
                               if constexpr (isFloatSample<Sample>) {
                                   return mark < 0 || mark > 0;
                               } else {
                                   return mark != 0;
                               }
                           });
        }
    });
    return copy.view();
}

/// One pixel. Nothing if none is inside.
std::optional<ImageView> firstInside(ImageView image, ImageView mask) {
    const auto width = static_cast<std::size_t>(mask.format.width);
    for (int y = 0; y < mask.format.height; ++y) {
        const std::uint8_t* row = mask.row<std::uint8_t>(y);
        // A row that equals itself, one further on, is all one value.
        if (row[0] != 0 || std::memcmp(row, row + 1, width - 1) != 0) {
            const auto* found = std::find_if(row, row + width, [](auto mark) { return mark != 0; });
            return image.crop({static_cast<int>(found - row), y, 1, 1});
        }
    }
    return std::nullopt;
}

void removeFiller(std::span<ChannelStatistics> totals, ImageView filler, std::size_t times,
                  Detail detail) {
    for (std::size_t channel = 0; channel < totals.size(); ++channel) {
        const __int128_t value = exactSampleAt(filler, 0, 0, static_cast<int>(channel)).whole();
        totals[channel].count -= times;
        totals[channel].integerSum -= value * times;
        if (detail == Detail::Full) {
            totals[channel].integerSquares -= Wide256::square(value) * times;
        }
    }
}

} // namespace

Statistics measureUnder(ImageView image, ImageView mask, Detail detail, ThreadPool& pool) {
    const ImageFormat& format = image.format;
    const auto channels = static_cast<std::size_t>(format.channels);
    const bool floats = isFloating(format.type);
    Image converted;
    mask = maskAsBytes(mask, converted);
    const std::optional<ImageView> inside = firstInside(image, mask);
    if (!inside) {
        return Statistics(channels, {.integral = !floats});
    }
    // All bits set is a NaN in every type of float.
    const std::vector<std::uint8_t> notANumber(floats ? format.pixelBytes() : 0, 0xFF);
    thread_local Sieve kept;
    // The pool's threads read this thread's.
    Sieve& sieve = kept;
    sieve.pixelBytes = format.pixelBytes();
    sieve.filler = floats ? notANumber.data() : inside->row<std::uint8_t>(0);
    if (sieve.pixelBytes > 1 && sieve.pixelBytes <= Sieve::widest) {
        TXS_DISPATCH(prepareSieve)(sieve);
    }

    const std::size_t bytesInBand = std::min<std::size_t>(format.pixelBytes(), 4) << 16;
    const auto height = static_cast<std::size_t>(format.height);
    const std::size_t rowsInBand =
        std::clamp<std::size_t>(bytesInBand / format.rowBytes(), 1, height);
    const std::size_t bands = (height + rowsInBand - 1) / rowsInBand;
    Statistics totals(bands * channels, {.integral = !floats});
    const auto measureBand = [&](std::size_t band) {
        const std::size_t rows = std::min(rowsInBand, height - band * rowsInBand);
        const std::size_t together = image.contiguous() && mask.contiguous() ? rows : 1;
        thread_local Image copy;
        copy.reset(format.resized({format.width, static_cast<int>(rowsInBand)}));
        thread_local std::vector<Span> whole;
        whole.clear();
        // In a small frame, a second call of the kernels costs more than the copy.
        Sifted done{.whole = bands > 1 ? &whole : nullptr};
        for (std::size_t row = 0; row < rows; row += together) {
            const auto y = static_cast<int>(band * rowsInBand + row);
            TXS_DISPATCH(siftPixels)
            (sieve, image.row<std::uint8_t>(y), mask.row<std::uint8_t>(y), y,
             together * static_cast<std::size_t>(format.width), copy.view().row<std::uint8_t>(0),
             done);
        }
        const auto own = std::span(totals).subspan(band * channels, channels);
        if (const Span all{0, 0, static_cast<int>(done.written)}; done.inside > 0) {
            measureSpans(copy.view(), {&all, 1}, detail, own);
            if (!floats) {
                removeFiller(own, *inside, done.written - done.inside, detail);
            }
        }
        if (!whole.empty()) {
            Statistics inPlace(channels);
            measureSpans(image, whole, detail, inPlace);
            for (std::size_t channel = 0; channel < channels; ++channel) {
                own[channel].merge(inPlace[channel]);
            }
        }
    };
    // Neighbouring bands are read as one stream, and under 1 MiB is done before a thread has woken.
    const std::size_t shares = std::clamp<std::size_t>(format.bytes() >> 20, 1, bands);
    const auto measureShare = [&](std::size_t share) {
        for (std::size_t band = share * bands / shares; band < (share + 1) * bands / shares;
             ++band) {
            measureBand(band);
        }
    };
    pool.forEach(shares, std::cref(measureShare));
    for (std::size_t index = channels; index < totals.size(); ++index) {
        totals[index % channels].merge(totals[index]);
    }
    totals.resize(channels);
    return totals;
}

} // namespace txs::cpu
#endif

// A band's pixels are copied to the cache with a filler in place of those outside the mask, and the
// usual kernels measure the copy. For floats the filler is NaN, which they leave out. For integers
// it is a pixel from inside, which cannot change the extremes, and is then taken off the sums.

#include <algorithm>
#include <cstring>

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
};

struct Sifted {
    std::size_t written = 0;
    std::size_t inside = 0;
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
    std::size_t pixel = 0;
    std::size_t byte = 0;
    for (std::size_t at = 0;
         sieve.pixelBytes <= Sieve::widest && at < groupPixels * sieve.pixelBytes; ++at) {
        if (at % groupPixels == 0) {
            sieve.firstPixel[at / groupPixels] = static_cast<std::uint8_t>(pixel);
        }
        sieve.pattern[at] = sieve.filler[byte];
        sieve.pixelOf[at] = static_cast<std::uint8_t>(pixel - sieve.firstPixel[at / groupPixels]);
        if (++byte == sieve.pixelBytes) {
            byte = 0;
            ++pixel;
        }
    }
}

/// Appends to `copy`. Groups that are all outside are left out.
void siftPixels(const Sieve& sieve, const std::uint8_t* pixels, const std::uint8_t* mask,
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
    // Each vector's part of the mask is read as 16 bytes, which may pass the end of the group.
    for (; size > 1 && size <= Sieve::widest && x + groupPixels + 16 <= count; x += groupPixels) {
        const std::size_t wanted = hn::CountTrue(tag, hn::LoadU(tag, mask + x) != hn::Zero(tag));
        inside += wanted;
        const std::uint8_t* from = pixels + x * size;
        for (std::size_t at = 0; wanted > 0 && at < groupPixels * size; at += groupPixels) {
            const auto marks = hn::TableLookupBytes(
                hn::LoadDup128(tag, mask + x + sieve.firstPixel[at / groupPixels]),
                hn::LoadU(tag, sieve.pixelOf + at));
            hn::StoreU(hn::IfThenElse(marks == hn::Zero(tag), hn::LoadU(tag, sieve.pattern + at),
                                      hn::LoadU(tag, from + at)),
                       tag, next);
            next += groupPixels;
        }
    }
    for (; x < count; ++x) {
        for (std::size_t byte = 0; byte < size; ++byte) {
            next[byte] = pixels[x * size + byte];
        }
        inside += mask[x] != 0 ? 1 : 0;
        next += mask[x] != 0 ? size : 0;
    }
    done = {static_cast<std::size_t>(next - copy) / size, done.inside + inside};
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
    Sieve sieve;
    sieve.pixelBytes = format.pixelBytes();
    sieve.filler = floats ? notANumber.data() : inside->row<std::uint8_t>(0);
    if (sieve.pixelBytes > 1) {
        TXS_DISPATCH(prepareSieve)(sieve);
    }

    constexpr std::size_t bytesInBand = 64 << 10;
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
        Sifted done;
        for (std::size_t row = 0; row < rows; row += together) {
            const auto y = static_cast<int>(band * rowsInBand + row);
            TXS_DISPATCH(siftPixels)
            (sieve, image.row<std::uint8_t>(y), mask.row<std::uint8_t>(y),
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
    };
    // Neighbouring bands are read as one stream, and under 16 are done before a thread has woken.
    const std::size_t shares = std::max<std::size_t>(bands / 16, 1);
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

#include "cpu/paint.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/paint_kernels.hpp"

namespace txs::cpu {
namespace {

/// Splits the mask, between rows, into shares that are worth a thread's while.
void forEachShare(const SpanMask& mask, const ImageFormat& format, ThreadPool& pool,
                  const std::function<void(std::span<const Span>)>& work) {
    constexpr std::size_t bytesPerShare = std::size_t{256} << 10;
    constexpr std::size_t costOfSpan = 64;
    if (pool.threads() == 1) {
        work(mask.spans);
        return;
    }
    std::vector<std::size_t> starts;
    std::size_t bytes = bytesPerShare;
    for (std::size_t i = 0; i < mask.spans.size(); ++i) {
        const Span& span = mask.spans[i];
        if (bytes >= bytesPerShare && (i == 0 || span.y != mask.spans[i - 1].y)) {
            starts.push_back(i);
            bytes = 0;
        }
        bytes += static_cast<std::size_t>(span.end - span.begin) * format.pixelBytes() + costOfSpan;
    }
    starts.push_back(mask.spans.size());
    pool.forEach(starts.size() - 1, [&](std::size_t share) {
        work(std::span(mask.spans).subspan(starts[share], starts[share + 1] - starts[share]));
    });
}

template <typename Sample>
void spreadGrey(ImageView grey, MutableImageView image, std::span<const Span> spans) {
    const bool hasAlpha = grey.format.hasAlpha() && image.format.hasAlpha();
    const int colors = image.format.colorChannels();
    for (const Span& span : spans) {
        for (std::ptrdiff_t x = span.begin; x < span.end; ++x) {
            const Sample* from = grey.row<Sample>(span.y) + x * grey.format.channels;
            Sample* to = image.row<Sample>(span.y) + x * image.format.channels;
            std::fill_n(to, colors, from[0]);
            if (hasAlpha) {
                to[colors] = from[1];
            }
        }
    }
}

} // namespace

void fill(MutableImageView image, const SpanMask& mask, const Fill& fill, ThreadPool& pool) {
    const Image pixel = fillPixel(fill, image.format);
    const SpanMask outside = fill.outside ? mask.complement(image.format.size()) : SpanMask{};
    forEachShare(fill.outside ? outside : mask, image.format, pool,
                 [&](auto spans) { fillSpans(image, spans, pixel.samples()); });
}

void replaceInside(MutableImageView image, ImageView filtered, const SpanMask& mask,
                   ThreadPool& pool) {
    forEachShare(mask, image.format, pool, [&](std::span<const Span> spans) {
        if (filtered.format.channels != image.format.channels) {
            withSampleBits(image.format.type, [&]<typename Sample>(Sample) {
                spreadGrey<Sample>(filtered, image, spans);
            });
            return;
        }
        for (const Span& span : spans) {
            const Rect run{span.begin, span.y, span.end - span.begin, 1};
            const ImageView from = filtered.crop(run);
            std::memcpy(image.crop(run).data, from.data, from.format.rowBytes());
        }
    });
}

void drawMasks(std::span<const SpanMask* const> masks, MutableImageView into) {
    const bool labels = into.format.type == SampleType::U16;
    std::memset(into.data, 0, into.format.bytes());
    for (std::size_t index = 0; index < masks.size(); ++index) {
        const auto label = static_cast<std::uint16_t>(index + 1);
        const std::byte inside{255};
        fillSpans(into, masks[index]->spans,
                  labels ? std::as_bytes(std::span(&label, 1)) : std::span(&inside, 1));
    }
}

} // namespace txs::cpu

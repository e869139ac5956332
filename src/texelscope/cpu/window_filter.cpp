// The image is cut into strips narrow enough that the rows of the window stay in the first cache.

#include "cpu/window_filter.hpp"

#include <algorithm>
#include <cstring>

#include "core/arithmetic.hpp"
#include "cpu/paint_kernels.hpp"
#include "cpu/prefetch.hpp"

namespace txs::cpu {
namespace {

constexpr int blockSamples = 64;
constexpr std::size_t windowBytes = std::size_t{22} << 10;
constexpr int stripsPerTask = 8;
constexpr int rowsAhead = 3;

int reflect(int position, int size) {
    if (position >= 0 && position < size) {
        return position;
    }
    const std::int64_t period = std::max<std::int64_t>(2 * (std::int64_t{size} - 1), 1);
    const std::int64_t folded = std::abs(position) % period;
    return static_cast<int>(folded < size ? folded : period - folded);
}

/// Zeroed, and aligned to a cache line.
Image scratchBytes(std::size_t bytes) {
    return Image::zeros({.width = static_cast<int>(bytes), .height = 1});
}

/// Filters strips of up to `width` columns, one at a time.
class StripFilter {
public:
    StripFilter(const WindowKernel& kernel, ImageView input, MutableImageView output, int width)
        : kernel_(kernel), input_(input), output_(output), pixelBytes_(input.format.pixelBytes()),
          window_(2 * static_cast<std::size_t>(kernel.radius) + 1), rows_(2 * window_) {
        const std::size_t paddedSamples = samplesIn(width + 2 * kernel.radius + 2 * blockSamples);
        const std::size_t keptBytes = samplesIn(width) * kernel.keptBytesPerSample;
        kept_ = scratchBytes(window_ * keptBytes);
        floats_ = scratchBytes(paddedSamples * sizeof(float));
        padded_ = scratchBytes(paddedSamples * bytesPerSample(input.format.type));
        result_ = scratchBytes(padded_.format().bytes());
        // Listed twice, so that any turn of the ring is one slice.
        for (std::size_t row = 0; row < rows_.size(); ++row) {
            rows_[row] = kept_.view().data + row % window_ * keptBytes;
        }
    }

    void run(const Rect& area) {
        Strip strip{samplesIn(area.width), static_cast<std::size_t>(input_.format.channels),
                    window_ / 2, kernel_.parameters, floats_.samples<float>().data()};
        std::size_t oldest = 0;
        for (int y = area.y - kernel_.radius; y < area.bottom() + kernel_.radius; ++y) {
            strip.laterInput = later(input_, area.x, y);
            strip.laterOutput = later(output_, area.x, y - kernel_.radius);
            // The window reaches into the cache lines on either side.
            prefetch(strip.laterInput, bytesIn(area.width));
            prefetch(later(input_, std::max(area.x - 1, 0), y), 0);
            kernel_.alongRow(strip, paddedRow(area, y), rows_[oldest]);
            oldest = oldest + 1 == window_ ? 0 : oldest + 1;
            if (y - kernel_.radius >= area.y) {
                writeRow(strip, &rows_[oldest], area, y - kernel_.radius);
            }
        }
    }

private:
    [[nodiscard]] std::size_t samplesIn(int pixels) const {
        return static_cast<std::size_t>(
                   divideRoundingUp(pixels * input_.format.channels, blockSamples)) *
               blockSamples;
    }
    [[nodiscard]] std::size_t bytesIn(int pixels) const {
        return static_cast<std::size_t>(pixels) * pixelBytes_;
    }

    [[nodiscard]] const void* later(ImageView image, int x, int y) const {
        return image.row(std::clamp(y + rowsAhead, 0, image.format.height - 1)) + bytesIn(x);
    }

    const std::byte* paddedRow(const Rect& area, int y) {
        const int width = input_.format.width;
        const std::byte* row = input_.row(reflect(y, input_.format.height));
        const int left = area.x - kernel_.radius;
        const int right = area.right() + kernel_.radius;
        if (left >= 0 && right + 2 * blockSamples <= width) {
            return row + bytesIn(left);
        }
        std::byte* padded = padded_.view().data;
        for (int x = left; x < right;) {
            const int pixels = x >= 0 && x < width ? std::min(right, width) - x : 1;
            std::memcpy(padded + bytesIn(x - left), row + bytesIn(reflect(x, width)),
                        bytesIn(pixels));
            x += pixels;
        }
        return padded;
    }

    void writeRow(const Strip& strip, const void* const* kept, const Rect& area, int y) {
        const std::byte* original = input_.row(y) + bytesIn(area.x);
        std::byte* output = output_.row(y) + bytesIn(area.x);
        const std::size_t bytes = bytesIn(area.width);
        if (bytes == strip.samples * bytesPerSample(input_.format.type)) {
            kernel_.acrossRows(strip, kept, original, output);
        } else {
            std::memcpy(padded_.view().data, original, bytes);
            kernel_.acrossRows(strip, kept, padded_.view().data, result_.view().data);
            std::memcpy(output, result_.view().data, bytes);
        }
        if (input_.format.hasAlpha()) {
            copyAlpha(input_.format, original, output, static_cast<std::size_t>(area.width));
        }
    }

    const WindowKernel& kernel_;
    ImageView input_;
    MutableImageView output_;
    std::size_t pixelBytes_;
    std::size_t window_;
    std::vector<void*> rows_;
    Image kept_, floats_, padded_, result_;
};

int stripWidth(const WindowKernel& kernel, const ImageFormat& format) {
    const std::size_t columnBytes = static_cast<std::size_t>(2 * kernel.radius + 1) *
                                    static_cast<std::size_t>(format.channels) *
                                    kernel.keptBytesPerSample;
    const int blocks = std::max(static_cast<int>(windowBytes / columnBytes) / blockSamples,
                                format.channels < 3 ? 2 : 1);
    return std::min(blocks * blockSamples, format.width);
}

void slideWindow(const WindowKernel& kernel, ImageView input, MutableImageView output,
                 ThreadPool& pool) {
    const Rect frame = Rect::of(input.format.size());
    if (frame.empty()) {
        return;
    }
    const int width = stripWidth(kernel, input.format);
    // Each tile works along 2 * radius rows more than it writes.
    const Size tile{width * stripsPerTask, std::max(64, 40 * kernel.radius)};
    const int across = divideRoundingUp(frame.width, tile.width);
    const int tiles = across * divideRoundingUp(frame.height, tile.height);
    pool.forEach(static_cast<std::size_t>(tiles), [&](std::size_t task) {
        const int left = static_cast<int>(task) % across * tile.width;
        const int top = static_cast<int>(task) / across * tile.height;
        StripFilter filter(kernel, input, output, width);
        for (int x = left; x < std::min(left + tile.width, frame.width); x += width) {
            filter.run(intersect({x, top, width, tile.height}, frame));
        }
    });
}

} // namespace

decltype(FilterPlan::cpu) windowFilter(WindowKernel kernel) {
    return
        [kernel = std::move(kernel)](ImageView input, MutableImageView output, ThreadPool& pool) {
            slideWindow(kernel, input, output, pool);
        };
}

} // namespace txs::cpu

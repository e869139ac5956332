// A tile is cut into strips narrow enough that the rows of the window stay in the first cache.

#include "cpu/window_filter.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "cpu/padded_rows.hpp"
#include "cpu/paint_kernels.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/scratch.hpp"

namespace txs::cpu {
namespace {

constexpr int blockSamples = 64;
constexpr std::size_t windowBytes = std::size_t{22} << 10;
constexpr int rowsAhead = 3;

/// Filters strips of up to `width` columns, one at a time.
class StripFilter {
public:
    StripFilter(const WindowKernel& kernel, const Patch& input, int width)
        : kernel_(kernel), input_(input), format_(input.pixels.format),
          channels_(static_cast<std::size_t>(format_.channels)),
          sampleBytes_(bytesPerSample(format_.type)),
          window_(2 * static_cast<std::size_t>(kernel.radius) + 1) {
        const std::size_t paddedSamples = samplesIn(width + 2 * kernel.radius) + 2 * blockSamples;
        const std::size_t keptBytes = samplesIn(width) * kernel.keptBytesPerSample;
        const std::size_t lineBytes = paddedSamples * sizeof(float);
        const std::size_t listBytes = 2 * window_ * sizeof(void*);
        thread_local Scratch scratch;
        std::byte* kept = scratch.atLeast(window_ * keptBytes + 3 * lineBytes + listBytes);
        floats_ = kept + window_ * keptBytes;
        padded_ = floats_ + lineBytes;
        result_ = padded_ + lineBytes;
        rows_ = reinterpret_cast<void**>(result_ + lineBytes);
        // Listed twice, so that any turn of the ring is one slice.
        for (std::size_t row = 0; row < window_; ++row) {
            rows_[row] = rows_[row + window_] = kept + row * keptBytes;
        }
    }

    /// `output` has the area's size.
    void run(const Rect& area, MutableImageView output) {
        const int radius = kernel_.radius;
        Strip strip{samplesIn(area.width), channels_, window_ / 2, kernel_.parameters, floats_};
        const PaddedRows rows(input_, area, radius);
        const bool inside = area.x >= radius && area.right() + radius <= input_.frame.width;
        const std::size_t paddedBytes =
            (strip.samples + (window_ - 1) * channels_ + blockSamples) * sampleBytes_;
        std::size_t oldest = 0;
        for (int y = area.y - radius; y < area.bottom() + radius; ++y) {
            const int later = std::clamp(y + rowsAhead, input_.area.y, input_.area.bottom() - 1);
            strip.laterInput = at(area.x, later);
            strip.laterOutput =
                output.row(std::clamp(y - radius - area.y + rowsAhead, 0, area.height - 1));
            // The window reaches into the cache lines on either side.
            prefetch(strip.laterInput, bytesIn(area.width));
            prefetch(at(std::max(area.x - 1, input_.area.x), later), 0);
            const int row = reflect(y, input_.frame.height);
            const bool asItLies = inside && mayRead(area.x - radius, row, paddedBytes);
            if (!asItLies) {
                rows.copy(row, padded_);
            }
            kernel_.alongRow(strip, asItLies ? at(area.x - radius, row) : padded_, rows_[oldest]);
            oldest = oldest + 1 == window_ ? 0 : oldest + 1;
            if (y - radius >= area.y) {
                writeRow(strip, &rows_[oldest], area, y - radius, output.row(y - radius - area.y));
            }
        }
    }

private:
    [[nodiscard]] std::size_t samplesIn(int pixels) const {
        return divideRoundingUp(static_cast<std::size_t>(pixels) * channels_, blockSamples) *
               blockSamples;
    }
    [[nodiscard]] std::size_t bytesIn(int pixels) const {
        return static_cast<std::size_t>(pixels) * channels_ * sampleBytes_;
    }
    [[nodiscard]] const std::byte* at(int x, int y) const {
        return input_.pixels.row(y - input_.area.y) + bytesIn(x - input_.area.x);
    }

    /// Where rows are packed, a kernel may read on into the next.
    [[nodiscard]] bool mayRead(int x, int y, std::size_t bytes) const {
        const int last = input_.pixels.contiguous() ? input_.area.bottom() - 1 : y;
        return std::cmp_less_equal(bytes, at(input_.area.right(), last) - at(x, y));
    }

    void writeRow(const Strip& strip, const void* const* kept, const Rect& area, int y,
                  std::byte* output) {
        const std::byte* original = at(area.x, y);
        const std::size_t bytes = bytesIn(area.width);
        const std::size_t blockBytes = strip.samples * sampleBytes_;
        if (bytes == blockBytes) {
            kernel_.acrossRows(strip, kept, original, output);
        } else {
            const void* readable =
                mayRead(area.x, y, blockBytes) ? original : std::memcpy(padded_, original, bytes);
            kernel_.acrossRows(strip, kept, readable, result_);
            std::memcpy(output, result_, bytes);
        }
        if (kernel_.keepsAlpha && format_.hasAlpha()) {
            copyAlpha(format_, original, output, static_cast<std::size_t>(area.width));
        }
    }

    const WindowKernel& kernel_;
    const Patch& input_;
    const ImageFormat& format_;
    std::size_t channels_;
    std::size_t sampleBytes_;
    std::size_t window_;
    std::byte* floats_;
    std::byte* padded_;
    std::byte* result_;
    void** rows_;
};

/// As wide as the first cache allows, and about equal.
int stripWidth(const WindowKernel& kernel, int channels, int width) {
    const std::size_t columnBytes = static_cast<std::size_t>(2 * kernel.radius + 1) *
                                    static_cast<std::size_t>(channels) * kernel.keptBytesPerSample;
    const int most =
        std::max(static_cast<int>(windowBytes / columnBytes) / blockSamples, channels < 3 ? 2 : 1);
    const int blocks = divideRoundingUp(width, blockSamples);
    return std::min(divideRoundingUp(blocks, divideRoundingUp(blocks, most)) * blockSamples, width);
}

} // namespace

AreaKernel windowFilter(WindowKernel kernel) {
    return [kernel = std::move(kernel)](std::span<const Patch> inputs, const Rect& area,
                                        MutableImageView output) {
        const int width = stripWidth(kernel, output.format.channels, area.width);
        StripFilter filter(kernel, inputs.front(), width);
        for (int x = 0; x < area.width; x += width) {
            const Rect strip{x, 0, std::min(width, area.width - x), area.height};
            filter.run(strip.moved(area.x, area.y), output.crop(strip));
        }
    };
}

} // namespace txs::cpu

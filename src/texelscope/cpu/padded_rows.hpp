// What a kernel needs to walk down a strip of columns, and read around it.

#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "cpu/scratch.hpp"
#include "cpu/step.hpp"

namespace txs::cpu {

/// A kernel may take any row that these helpers give it to have this many samples, so that its
/// last vector can overlap the one before.
inline constexpr std::size_t leastSamples = 64;

/// The position in the frame that one past its edge stands for.
int reflect(int position, int size);

/// Rows of memory that the thread lends for as long as this lives. Each starts on a cache line, and
/// has room for `leastSamples` more floats. They hold zeros or what was last written.
class Lines {
public:
    Lines(std::size_t count, std::size_t bytes);
    ~Lines();
    Lines(const Lines&) = delete;
    Lines& operator=(const Lines&) = delete;

    template <typename T = std::byte> [[nodiscard]] T* at(std::size_t line = 0) const {
        return reinterpret_cast<T*>(first_ + line * stride_);
    }
    [[nodiscard]] std::size_t stride() const { return stride_; }

private:
    Scratch memory_;
    std::size_t stride_;
    std::byte* first_;
};

/// The latest rows of a walk, oldest first.
class RowRing {
public:
    explicit RowRing(std::size_t count) : count_(count), rows_(2 * count) {}

    /// From 0 to below the count: that of the oldest row, which the next one replaces.
    [[nodiscard]] std::size_t slot() const { return oldest_; }
    void push(const std::byte* row) {
        // Listed twice, so that any turn of the ring is one slice.
        rows_[oldest_] = rows_[oldest_ + count_] = row;
        oldest_ = oldest_ + 1 == count_ ? 0 : oldest_ + 1;
    }
    [[nodiscard]] const std::byte* const* rows() const { return &rows_[oldest_]; }

private:
    std::size_t count_;
    std::size_t oldest_ = 0;
    std::vector<const std::byte*> rows_;
};

/// The rows of a strip with `radius` more pixels on either side. Borders reflect.
class PaddedRows {
public:
    /// With `outside`, each byte left or right of the frame has that value instead.
    PaddedRows(const Patch& input, const Rect& strip, int radius,
               std::optional<std::byte> outside = {});

    [[nodiscard]] std::size_t samples() const { return samples_; }
    [[nodiscard]] std::size_t bytes() const { return samples_ * sampleBytes_; }
    /// Where it lies in the input or else, as a copy, in that line.
    const std::byte* row(int y, std::byte* line) const;
    /// Likewise, until the next call.
    [[nodiscard]] const std::byte* row(int y) const { return row(y, line_.at()); }
    void copy(int y, std::byte* line) const;
    /// Where the part of a row that is inside the frame lies, for a kernel to prefetch as it goes.
    [[nodiscard]] const std::byte* later(int y) const;
    /// Asks for a later row. The hardware does not foresee a walk down a narrow strip.
    void prefetch(int y) const;

private:
    /// A sample of a padded row that lies past the frame, and the one that it takes.
    struct Reflection {
        std::uint32_t to;
        std::uint32_t from;
    };

    template <std::size_t Bytes> void copyReflected(const std::byte* row, std::byte* line) const;

    Patch input_;
    std::optional<std::byte> outside_;
    std::size_t sampleBytes_;
    std::size_t samples_;
    /// The part inside the frame: where it starts in the patch's row and in ours, and its bytes.
    std::size_t from_;
    std::size_t to_;
    std::size_t inside_;
    bool asItLies_;
    std::vector<Reflection> reflections_;
    Lines line_;
};

/// Cuts the area into about equal strips of at most that width. `output` has the area's size.
void forEachStrip(const Rect& area, MutableImageView output, int mostWidth,
                  const std::function<void(const Rect& strip, MutableImageView output)>& work);

/// How wide a strip may be, for that many rows of such pixels to fit in the second cache.
int widthInCache(std::size_t rows, std::size_t pixelBytes, int radius);

} // namespace txs::cpu

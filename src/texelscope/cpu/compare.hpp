#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/span_mask.hpp"
#include "core/thread_pool.hpp"

namespace txs::cpu {

/// The side of SSIM's window.
inline constexpr int ssimWindow = 11;

struct PixelPlace {
    int x = 0;
    int y = 0;
    /// In reading order.
    bool operator<(const PixelPlace& other) const {
        return y != other.y ? y < other.y : x < other.x;
    }
    bool operator==(const PixelPlace&) const = default;
};

/// How one channel of two images differs. Totals add up, over tiles or over channels.
struct ErrorTotals {
    /// The samples that are numbers in both images, and those of them that differ.
    std::uint64_t count = 0;
    std::uint64_t differing = 0;
    double largest = 0;
    /// The first pixel with that error, unless it is 0.
    std::optional<PixelPlace> worst{};
    double squares = 0;
    /// The samples that are NaN in one image only.
    std::uint64_t lone = 0;
    std::optional<PixelPlace> firstLone{};
    /// SSIM's windows, and those that are left out since they hold NaN or an infinity.
    std::uint64_t windows = 0;
    std::uint64_t spoiltWindows = 0;
    double ssimSum = 0;

    void add(const ErrorTotals& other);
};

struct ImagePair {
    /// They have one size, one sample type and as many channels.
    ImageView a;
    ImageView b;
    /// SSIM's dynamic range.
    double peak = 1;
    /// Only these pixels, and the windows centred on them. Null for all.
    const SpanMask* inside = nullptr;
};

/// One for each channel, with the same bits on any processor and any number of threads.
/// Throws Cancelled soon after `cancelled`, which any thread may call, returns true.
std::vector<ErrorTotals> compareImages(const ImagePair& pair, ThreadPool& pool,
                                       const std::function<bool()>& cancelled = {});

/// Adds the pixels of `tile` to `channels`, on this thread.
void compareTile(const ImagePair& pair, const Rect& tile, ErrorTotals* channels);

} // namespace txs::cpu

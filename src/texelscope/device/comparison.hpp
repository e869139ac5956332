#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "device/values.hpp"

namespace txs::device {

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

struct ComparisonQuery {
    /// SSIM's dynamic range.
    double peak = 1;
    /// Only these pixels, and the windows centred on them. With none, all.
    Mask mask{};
    /// Asked now and then, on any thread. Returning true throws Cancelled.
    std::function<bool()> cancelled{};
};

} // namespace txs::device

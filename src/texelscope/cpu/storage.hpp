#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "device/device.hpp"

// What the CPU device keeps behind a Frame and a Mask.
namespace txs::cpu {

struct Pixels : device::Storage {
    enum class Use : std::uint8_t { Read, Own, InPlace };

    Pixels(ImageView pixels, Use allowed, std::shared_ptr<const void> keep = {})
        : view(pixels), use(allowed), owner(std::move(keep)) {}

    ImageView view;
    Use use;
    std::shared_ptr<const void> owner;
};

inline ImageView viewOf(const device::Frame& frame) {
    return frame.as<Pixels>().view;
}

class Spans : public device::Storage {
public:
    explicit Spans(SpanMask spans) : topFirst_(std::move(spans)) {}

    [[nodiscard]] const SpanMask& topFirst() const { return topFirst_; }
    /// Flipping the spans, once, is far less work than flipping the pixels.
    const SpanMask& on(const device::Frame& frame) const {
        if (!frame.order().flipRows) {
            return topFirst_;
        }
        std::call_once(flipping_, [&] { bottomFirst_ = topFirst_.flipped(frame.format().height); });
        return bottomFirst_;
    }

private:
    SpanMask topFirst_;
    mutable std::once_flag flipping_;
    mutable SpanMask bottomFirst_;
};

inline std::vector<const SpanMask*> spansOf(const device::Masks& masks,
                                            const device::Frame& frame = {}) {
    std::vector<const SpanMask*> spans;
    spans.reserve(masks.each().size());
    for (const device::Mask& mask : masks.each()) {
        spans.push_back(&mask.as<Spans>().on(frame));
    }
    return spans;
}

/// Counting takes time, so it is done only for a timeline.
inline std::uint64_t bytesUnder(std::span<const SpanMask* const> masks, const device::Frame& frame,
                                const Timeline* timeline) {
    std::uint64_t pixels = 0;
    for (std::size_t index = 0; timeline != nullptr && index < masks.size(); ++index) {
        pixels += masks[index]->count();
    }
    return pixels * frame.format().pixelBytes();
}

} // namespace txs::cpu

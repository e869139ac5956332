#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/image.hpp"
#include "core/statistics.hpp"
#include "gl/device.hpp"
#include "gl/pending.hpp"

namespace txs::gl {

/// A persistently mapped buffer that takes many small frames to the GPU at once.
/// Keep a few, so that one is filled while the others are in flight.
class FrameBatch {
public:
    /// At most 128 MiB, the least storage block that GL allows.
    FrameBatch(Device& device, std::size_t bytes);
    ~FrameBatch();
    FrameBatch(const FrameBatch&) = delete;
    FrameBatch& operator=(const FrameBatch&) = delete;

    /// Any thread may write here, except between `measure` and its result. Reading is slow.
    [[nodiscard]] std::span<std::byte> memory() const;

    /// Measures `count` frames of up to four channels, packed at the start of `memory`, in one
    /// dispatch. The result holds each frame's channels in turn.
    Pending<std::vector<ChannelStatistics>> measure(const ImageFormat& format, std::size_t count,
                                                    Detail detail);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace txs::gl

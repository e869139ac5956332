#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "core/statistics.hpp"
#include "engine/backend.hpp"

namespace txs::engine {

/// Measures many small frames of one format at once: from the cache on the CPU, and in one
/// upload and one dispatch on GL. One thread uses it.
class FrameMeter {
public:
    virtual ~FrameMeter() = default;

    /// How many such frames a meter of this backend holds. 0 if they should go one at a time.
    static std::size_t capacity(const Backend& backend, const ImageFormat& format);
    /// The backend outlives the meter.
    static std::unique_ptr<FrameMeter> make(const Backend& backend);

    /// Where the frames go, packed. It is for writing only.
    virtual std::byte* memory() = 0;
    /// Each frame's channels in turn, valid until the next call.
    virtual std::span<const ChannelStatistics> measure(const ImageFormat& format, std::size_t count,
                                                       Detail detail) = 0;
};

} // namespace txs::engine

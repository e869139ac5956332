#pragma once

#include <functional>
#include <span>

#include <texelscope/arrays.hpp>

#include "calls.hpp"
#include "measures/findings.hpp"

namespace txs::api {

ImageFormat toEngine(const texelscope::ArrayShape& shape);
texelscope::ArrayShape toShape(const ImageFormat& format, std::size_t frames);

/// A caller's array as the CPU device's frames. `scratch` holds a frame that needs a copy.
class ArrayFrames {
public:
    /// Only what came as a MutableArrayView may be changed.
    explicit ArrayFrames(const texelscope::ArrayView& view);

    [[nodiscard]] const ImageFormat& format() const { return format_; }
    [[nodiscard]] std::size_t count() const { return view_.shape.frames; }

    /// Hands out runs of frames, on several threads if there are enough for all.
    void inRuns(ThreadPool& pool,
                const std::function<void(std::size_t first, std::size_t end)>& work) const;

    /// RGB, top first.
    ImageView upright(std::size_t frame, Image& scratch) const;
    /// With true colours, for a filter.
    device::Frame wrap(std::size_t frame, Image& scratch) const;
    /// The same, changed by `work`. Unless `keep` is set, it writes every sample.
    void change(std::size_t frame, Image& scratch, bool keep,
                const std::function<void(const device::Frame&)>& work) const;

    void fill(Device& device, std::size_t frame, const device::Masks& masks, const Fill& fill,
              Image& scratch) const;
    measures::Findings measure(Device& device, std::size_t frame, const device::Masks* masks,
                               const measures::Columns& columns, Image& scratch) const;
    /// Of a whole frame, on this thread and with no allocation.
    void total(std::size_t frame, Detail detail, std::span<ChannelStatistics> into,
               Image& scratch) const;

private:
    enum class Layout : std::uint8_t { Interleaved, Reversed, Planar, Scattered };

    [[nodiscard]] Layout classify() const;
    [[nodiscard]] std::byte* at(std::size_t frame, int y, int channel) const;
    /// Rows in memory order, from that channel on.
    [[nodiscard]] MutableImageView stored(std::size_t frame, int channel) const;
    [[nodiscard]] device::Frame storedFrame(std::size_t frame, int channel) const;
    [[nodiscard]] int firstStoredChannel() const;
    [[nodiscard]] bool hasTrueColors() const;
    MutableImageView gather(std::size_t frame, Image& into) const;
    template <typename Move> void eachSample(std::size_t frame, Image& copy, Move move) const;

    texelscope::ArrayView view_;
    ImageFormat format_;
    Layout layout_;
};

} // namespace txs::api

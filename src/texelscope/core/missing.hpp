#pragma once

#include <vector>

#include "core/span_mask.hpp"

namespace txs {

/// The samples of an integer frame that hold no measurement. A frame of floats has NaN there
/// instead.
struct MissingSamples {
    /// One for each channel, or none at all when nothing is missing.
    std::vector<SpanMask> channels{};

    /// The samples that equal `value`, if the sample type can hold it. NaN equals NaN here.
    static MissingSamples equalTo(ImageView image, Number value);

    [[nodiscard]] bool empty() const { return channels.empty(); }
    /// `other` has as many channels, or one that stands for all `channelCount` of them.
    void add(const MissingSamples& other, std::size_t channelCount);
    /// Those in the area, in its own positions.
    [[nodiscard]] MissingSamples cropped(const Rect& area) const;
    /// Sets every missing sample to `value`, which the sample type can hold.
    void paint(MutableImageView image, Number value) const;
    /// An f32 copy, with NaN in their place.
    [[nodiscard]] Image asFloats(ImageView image) const;
};

} // namespace txs

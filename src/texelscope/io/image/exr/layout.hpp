#pragma once

#include <string>
#include <vector>

#include "core/metadata.hpp"
#include "io/image/exr/codec.hpp"

namespace txs::io {

/// How the channels of a file's parts make one frame.
struct ExrLayout {
    /// For each part. One that is passed over has none.
    std::vector<std::vector<ExrSlot>> slots{};
    std::size_t channels = 0;
    /// u32 if all hold integers, and f64 if only some do, so that no id is rounded.
    SampleType type = SampleType::F32;
    /// Grey or RGB, with or without alpha. Any other channels are data.
    bool picture = false;
    /// The first part holds luminance and chroma, in place of slots.
    bool chroma = false;
    /// None where they would only say R, G and B.
    std::vector<ChannelLabel> labels{};
    /// What is passed over, each as a cause for a warning.
    std::vector<std::string> warnings{};
};

/// Throws BadImage if there is nothing that can be read.
ExrLayout exrLayout(const std::vector<ExrPart>& parts);

/// The names that such channels are written under: their own, if a file can hold them.
std::vector<std::string> exrChannelNames(const ImageFormat& format,
                                         const std::vector<ChannelLabel>& labels);

} // namespace txs::io

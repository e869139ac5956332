#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "filters.hpp"

// The pointwise filters and those that move pixels.

namespace txs::reference {

/// Settings for a filter whose parameters depend on each other or on the image, so that cases
/// cannot be made from their ranges. Empty for any other filter. Each suits RGB.
std::vector<std::string> listedSettings(std::string_view filter);

/// These take parameters that are left out. Nothing for another filter.
std::optional<Exact> changedPoints(const FilterStep& step, const Exact& input);
std::optional<Exact> movedPixels(const FilterStep& step, const Exact& input);

inline double numberOr(const FilterStep& step, const char* key, double fallback) {
    return step.values.contains(key) ? step.values.at(key) : fallback;
}

/// A list's entry, or else its one number.
inline double entryOr(const FilterStep& step, const char* key, int index, double fallback) {
    return step.lists.contains(key) ? step.lists.at(key).at(index) : numberOr(step, key, fallback);
}

inline std::string choiceOr(const FilterStep& step, const char* key, const char* fallback) {
    return step.choices.contains(key) ? step.choices.at(key) : fallback;
}

inline double sampleOf(const Exact& image, int x, int y, int channel) {
    return image
        .samples[(std::size_t(y) * image.format.width + x) * image.format.channels + channel];
}

/// Of `compute(x, y, channel)`.
template <typename Compute> Exact imageOf(const ImageFormat& format, const Compute& compute) {
    Exact image{format};
    for (int y = 0; y < format.height; ++y) {
        for (int x = 0; x < format.width; ++x) {
            for (int channel = 0; channel < format.channels; ++channel) {
                image.samples.push_back(compute(x, y, channel));
            }
        }
    }
    return image;
}

} // namespace txs::reference

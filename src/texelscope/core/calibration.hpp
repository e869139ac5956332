#pragma once

#include <string>
#include <vector>

#include "core/image.hpp"

namespace txs {

/// What ImageJ turns a stored u8 or u16 value into when it measures.
struct Calibration {
    /// ImageJ's number for the curve, such as 0 for a straight line.
    int function = 0;
    std::vector<double> coefficients{};
    /// Such as "HU". It may be empty.
    std::string unit{};
    /// Values under 0 become 0.
    bool zeroClip = false;
    /// The image is shown inverted, which optical density goes by.
    bool inverted = false;

    /// Whether it is a curve that we know for that type, with all of its coefficients.
    [[nodiscard]] bool suits(SampleType type) const;
    [[nodiscard]] double valueOf(double stored) const;
    /// Of each sample, as f32, which is what ImageJ's table of them holds.
    [[nodiscard]] Image applied(ImageView stored) const;
    bool operator==(const Calibration&) const = default;
};

} // namespace txs

#pragma once

#include "finders/plane.hpp"

namespace txs::finders {

/// A picture less its background, and how its nuclei stand against its noise.
struct Signal {
    /// Floats, which are near 0 in the background.
    Plane plane;
    /// Of the blur that it has had.
    double sigma = 0;
    /// From the darkest of the background that was taken off, to the lightest.
    double unevenness = 0;
    /// The deviation of the background, after that blur.
    double noise = 0;
    /// What lies above this is no background.
    double floor = 0;
    /// The median of what does, or 0 if nothing does.
    double brightness = 0;

    /// The floor is at least so many deviations.
    static constexpr double leastOverNoise = 4;

    /// `samples` are finite floats.
    static Signal of(const Plane& samples, double sigma, double leastFloor = 0);
};

/// As floats, with bright objects on a darker ground. What is missing or not finite becomes a gap,
/// and holds a background's value.
Plane finiteSamples(const Plane& plane, bool dark);

/// The value at that share of their order, which it changes. There is at least one.
float quantileAmong(std::span<float> values, double share);

} // namespace txs::finders

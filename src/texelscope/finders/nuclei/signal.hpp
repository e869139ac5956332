#pragma once

#include "finders/nuclei/background.hpp"

namespace txs::finders {

/// How a picture's background is taken off, and how its nuclei then stand against its noise.
struct Light {
    /// Of the blur that it has had.
    double sigma = 0;
    Levelling levelling{};
    /// Of the ground, over that background.
    float middle = 0;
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
};

/// A picture less its background.
struct Signal {
    /// Floats, which are near 0 in the background.
    Plane plane;
    Light light{};

    /// Works out the light. `samples` are finite floats, in memory.
    static Signal of(const Plane& samples, double sigma, double leastFloor = 0);
    /// Likewise where the `tissue`, and not the glass around it, is the ground of the nuclei.
    static Signal inTissue(const Plane& samples, const SpanMask& tissue, double sigma,
                           const Levelling& levelling);
    /// For a light that is known, and a plane of any size.
    static Signal under(const Light& light, const Plane& samples);
};

/// Some pixels of a signal, parted at Otsu's level.
struct Shades {
    double level = 0;
    /// The medians on each side of it.
    double dim = 0;
    double bright = 0;

    /// Zeros if they cannot be parted.
    static Shades of(const Plane& signal, const SpanMask& pixels);
};

/// As floats, with bright objects on a darker ground. What is not finite becomes a gap.
Plane brightSamples(const Plane& plane, bool dark);
/// A background's value, among such samples in memory.
float groundValueOf(const Plane& samples);
/// With that value in its gaps, which stay gaps.
Plane withGapsAt(float value, const Plane& samples);

} // namespace txs::finders

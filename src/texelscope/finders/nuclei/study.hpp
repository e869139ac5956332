#pragma once

#include <utility>
#include <vector>

#include "finders/nuclei/clumps.hpp"

namespace txs::finders {

/// All that is taken from a whole field. With these, a nucleus follows from the pixels near it.
struct Traits {
    Light light{};
    UsualSize rough{};
    /// Of the usual nucleus, once the clumps have been parted.
    double area = 0;
    /// The least mean of a nucleus, beside what the noise asks.
    double leastMean = 0;
    /// They lie in stained tissue, whose fibres and edges are as bright as they are.
    bool inTissue = false;
};

struct Study {
    Traits traits{};
    std::vector<SpanMask> nuclei{};
    /// By what share of its area the usual one falls short of an ellipse.
    double dent = 0;
};

/// Of bright samples in memory.
Study studyOf(const Plane& field);

std::vector<SpanMask> nucleiOf(const Clump& clump, const Traits& traits, Size frame);

/// Where the weights of some figures balance. There is at least one.
double weightedMedian(std::vector<std::pair<double, double>> figuresAndWeights);

} // namespace txs::finders

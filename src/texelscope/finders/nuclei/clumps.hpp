#pragma once

#include <functional>
#include <vector>

#include "finders/nuclei/seams.hpp"
#include "finders/nuclei/signal.hpp"

namespace txs::finders {

struct UsualSize {
    /// Of the largest disc in it.
    double radius = 0;
    double area = 0;
};

/// What is bright beside the nuclei around it, cut into pieces.
class Clumps {
public:
    /// The signal outlives it.
    Clumps(const Signal& signal, const UsualSize& usual);

    [[nodiscard]] std::size_t count() const { return outlines_.size(); }
    /// Gives each to `take` with its number, on any thread.
    void cutEach(const std::function<void(std::size_t index, Clump clump)>& take) &&;

private:
    const Signal& signal_;
    UsualSize usual_;
    LocalStep relative_;
    /// Each pixel as a share of the brightness of the nuclei around it.
    Plane shares_;
    std::vector<SpanMask> outlines_;
};

} // namespace txs::finders

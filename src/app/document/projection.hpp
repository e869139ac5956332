#pragma once

#include <cstdint>
#include <vector>

#include "core/image.hpp"

namespace txs::document {

enum class ProjectionKind : std::uint8_t { Mean, Maximum };

/// Each pixel's mean or maximum over the frames of a stack. NaN samples are left out.
class Projection {
public:
    explicit Projection(ProjectionKind kind) : kind_(kind) {}

    /// Throws Error if the frame's format is not that of the first.
    void add(ImageView frame);

    /// A mean is f32 in the frames' own units. A maximum keeps their sample type.
    [[nodiscard]] Image result() const;

private:
    ProjectionKind kind_;
    ImageFormat format_;
    std::vector<double> totals_;
    std::vector<std::uint32_t> counts_;
};

} // namespace txs::document

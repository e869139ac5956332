#pragma once

#include <cstdint>
#include <optional>

#include "device/projection.hpp"

namespace txs::engine {

using device::ProjectionKind;
enum class StackAxis : std::uint8_t { Z, T };

struct ProjectionSpec {
    ProjectionKind kind = ProjectionKind::Mean;
    /// With none, through all frames.
    std::optional<StackAxis> along{};
    /// A deviation divides by the number of frames less this.
    int ddof = 0;
    /// All frames of all inputs make one picture, which has the first input's name.
    bool ofAllInputs = false;
    bool operator==(const ProjectionSpec&) const = default;
};

} // namespace txs::engine

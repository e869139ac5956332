#pragma once

#include <optional>
#include <string>

#include "engine/projection/projection.hpp"

namespace txs::viewer {

struct Session;

/// Such as "maximum projection along Z".
std::string projectionName(const engine::ProjectionSpec& spec);

/// From now on each open stack gives way to its projections or, with none, shows its own frames.
void showProjection(Session& session, const std::optional<engine::ProjectionSpec>& spec);
/// Between the frames and their projection along that axis. Frames with no named axes run along
/// either.
void toggleProjection(Session& session, engine::StackAxis axis);

} // namespace txs::viewer

#pragma once

#include <optional>
#include <vector>

#include "finders/definition.hpp"

// Takes a finder's pixels through the keys that all finders share. The plane has had its blur.

namespace txs::finders {

/// In the order of their first pixels. Throws Error past limits::objectsInFrame.
std::vector<SpanMask> findObjects(Plane& plane, const Settings& settings);

/// The one that holds a pixel, whatever its size and however many others there are.
std::optional<SpanMask> objectAt(Plane& plane, const Settings& settings, int x, int y);

} // namespace txs::finders

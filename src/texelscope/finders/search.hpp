#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "finders/definition.hpp"

// Takes a finder's pixels through the keys that all finders share. The plane has had its blur.

namespace txs::finders {

/// In the order of their first pixels. Throws Error if they are too many.
std::vector<SpanMask> findObjects(Plane& plane, const Settings& settings);

/// The one that holds a pixel, whatever its size and however many others there are.
std::optional<SpanMask> objectAt(Plane& plane, const Settings& settings, int x, int y);

/// Throws Error, with that remedy, past limits::objectsInFrame, or in a vast frame past one for
/// each thousand pixels. With `partial` there may be more.
void checkObjectCount(std::size_t count, Size frame, bool partial, std::string_view remedy);

/// None is empty.
void sortByFirstPixels(std::vector<SpanMask>& objects);

} // namespace txs::finders

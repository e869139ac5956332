#pragma once

#include <cstdint>
#include <string>
#include <vector>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "core/geometry.hpp"

namespace txs::viewer {

/// One callback from GLFW. Events wait in a queue, so that a slow frame loses none.
struct InputEvent {
    enum class Kind : std::uint8_t { Move, Press, Release, Scroll, Key, Text, Drop, Close };

    Kind kind = Kind::Move;
    /// Where the pointer was, in the framebuffer's pixels.
    Point at{};
    /// A GLFW button, a GLFW key or a code point.
    int code = 0;
    int modifiers = 0;
    Point scroll{};
    std::vector<std::string> paths{};
};

} // namespace txs::viewer

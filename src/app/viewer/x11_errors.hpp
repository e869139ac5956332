#pragma once

namespace txs::viewer {

/// GLFW answers other programs' windows, for a drop or the clipboard. If that program has just
/// exited, Xlib would end this one too. Call it after glfwInit.
void surviveVanishedWindows();

} // namespace txs::viewer

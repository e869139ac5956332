#include <array>
#include <cctype>

#include "viewer/commands.hpp"

namespace txs::viewer {
namespace {

/// Empty for a key that no shortcut can name.
std::string keyName(int key) {
    constexpr auto named =
        std::to_array<std::pair<int, const char*>>({{GLFW_KEY_SPACE, "Space"},
                                                    {GLFW_KEY_ENTER, "Enter"},
                                                    {GLFW_KEY_ESCAPE, "Esc"},
                                                    {GLFW_KEY_TAB, "Tab"},
                                                    {GLFW_KEY_DELETE, "Delete"},
                                                    {GLFW_KEY_BACKSPACE, "Backspace"},
                                                    {GLFW_KEY_LEFT, "Left"},
                                                    {GLFW_KEY_RIGHT, "Right"},
                                                    {GLFW_KEY_UP, "Up"},
                                                    {GLFW_KEY_DOWN, "Down"},
                                                    {GLFW_KEY_HOME, "Home"},
                                                    {GLFW_KEY_END, "End"},
                                                    {GLFW_KEY_PAGE_UP, "PageUp"},
                                                    {GLFW_KEY_PAGE_DOWN, "PageDown"}});
    for (const auto& [code, name] : named) {
        if (code == key) {
            return name;
        }
    }
    if (key >= GLFW_KEY_F1 && key <= GLFW_KEY_F12) {
        return "F" + std::to_string(key - GLFW_KEY_F1 + 1);
    }
    const bool plain =
        (key >= GLFW_KEY_A && key <= GLFW_KEY_Z) || (key >= GLFW_KEY_0 && key <= GLFW_KEY_9);
    return std::string(plain ? 1 : 0, static_cast<char>(key));
}

const Command* withKeys(const std::string& chord) {
    for (const Command& candidate : commands()) {
        if ((" " + std::string(candidate.keys) + " ").find(" " + chord + " ") !=
            std::string::npos) {
            return &candidate;
        }
    }
    return nullptr;
}

} // namespace

const Command* commandFor(const InputEvent& event) {
    // Punctuation lies on other keys in other layouts, so it is matched by what it types.
    if (event.kind == InputEvent::Kind::Text) {
        const bool mark = event.code < 128 && std::ispunct(event.code) != 0;
        return mark ? withKeys(std::string(1, static_cast<char>(event.code))) : nullptr;
    }
    const std::string name = keyName(event.code);
    if (name.empty() || (event.modifiers & GLFW_MOD_SUPER) != 0) {
        return nullptr;
    }
    const std::string held = std::string((event.modifiers & GLFW_MOD_CONTROL) != 0 ? "Ctrl+" : "") +
                             ((event.modifiers & GLFW_MOD_ALT) != 0 ? "Alt+" : "");
    const Command* shifted =
        (event.modifiers & GLFW_MOD_SHIFT) != 0 ? withKeys(held + "Shift+" + name) : nullptr;
    // A capital P is still P.
    return shifted != nullptr ? shifted : withKeys(held + name);
}

} // namespace txs::viewer

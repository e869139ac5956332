#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry.hpp"

namespace txs::viewer {

/// A question in a dialog. Enter takes the first choice, and Esc the last.
struct Prompt {
    struct Choice {
        std::string label{};
        std::function<void()> action{};
        /// A further GLFW key that takes it.
        int key = 0;
    };
    std::string title{};
    std::string text{};
    std::vector<Choice> choices{};
};

struct FileRequest {
    enum class Kind : std::uint8_t { Open, OpenFolder, Save };
    Kind kind = Kind::Open;
    std::string title{};
    /// For Save: the name to offer, whose extension is added to a name that has none.
    std::string name{};
    std::string hint{};
    std::function<void(const std::string&)> chosen{};
};

/// A control that takes a file which is dropped on it.
struct DropTarget {
    /// In the window's pixels.
    Rect area{};
    std::function<void(const std::string&)> dropped{};
};

/// What a command asks of a panel, for its next frame.
enum class Ask : std::uint8_t {
    Nothing,
    Shortcuts,
    Palette,
    AddFilter,
    Rename,
    Class,
    PixelSize,
    ReadingOptions
};

/// The questions that wait for the user.
struct Dialogs {
    std::deque<Prompt> prompts;
    std::optional<FileRequest> fileRequest;
    Ask ask = Ask::Nothing;
    /// As of the latest layout.
    std::vector<DropTarget> dropTargets;

    /// Whether a command has asked for this, once.
    bool take(Ask wanted) {
        const bool asked = ask == wanted;
        ask = asked ? Ask::Nothing : ask;
        return asked;
    }
};

} // namespace txs::viewer

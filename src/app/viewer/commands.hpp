#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/projection/projection.hpp"
#include "viewer/input.hpp"

namespace txs::viewer {

struct Session;
struct WorkDevice;

/// One action. The menus, the toolbar, the keys, the palette, the shortcut sheet and docs/keys.md
/// all come from these.
struct Command {
    /// Its menu. One that starts with a space is left out of the menu itself.
    std::string_view menu{};
    std::string_view label{};
    /// Such as "Ctrl+Shift+Z". Spaces part alternatives, of which menus show the first.
    std::string_view keys{};
    std::function<void(Session&)> run{};
    /// Null means always.
    bool (*enabled)(const Session&) = nullptr;
    /// Null unless it is a switch.
    std::function<bool(const Session&)> checked{};

    [[nodiscard]] bool isSeparator() const { return label.empty(); }
    [[nodiscard]] std::string_view group() const { return menu.substr(menu.rfind(' ') + 1); }
    [[nodiscard]] std::string_view firstKey() const { return keys.substr(0, keys.find(' ')); }
    /// The label, and its key in brackets.
    [[nodiscard]] std::string hint() const;
};

std::span<const Command> commands();
/// In the order of the menu bar.
std::vector<std::string_view> menuNames();

/// By its label.
const Command& command(std::string_view label);

/// The command that a Key or Text event stands for, or null.
const Command* commandFor(const InputEvent& event);

/// How a panel reaches the parts of the session that it does not see. What it requests runs after
/// the frame, so that nothing changes under it, and a failure becomes a notice.
class Actions {
public:
    explicit Actions(Session& session) : session_(session) {}

    [[nodiscard]] bool enabled(const Command& it) const {
        return it.enabled == nullptr || it.enabled(session_);
    }
    [[nodiscard]] bool checked(const Command& it) const {
        return it.checked && it.checked(session_);
    }

    /// It runs if it is enabled then.
    void request(const Command& it);
    void request(std::function<void()> action) { requested_.push_back(std::move(action)); }
    void requestOpening(const std::string& path);
    void requestDevice(const WorkDevice& device);
    void requestProjection(const std::optional<engine::ProjectionSpec>& spec);
    void runRequested();

private:
    Session& session_;
    std::vector<std::function<void()>> requested_;
};

} // namespace txs::viewer

#pragma once

#include <optional>

#include "document/settings.hpp"
#include "viewer/canvas/crop_overlay.hpp"
#include "viewer/canvas/pixel_probe.hpp"
#include "viewer/input.hpp"
#include "viewer/session/evaluation.hpp"
#include "viewer/session/look.hpp"
#include "viewer/session/work.hpp"

namespace txs::viewer {

/// The pointer's work on the picture, and the handles and labels drawn over it.
class Canvas {
public:
    Canvas(Work& work, Look& look) : work_(work), look_(look) {}

    /// A pointer event that no panel has taken. Every Move comes here too.
    void handle(const InputEvent& event);

    /// A button that went down on the canvas is still down.
    [[nodiscard]] bool captured() const { return gesture_ != Gesture::None; }

    /// Within an ImGui frame.
    void annotate(const Evaluation& live, const document::Settings& settings);

    /// The pixels under the pointer, as of `annotate`.
    [[nodiscard]] const PixelUnder& pixel() const { return pixel_; }
    [[nodiscard]] Point pointerPlace() const { return at_; }
    /// One of GLFW's standard cursors, or 0 if the pointer is elsewhere.
    [[nodiscard]] int cursor() const { return cursor_; }

    /// True once after a right click that did not pan.
    bool takeMenuRequest();

private:
    enum class Gesture : std::uint8_t { None, Tool, Pan, Divider, Crop };

    [[nodiscard]] document::Pointer pointer() const;
    [[nodiscard]] bool onDivider() const;
    void press(int button);
    void release();

    Work& work_;
    Look& look_;
    Gesture gesture_ = Gesture::None;
    int button_ = 0;
    int modifiers_ = 0;
    Point at_;
    Point pressedAt_;
    bool menuRequested_ = false;
    PixelUnder pixel_;
    /// Under the pointer, as of `annotate`.
    ChosenObject object_;
    int cursor_ = 0;
    PixelProbe probe_;
    CropOverlay crop_{work_, look_};
};

} // namespace txs::viewer

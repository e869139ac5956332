#pragma once

#include "document/view.hpp"
#include "viewer/background/results.hpp"
#include "viewer/session/stack.hpp"

namespace txs::viewer {

enum class Layout : std::uint8_t { Single, BeforeAfter, Wipe, Difference };

/// How the picture is shown. None of it is saved, or changes a figure.
struct Look {
    document::View view;
    document::Display display;
    /// The window has yet to be set from the frame's histogram.
    bool contrastPending = false;
    /// What it was then set to. Any other window is the user's own.
    document::Interval openingWindow;
    bool histogramOfSelection = false;
    bool showDisagreement = false;
    bool scaleBar = true;
    ChosenObject chosenObject;
    Layout layout = Layout::Single;
    /// Where the divider is, as a share of the canvas.
    double split = 0.5;
    /// Side B, while `comparing`.
    Rival rival;

    [[nodiscard]] bool comparing() const {
        return layout == Layout::Wipe || layout == Layout::Difference;
    }
    /// The window's column at which the canvas is divided, if it is.
    [[nodiscard]] std::optional<int> divider() const;

    void autoContrast(const Results& results);
    /// Between one window for all channels, and a window and a colour for each.
    void toggleChannels(const Results& results);
    /// Whether a pending contrast takes a window for each of this frame's channels.
    [[nodiscard]] bool wantsWindows(const Frame& frame) const;
    /// Keeps the display fit for new results, while the user has `stack` open.
    void follow(const Results& before, const Results& now, const Stack& stack);
};

} // namespace txs::viewer

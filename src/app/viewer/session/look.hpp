#pragma once

#include "document/view.hpp"
#include "viewer/background/results.hpp"
#include "viewer/session/stack.hpp"

namespace txs::viewer {

enum class Layout : std::uint8_t { Single, BeforeAfter, Flip, Wipe, Difference };

/// Whether the frame is a picture in linear light.
bool showsLight(const Frame& frame);
/// Sets what follows from the frame's kind of file.
void suitToFile(document::Display& display, const Frame& frame);

/// At one place on the canvas. Each is one pixel, or empty where that place is off its picture.
struct PixelUnder {
    Rect inImage{};
    Rect inResult{};
};

/// How the picture is shown. None of it changes a figure.
struct Look {
    document::View view;
    document::Display display;
    /// The window has yet to be set from the frame's histogram.
    bool contrastPending = false;
    /// What it was then set to. Any other window is the user's own.
    document::Interval openingWindow;
    /// What the display was set to from a rough overview. Unless the user changes it, it is set
    /// again.
    std::optional<document::Display> guessed;
    /// A project's, to be used in place of that.
    std::optional<ProjectView> wanted;
    bool histogramOfSelection = false;
    bool showDisagreement = false;
    bool scaleBar = true;
    ChosenObject chosenObject;
    ObjectView objectView;
    /// The chain's `crop` step whose rectangle is to be dragged. The chain stops before it.
    std::optional<std::size_t> cropping;
    Layout layout = Layout::Single;
    /// Where the divider is, as a share of the canvas.
    double split = 0.5;
    /// The side that Flip shows.
    bool showsB = false;
    /// The difference's own exposure.
    double differenceStops = 0;
    /// Outside the difference too.
    bool marksWorst = false;

    [[nodiscard]] bool comparing() const {
        return layout == Layout::Flip || layout == Layout::Wipe || layout == Layout::Difference;
    }
    /// The window's column at which the canvas is divided, if it is.
    [[nodiscard]] std::optional<int> divider() const;

    /// Of the picture on screen.
    [[nodiscard]] double& exposure() {
        return layout == Layout::Difference ? differenceStops : display.exposure;
    }
    void autoContrast(const Results& results);
    /// Between one window for all channels, and a window and a colour for each.
    void toggleChannels(const Results& results);
    /// Whether a pending contrast takes a window for each of this frame's channels.
    [[nodiscard]] bool wantsWindows(const Frame& frame) const;
    /// For a project. Nothing until there is a window.
    [[nodiscard]] std::optional<ProjectView> stored(const std::vector<std::string>& columns) const;
    /// Keeps the display fit for new results, while the user has `stack` open.
    void follow(const Results& before, const Results& now, const Stack& stack);
};

} // namespace txs::viewer

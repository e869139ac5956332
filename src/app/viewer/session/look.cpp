#include "viewer/session/look.hpp"

#include "io/image/format.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace txs::viewer {
namespace {

/// In 8 bits. A frame that is darker all over is labels, or too dim to be seen as it is.
constexpr double leastWhiteOfPhoto = 64;

/// The top of the window that the frame would get with no filter, from an even sample of it.
double storedWhite(const Results& results) {
    constexpr int mostSteps = 256;
    const Sharpened* large = results.sharpenedOf(results.source);
    const ImageView pixels =
        large != nullptr ? large->overview->pixels.view() : results.frame->pixels;
    const MissingSamples& missing =
        large != nullptr ? large->overview->missing : results.frame->missing;
    const ImageFormat& format = pixels.format;
    std::vector<double> values{-HUGE_VAL};
    for (int y = 0; y < format.height; y += format.height / mostSteps + 1) {
        for (int x = 0; x < format.width; x += format.width / mostSteps + 1) {
            for (int channel = 0; channel < std::min(format.colorChannels(), 3); ++channel) {
                const double value = sampleAt(pixels, x, y, channel);
                if (std::isfinite(value) && !lacksSample(missing, x, y, channel)) {
                    values.push_back(value);
                }
            }
        }
    }
    const auto top = values.end() - 1 - std::ssize(values) / 1000;
    std::nth_element(values.begin(), top, values.end());
    return *top;
}

/// A picture that its filters darken must look darker. Other data is shown on its own range.
void keepDarkening(document::Display& display, const Results& results) {
    const ImageFormat& stored = results.frame->pixels.format;
    const ImageFormat& format = results.processed->format;
    const bool photograph = stored.colorChannels() == 3 && !stored.dataChannels;
    if (results.processed == results.source || (!photograph && stored.type != SampleType::U8)) {
        return;
    }
    const double white = storedWhite(results) * fullScale(format.type) / fullScale(stored.type);
    if (format.type == SampleType::U8 && white >= leastWhiteOfPhoto) {
        display.window = {0, 255};
    } else if (format.type == stored.type) {
        display.window.high = std::max(display.window.high, white);
    }
}

void chooseContrast(Look& look, const Results& results) {
    const ImageFormat& format = results.processed->format;
    document::Display& display = look.display;
    const document::Interval values = results.histogram->extent(display.channel);
    // A filter can carry 12-bit data right out of the window, as `invert` does.
    const bool lost = format.type != SampleType::U8 && !look.histogramOfSelection &&
                      (values.low > display.window.high || values.high < display.window.low);
    // A dark 8-bit frame stays stretched only while it is dark.
    const bool automatic =
        look.contrastPending || (format.type == SampleType::U8 && !look.histogramOfSelection &&
                                 display.window == look.openingWindow && display.window.high < 255);
    if (look.contrastPending && showsLight(*results.frame)) {
        // As a renderer means it: 1 is white, whatever the highlights reach.
        display.window = {0, 1};
    } else if (automatic && format.type == SampleType::U8 && values.high >= leastWhiteOfPhoto) {
        // Photographs look as they do elsewhere. Label images and dark frames are stretched.
        display.window = {0, 255};
    } else if (automatic || (lost && !showsLight(*results.frame))) {
        look.autoContrast(results);
        if (automatic) {
            keepDarkening(display, results);
        }
    }
    if (automatic) {
        look.openingWindow = display.window;
    }
    look.contrastPending = false;
}

void chooseWindows(Look& look, const Results& results) {
    document::Display& display = look.display;
    if (look.contrastPending && results.windows) {
        const bool fresh = display.channels.empty();
        display.separate(results.processed->format, results.frame->labels(), *results.windows);
        if (fresh && showsLight(*results.frame)) {
            // A render's further channels, such as depth, would drown its colours.
            const auto red =
                static_cast<std::size_t>(*engine::linearPictureAt(results.frame->info()));
            for (std::size_t index = 0; index < display.channels.size(); ++index) {
                document::ChannelDisplay& own = display.channels[index];
                own.shown = index >= red && index < red + 3;
                own.window = own.shown ? document::Interval{0, 1} : own.window;
            }
        }
        look.contrastPending = false;
    }
}

/// Whether a filter has carried the active channel's values right out of its window.
bool leavesWindow(const Look& look, const Results& before, const Results& now) {
    const document::Interval values = now.histogram->extent(look.display.activeChannel());
    const document::Interval window = look.display.activeWindow();
    return before.histogram && before.histogram->values != now.histogram->values &&
           !look.histogramOfSelection && (values.low > window.high || values.high < window.low);
}

/// A microscope's channels have nothing to do with one another's range.
bool suits(const document::Display& display, const ImageFormat& format) {
    return display.channels.empty() ? !format.dataChannels || format.channels == 1
                                    : std::ssize(display.channels) == format.colorChannels();
}

document::Display displayFrom(const ProjectView& view, document::Display display) {
    display.window = {view.window[0], view.window[1]};
    display.channels.clear();
    for (const ProjectView::Channel& channel : view.channels) {
        display.channels.push_back(
            {{channel.window[0], channel.window[1]}, channel.color, channel.shown});
    }
    display.active = 0;
    display.channel = -1;
    if (view.channels.empty() || view.channel < std::ssize(view.channels)) {
        display.show(view.channel);
    }
    const auto* const map = std::ranges::find(document::colorMapNames, view.map);
    display.map = static_cast<document::ColorMap>(
        map != document::colorMapNames.end() ? map - document::colorMapNames.begin() : 0);
    display.exposure = std::clamp(view.exposure, -document::mostStops, document::mostStops);
    return display;
}

} // namespace

bool showsLight(const Frame& frame) {
    return engine::linearPictureAt(frame.info()).has_value();
}

void suitToFile(document::Display& display, const Frame& frame) {
    display.srgb = showsLight(frame);
    display.premultiplied = io::holdsLinearLight(frame.info());
    display.exposure = 0;
}

std::optional<int> Look::divider() const {
    if (layout != Layout::BeforeAfter && layout != Layout::Wipe) {
        return std::nullopt;
    }
    return view.canvas().x + static_cast<int>(split * view.canvas().width);
}

void Look::autoContrast(const Results& results) {
    if (results.histogram) {
        display.activeWindow() = results.histogram->autoWindow(display.activeChannel());
        display.exposure = 0;
    }
}

void Look::toggleChannels(const Results& results) {
    if (!results.processed) {
        return;
    }
    const ImageFormat& format = results.processed->format;
    if (display.channels.empty()) {
        const std::vector<engine::Window> same(static_cast<std::size_t>(format.channels),
                                               {display.window.low, display.window.high});
        display.separate(format, results.frame->labels(), same);
    } else if (suits({}, format)) {
        display.join();
    }
}

bool Look::wantsWindows(const Frame& frame) const {
    return contrastPending &&
           (!display.channels.empty() || engine::startsAsComposite(frame.format(), frame.labels()));
}

std::optional<ProjectView> Look::stored(const std::vector<std::string>& columns) const {
    if (wanted || contrastPending) {
        return wanted;
    }
    const auto ends = [](document::Interval window) {
        return window.width() > 0 && std::isfinite(window.width())
                   ? ProjectView::Window{window.low, window.high}
                   : ProjectView::Window{0, 1};
    };
    ProjectView saved{.window = ends(display.window),
                      .channel = display.channel,
                      .map = document::colorMapNames.at(static_cast<std::size_t>(display.map)),
                      .exposure = display.exposure,
                      .columns = columns};
    for (const document::ChannelDisplay& channel : display.channels) {
        saved.channels.push_back({ends(channel.window), channel.color, channel.shown});
    }
    return saved;
}

void Look::follow(const Results& before, const Results& now, const Stack& stack) {
    if (before.source && before.frame->format().type != now.frame->format().type) {
        contrastPending = true;
    }
    // The window of 8-bit samples would show the floats that `stains` gives as black.
    if (before.processed && now.processed &&
        before.processed->format.type != now.processed->format.type) {
        contrastPending = true;
    }
    if (!before.source) {
        suitToFile(display, *now.frame);
    } else if (showsLight(*before.frame) != showsLight(*now.frame)) {
        suitToFile(display, *now.frame);
        contrastPending = true;
    }
    if (wanted && now.processed && now.frame == stack.frame()) {
        display = displayFrom(*std::exchange(wanted, std::nullopt), display);
        contrastPending = false;
    }
    if (now.processed && !suits(display, now.processed->format)) {
        display.join();
        contrastPending = true;
    }
    display.inverted = now.frame->info().metadata.inverted;
    if (now.processed && display.channel >= now.processed->format.channels) {
        display.channel = -1;
    }
    const Sharpened* large = now.sharpenedOf(now.processed);
    const bool rough = large != nullptr && large->rough;
    if (guessed && !rough) {
        contrastPending = std::exchange(guessed, std::nullopt) == display || contrastPending;
    }
    const bool guessing = rough && (contrastPending || guessed == display);
    const bool edited = now.histogramFrame.lock() == before.histogramFrame.lock() &&
                        now.histogram != before.histogram;
    if (now.processed && now.histogram && now.histogramFrame.lock() == stack.frame() &&
        (contrastPending || (edited && !stack.playing))) {
        if (wantsWindows(*now.frame)) {
            chooseWindows(*this, now);
        } else if (display.channels.empty()) {
            chooseContrast(*this, now);
        } else {
            contrastPending = leavesWindow(*this, before, now);
        }
    }
    if (guessing) {
        guessed = display;
    }
}

} // namespace txs::viewer

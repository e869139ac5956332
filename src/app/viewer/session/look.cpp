#include "viewer/session/look.hpp"

namespace txs::viewer {
namespace {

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
    if (automatic && format.type == SampleType::U8 && values.high >= 64) {
        // Photographs look as they do elsewhere. Label images and dark frames are stretched.
        display.window = {0, 255};
    } else if (automatic || lost) {
        look.autoContrast(results);
    }
    if (automatic) {
        look.openingWindow = display.window;
    }
    look.contrastPending = false;
}

} // namespace

std::optional<int> Look::divider() const {
    if (layout != Layout::BeforeAfter && layout != Layout::Wipe) {
        return std::nullopt;
    }
    return view.canvas().x + static_cast<int>(split * view.canvas().width);
}

void Look::autoContrast(const Results& results) {
    if (results.histogram) {
        display.window = results.histogram->autoWindow(display.channel);
    }
}

void Look::showChannel(int channel, const Results& results) {
    display.channel = channel;
    // A microscope's channels have nothing to do with one another's range.
    if (results.frame && results.frame->image.format().dataChannels) {
        autoContrast(results);
    }
}

void Look::follow(const Results& before, const Results& now, const Stack& stack) {
    if (before.source && before.source->format.type != now.source->format.type) {
        contrastPending = true;
    }
    display.inverted = now.frame->info.displayInverted;
    if (now.processed && display.channel >= now.processed->format.channels) {
        display.channel = -1;
    }
    const bool edited = now.histogramFrame.lock() == before.histogramFrame.lock() &&
                        now.histogram != before.histogram;
    if (now.processed && now.histogram && now.histogramFrame.lock() == stack.frame() &&
        (contrastPending || (edited && !stack.playing))) {
        chooseContrast(*this, now);
    }
}

} // namespace txs::viewer

#include "viewer/session/session.hpp"

#include <limits>
#include <utility>

#include "gl/plumbing/context.hpp"
#include "viewer/session/opening.hpp"
#include "viewer/session/recovery.hpp"

namespace txs::viewer {
namespace {

constexpr double shaderCheckSeconds = 0.25;

bool namesShaderFile(const FilterChain& chain) {
    return std::any_of(chain.begin(), chain.end(), [](auto& step) { return !step.file.empty(); });
}

bool watchesShaders(const Session& session) {
    return namesShaderFile(session.document().recipe.chain) ||
           (session.comparing() && namesShaderFile(session.rival.chain));
}

Request requestFor(const Session& session) {
    if (!session.stack) {
        return {};
    }
    Request request{.frame = session.stack->frame(),
                    .items = session.document().items,
                    .recipe = session.document().recipe,
                    .disagreement = session.showDisagreement,
                    .sums = session.settings.panels && session.settings.rightTab == "Sums",
                    .dragging = session.tools.dragging()};
    request.recipe.chain = session.shaders.resolve(request.recipe.chain);
    const document::Item* selected = session.editor.selected();
    if (selected != nullptr && session.histogramOfSelection && !session.contrastPending) {
        request.histogramRegion = selected->id;
    }
    if (session.comparing()) {
        request.rival = session.rival;
        request.rival->chain = session.shaders.resolve(session.rival.chain);
    }
    return request;
}

void chooseContrast(Session& session, const Results& results) {
    const ImageFormat& format = results.processed->format;
    document::Display& display = session.display;
    const document::Interval values = results.histogram->extent(display.channel);
    // A filter can carry 12-bit data right out of the window, as `invert` does.
    const bool lost = format.type != SampleType::U8 && !session.histogramOfSelection &&
                      (values.low > display.window.high || values.high < display.window.low);
    // A dark 8-bit frame stays stretched only while it is dark.
    const bool automatic = session.contrastPending ||
                           (format.type == SampleType::U8 && !session.histogramOfSelection &&
                            display.window == session.openingWindow && display.window.high < 255);
    if (automatic && format.type == SampleType::U8 && values.high >= 64) {
        // Photographs look as they do elsewhere. Label images and dark frames are stretched.
        display.window = {0, 255};
    } else if (automatic || lost) {
        autoContrast(session);
    }
    if (automatic) {
        session.openingWindow = display.window;
    }
    session.contrastPending = false;
}

void accept(Session& session, std::shared_ptr<const Results> results) {
    const std::shared_ptr<const Results> before =
        std::exchange(session.results, std::move(results));
    const Results& now = *session.results;
    if (!now.failure.empty() && now.failure != before->failure) {
        session.notices.post(Severity::Failure, now.failure);
    }
    if (!now.chainError.empty() && now.chainError != before->chainError) {
        // The canvas shows it for as long as it lasts. An editor's terminal can jump to the line.
        std::fprintf(stderr, "texelscope: %s\n", now.chainError.c_str());
    }
    if (!now.source || !session.stack) {
        return;
    }
    if (before->source && before->source->format.type != now.source->format.type) {
        session.contrastPending = true;
    }
    session.display.inverted = now.frame->info.displayInverted;
    if (now.processed && session.display.channel >= now.processed->format.channels) {
        session.display.channel = -1;
    }
    const bool edited = now.histogramFrame.lock() == before->histogramFrame.lock() &&
                        now.histogram != before->histogram;
    if (now.processed && now.histogram && now.histogramFrame.lock() == session.stack->frame() &&
        (session.contrastPending || (edited && !session.stack->playing))) {
        chooseContrast(session, now);
    }
}

/// Every frame is shown, however long it takes.
bool readyToPlay(const Session& session) {
    return session.stack && session.stack->playing && session.settled();
}

} // namespace

Session::Session(const ViewerOptions& given, document::Settings remembered, GLFWwindow* handle)
    : options(given), window(handle), renderer(gl::driverInfo().renderer),
      settings(std::move(remembered)),
      evaluator(handle, given.textureLimit, given.threads, given.timeline),
      tasks([this](const std::string& message) { notices.post(Severity::Failure, message); }) {
    const auto warn = [this](const std::string& line) { notices.post(Severity::Warning, line); };
    options.read.warn = warn;
    options.regionOptions.notice = warn;
    tools.snapping = settings.snapping;
}

bool Session::settled() const {
    return opening.expired() && (!stack || (!stack->loading() && results->serial == requestSerial &&
                                            results->complete && request.frame == stack->frame()));
}

void Session::attempt(const std::function<void()>& action) {
    try {
        action();
    } catch (const std::exception& error) {
        notices.post(Severity::Failure, messageOf(error));
    }
}

void autoContrast(Session& session) {
    if (session.results->histogram) {
        session.display.window = session.results->histogram->autoWindow(session.display.channel);
    }
}

bool update(Session& session) {
    const double now = nowSeconds();
    bool changed = session.tasks.collect();
    if (session.stack && session.stack->update()) {
        followRegions(session);
        changed = true;
    }
    if (auto results = session.evaluator.take()) {
        accept(session, std::move(results));
        changed = true;
    }
    if (readyToPlay(session) && now >= session.stack->nextFrameTime) {
        Stack& stack = *session.stack;
        const double period = 1.0 / stack.framesPerSecond;
        stack.nextFrameTime = std::max(stack.nextFrameTime + period, now + period / 2);
        stack.step(1);
    }
    if (watchesShaders(session) && now >= session.nextShaderCheck) {
        session.nextShaderCheck = now + shaderCheckSeconds;
        changed = session.shaders.reload(session.document().recipe.chain) || changed;
        changed = session.shaders.reload(session.rival.chain) || changed;
    }
    if (Request request = requestFor(session); request != session.request) {
        session.request = request;
        session.requestTime = now;
        session.requestSerial = session.evaluator.submit(std::move(request));
    }
    keepAutosave(session);
    return session.notices.update() || changed;
}

double nextUpdateTime(const Session& session) {
    double next = std::numeric_limits<double>::infinity();
    const auto consider = [&](bool applies, double time) {
        next = applies ? std::min(next, time) : next;
    };
    consider(readyToPlay(session), session.stack ? session.stack->nextFrameTime : 0);
    consider(watchesShaders(session), session.nextShaderCheck);
    consider(autosaveIsDue(session), session.recovery.nextWrite);
    for (const Notice& notice : session.notices.current()) {
        consider(true, notice.until);
    }
    return next;
}

} // namespace txs::viewer

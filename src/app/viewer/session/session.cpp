#include "viewer/session/session.hpp"
#include "filters/user_shader.hpp"
#include "viewer/session/shaders.hpp"

#include <limits>
#include <utility>

#include "measures/findings.hpp"
#include "viewer/session/labels.hpp"
#include "viewer/session/objects.hpp"
#include "viewer/session/options.hpp"

namespace txs::viewer {
namespace {

constexpr double shaderCheckSeconds = 0.25;

bool namesShaderFile(const FilterChain& chain) {
    return std::any_of(chain.begin(), chain.end(), [](auto& step) { return !step.file.empty(); });
}

/// The frame that a command takes a single image for, if anything keeps to that one.
std::optional<std::size_t> frameOfImage(const document::Document& document,
                                        const std::string& path) {
    io::RegionSet set{.marks = document.marks};
    for (auto item = document.items.begin(); set.regions.size() < document.items.census().framed;
         ++item) {
        if (!item->whole()->frames->isEvery()) {
            set.regions.push_back(*item->whole());
        }
    }
    const std::unique_ptr<io::RegionSource> framed = io::openFramedSet(set);
    if (!framed) {
        return std::nullopt;
    }
    const auto here = framed->regionsFor({.imagePath = path, .frames = 1});
    std::optional<std::size_t> frame;
    for (const Mark& mark : here->marks) {
        frame = std::max(frame, mark.frames->only);
    }
    return here->regions.empty() ? frame : here->regions.front().frames->only;
}

} // namespace

Session::Session(const ViewerOptions& given, document::Settings remembered, Host surroundings)
    : options(given), host(std::move(surroundings)), settings(std::move(remembered)),
      live(given, host.shareContext()),
      tasks([this](const std::string& message) { notices.post(Severity::Failure, message); }) {
    const auto warn = [this](const std::string& line) { notices.post(Severity::Warning, line); };
    options.read.warn = warn;
    options.regionOptions.notice = warn;
    options.regionOptions.usesMarks = true;
    // As part of the work it can be changed, undone and saved.
    givenSetup = {options.regionRecipe, options.read.pixelSize};
    leavePixelSizeToWork(options.read);
    work.editor.reset({}, {}, {}, givenSetup);
    work.project.saved = work.document();
    work.byPosition = options.regionOptions.positions;
    givenOptions = engine::spellOptions({.read = options.read, .regions = options.regionOptions});
    work.shownOptions = [this] {
        return engine::storedOptions(restoring ? *restoring : optionsOnScreen(*this));
    };
    work.shownView = [this] { return look.stored(settings.columns); };
    work.tools.wand = [this](Point at) { pickObject(*this, at); };
    try {
        const measures::Columns known(settings.columns);
    } catch (const Error&) {
        settings.columns = document::Settings().columns;
    }
    work.tools.snapping = settings.snapping;
    work.tools.drawn = [this] {
        dialogs.ask = work.editor.fresh.className ? Ask::Class : Ask::Nothing;
    };
}

bool Session::watchesShaders() const {
    return namesShaderFile(work.document().allSteps());
}

Request Session::request() {
    if (!work.stack) {
        return {};
    }
    Request request{.frame = work.stack->frame(),
                    .items = measured_.of(*this),
                    .recipe = work.recipe(),
                    .device = live.device,
                    .columns = measures::Columns(settings.columns),
                    .disagreement = look.showDisagreement,
                    .sums = showsPanel("Sums"),
                    .dragging = work.tools.dragging()};
    if (look.cropping) {
        request.recipe.chain.resize(*look.cropping);
    }
    request.setup = work.setup();
    request.objectView = showsPanel("Objects") ? look.objectView : ObjectView{};
    request.byPosition = work.byPosition;
    if (const Mark* line = showsPanel("Line") ? work.line() : nullptr) {
        request.line = work.editor.placed(*line);
    }
    request.windows = look.wantsWindows(*request.frame);
    request.histogramChannel = look.display.channels.empty() ? -1 : look.display.activeChannel();
    const document::Item* selected = work.editor.selected();
    if (selected != nullptr && look.histogramOfSelection && !look.contrastPending) {
        request.histogramRegion = selected->id;
    }
    request.scored = scoring.subject();
    request.rival = comparing.rival(*this);
    request.passes = passQuestions(*this);
    request.sight = sight();
    request.showsSource = request.frame->pyramid && look.layout == Layout::BeforeAfter;
    return request;
}

document::Sight Session::sight() const {
    return work.stack && work.frame()->pyramid ? document::Sight::of(look.view) : document::Sight();
}

bool Session::ask() {
    Request wanted = request();
    if (const FilterChain& chain = wanted.recipe.chain;
        wanted.frame && wanted.frame->pyramid && wanted.frame->fitsInMemory() &&
        (wanted.rival || wanted.scored || engine::hasShader(chain) || readsPrevious(chain))) {
        work.stack->holdWhole();
    }
    const bool changed = live.exact.update(
        wanted, {tasks, options.threads,
                 [this](const FilterChain& chain) { return deviceFor(chain); }, options.read.warn});
    live.ask(std::move(wanted));
    return changed;
}

void Session::accept(std::shared_ptr<const Results> results) {
    const std::shared_ptr<const Results> before = std::exchange(live.results, std::move(results));
    const Results& now = *live.results;
    if (!now.failure.empty() && now.failure != before->failure) {
        notices.post(Severity::Failure, now.failure);
    }
    if (!now.chainError.empty() && now.chainError != before->chainError) {
        // The canvas shows it for as long as it lasts. An editor's terminal can jump to the line.
        std::fprintf(stderr, "texelscope: %s\n", now.chainError.c_str());
    }
    if (const std::string& error = now.comparison.error;
        !error.empty() && error != before->comparison.error) {
        std::fprintf(stderr, "texelscope: %s\n", error.c_str());
    }
    if (now.score && !now.score->error.empty() &&
        (!before->score || before->score->error != now.score->error)) {
        notices.post(Severity::Failure, now.score->error);
    }
    if (now.source && work.stack) {
        look.follow(*before, now, *work.stack);
    }
}

/// No frame is left before it has been shown. A video does not wait for the histogram too.
bool Session::readyToPlay() const {
    if (!work.stack || !work.stack->playing) {
        return false;
    }
    const bool drawn = !work.stack->loading() && live.results->frame == work.stack->frame() &&
                       live.results->processed;
    return shown() || (drawn && work.stack->ownRate());
}

bool Session::shown() const {
    return work.opening.expired() && (!work.stack || (!work.stack->loading() && live.answered() &&
                                                      live.request.frame == work.stack->frame() &&
                                                      live.request.sight == sight()));
}

bool Session::settled() const {
    return shown() && !live.exact.busy();
}

DeviceOpener Session::deviceFor(const FilterChain& chain, const measures::Columns& columns) const {
    const WorkDevice device = live.deviceOn(work.frame(), chain);
    device.checkCanRun(chain);
    const bool able = device.can().covers(measures::abilitiesFor(columns));
    return openerOf(able ? device : WorkDevice{},
                    {.threads = options.threads, .textureLimit = options.textureLimit},
                    host.shareContext);
}

void Session::followPlane() {
    if (!work.byPosition || !work.stack) {
        if (std::exchange(plane_, std::nullopt)) {
            work.editor.keepToPlane(nullptr);
        }
    } else if (!plane_ || plane_->lock() != work.stack->frame()) {
        plane_ = work.stack->frame();
        work.editor.keepToPlane([this](const StackPosition& at) { return work.isHere(at); });
    }
}

void Session::followFrame() {
    const Frame* frame = work.frame();
    if (frame == nullptr || frame->info().frames > 1) {
        work.editor.keepToFrame(frame != nullptr ? std::optional(frame->index) : std::nullopt);
        numbered_ = {};
    } else if (std::pair now(frame->path, work.editor.revision()); now != numbered_) {
        numbered_ = std::move(now);
        work.editor.keepToFrame(frameOfImage(work.document(), frame->path));
    }
}

bool Session::update() {
    const double now = nowSeconds();
    bool changed = tasks.collect();
    if (const auto before = work.stack ? work.stack->frame() : nullptr;
        before && work.stack->update()) {
        followReload(*this, *before);
        followLabels(work, notices);
        changed = true;
    }
    work.editor.givenRule = options.regionOptions.rule;
    if (const FilterChain& chain = work.document().recipe.chain;
        look.cropping &&
        (!work.stack || *look.cropping >= chain.size() || chain[*look.cropping].name != "crop")) {
        look.cropping.reset();
    }
    followPlane();
    followFrame();
    changed = zoomToGivenLevel(*this) || changed;
    resumeTraces(*this);
    if (auto results = live.evaluator.take()) {
        accept(std::move(results));
        changed = true;
    }
    if (readyToPlay() && now >= work.stack->nextFrameTime) {
        work.stack->advance(now, filters::remembersFrames(live.request.recipe.chain));
    }
    if (live.answered()) {
        advanceShaderTime(work, now);
    }
    if (watchesShaders() && now >= nextShaderCheck_) {
        nextShaderCheck_ = now + shaderCheckSeconds;
        changed = work.shaders.reload(work.document().allSteps()) || changed;
    }
    changed = reloading.update(*this, now) || changed;
    changed = comparing.update(*this) || changed;
    scoring.follow(work, options.regionOptions);
    changed = browsing.update(*this) || changed;
    changed = ask() || changed;
    changed = live.noticeSlowness(measuring.secondsRunning()) || changed;
    if (autosaves()) {
        recovery.keep();
    }
    return notices.update() || changed;
}

double Session::nextUpdateTime() const {
    double next = std::numeric_limits<double>::infinity();
    const auto consider = [&](bool applies, double time) {
        next = applies ? std::min(next, time) : next;
    };
    consider(readyToPlay(), work.stack ? work.stack->nextFrameTime : 0);
    // The last layout may have moved the view.
    consider(live.request.sight != sight(), 0);
    consider(watchesShaders(), nextShaderCheck_);
    consider(true, reloading.nextLook(*this));
    consider(autosaves(), recovery.nextWrite());
    for (const Notice& notice : notices.current()) {
        consider(true, notice.until);
    }
    return next;
}

} // namespace txs::viewer

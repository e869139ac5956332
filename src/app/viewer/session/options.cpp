#include "viewer/session/options.hpp"

#include <fmt/core.h>

#include "io/paths.hpp"
#include "viewer/background/batch_task.hpp"
#include "viewer/session/labels.hpp"
#include "viewer/session/opening.hpp"
#include "viewer/session/saving.hpp"

namespace txs::viewer {
namespace {

bool hasTraces(const engine::JobOptions& options) {
    return options.table.trace.any() || options.table.interval;
}

/// Reads again what is open, and then what has failed to open.
void reopen(Session& session, bool regionsToo) {
    Work& work = session.work;
    const auto retry = [&session, failed = session.failedRequest] {
        if (failed) {
            open(session, *failed);
        }
    };
    if (!work.stack || work.stack->inputs()->isBlank()) {
        retry();
        return;
    }
    OpenRequest request{.paths = work.stack->given(),
                        .projection = work.stack->stored().projection,
                        .position = work.stack->position()};
    if (regionsToo && work.labels) {
        const std::vector<std::string> files = work.labels->files.paths();
        request.regions = files.front();
        request.moreRegions = {files.begin() + 1, files.end()};
        dropLabels(work);
        work.editor.reset(work.document().recipe, {}, {}, work.document().setup);
    }
    open(session, request, retry);
}

} // namespace

engine::JobOptions optionsOnScreen(const Session& session) {
    const Work& work = session.work;
    engine::JobOptions options{.read = session.options.read,
                               .regionRecipe = work.document().setup.withoutIdleParts(),
                               .recipe = work.recipe()};
    options.read.pixelSize = work.document().setup.pixelSize;
    if (work.perImage()) {
        options.regionFile = work.labels->files.first()->path();
        options.regions = session.options.regionOptions;
    } else {
        options.regions.positions = work.byPosition;
    }
    options.setProjection(work.frame()->projection);

    const document::TraceChoice traces = session.measuring.shownChoice();
    options.table.trace = {traces.background, traces.baseline};
    options.table.interval = traces.interval;
    if (const measures::Columns columns = tableColumns(session);
        columns != withDefaultColumns({}) || hasTraces(options)) {
        options.table.columns = columns;
    }
    const WorkDevice device = session.live.deviceOn(work.frame(), options.recipe.chain);
    options.device.kind = &device.kind();
    options.device.number = device.number;
    return options;
}

void leavePixelSizeToWork(io::ReadOptions& read) {
    if (read.pixelSize && !read.pixelSize->defersToFile()) {
        read.pixelSize.reset();
    }
}

void useOptions(ViewerOptions& viewer, const engine::JobOptions& options) {
    io::ReadOptions& read = viewer.read;
    io::RegionOptions& regions = viewer.regionOptions;
    engine::JobOptions next = options;
    next.read.warn = read.warn;
    next.read.threads = read.threads;
    leavePixelSizeToWork(next.read);
    next.regions.notice = regions.notice;
    next.regions.usesMarks = true;
    read = std::move(next.read);
    regions = std::move(next.regions);
}

bool isReadingOption(const engine::OptionField& field) {
    using engine::OptionGroup;
    return (field.group == OptionGroup::Frames || field.group == OptionGroup::Reading ||
            field.group == OptionGroup::RegionFile) &&
           !field.label.empty() && field.flag != "--pixel-size";
}

engine::OptionTexts readingOptions(const Session& session) {
    return engine::spellOptions(
        {.read = session.options.read, .regions = session.options.regionOptions});
}

void changeReadingOptions(Session& session, const engine::OptionTexts& texts) {
    const engine::JobOptions options = engine::parseOptions(texts);
    const engine::OptionTexts before = readingOptions(session);
    const engine::OptionTexts after = engine::spellOptions(options);
    std::vector<std::string> changed;
    bool regionsToo = false;
    for (const engine::OptionField& field : engine::optionTable()) {
        if (isReadingOption(field) && before.all(field.flag) != after.all(field.flag)) {
            changed.emplace_back(field.flag);
            regionsToo = regionsToo || field.group == engine::OptionGroup::RegionFile;
        }
    }
    // Not before the user has agreed, or exports would be read otherwise than the screen.
    const auto apply = [&session, options, after, changed, regionsToo] {
        for (const std::string& flag : changed) {
            session.givenOptions.options.erase(flag);
            if (after.has(flag)) {
                session.givenOptions.set(flag, after.text(flag));
            }
        }
        useOptions(session.options, options);
        reopen(session, regionsToo);
    };
    const Work& work = session.work;
    const bool losesEdits =
        regionsToo && work.labels && (work.labelsUnsaved() || work.editor.edited());
    losesEdits ? afterSettlingWork(session, apply) : apply();
}

void restoreView(Session& session, const engine::JobOptions& options,
                 const std::optional<ProjectView>& view) {
    if (view) {
        try {
            const measures::Columns known(view->columns);
            session.settings.columns = view->columns;
        } catch (const Error& error) {
            session.notices.post(Severity::Warning, error.what());
        }
    }
    session.look.wanted = view;
    if (options.along == engine::Along::Inputs) {
        session.restoring = options;
        projectFrames(session, *options.projection, [&session, view] {
            session.restoring.reset();
            session.look.wanted = view;
        });
    } else if (hasTraces(options)) {
        session.restoring = options;
    }
}

bool zoomToGivenLevel(Session& session) {
    const Frame* frame = session.work.frame();
    if (session.options.read.level == 0 || frame == nullptr || session.look.view.canvas().empty() ||
        !session.work.opening.expired()) {
        return false;
    }
    const std::size_t level = std::exchange(session.options.read.level, 0);
    session.givenOptions.options.erase("--level");
    const std::vector<Size>& levels = frame->info().levels;
    if (level >= levels.size()) {
        session.notices.post(
            Severity::Failure,
            fmt::format("{}: it has no level {}, so it is shown whole", frame->path, level));
        return true;
    }
    const double scale = document::scaleOfLevel(levels.front(), levels[level]);
    document::View& view = session.look.view;
    view.setBounds(view.canvas(), frame->format().size());
    view.setZoom(1 / scale, view.canvasCentre());
    session.notices.post(
        Severity::Warning,
        fmt::format("It is zoomed to level {}, which is {}. In the viewer, figures "
                    "and exports are always of full resolution.",
                    level, document::scaleName(scale)));
    return true;
}

void resumeTraces(Session& session) {
    const Work& work = session.work;
    if (!session.restoring || session.restoring->along == engine::Along::Inputs || !work.stack ||
        !work.shaders.untrusted(work.document().recipe.chain).empty()) {
        return;
    }
    const engine::TableSpec table = std::exchange(session.restoring, std::nullopt)->table;
    session.measuring.choice = {table.trace.background, table.trace.baseline, table.interval};
    session.notices.attempt([&] { measureAll(session); });
}

} // namespace txs::viewer

#include "viewer/menus/menus.hpp"
#include "viewer/session/editing.hpp"

namespace txs::viewer {
namespace {

void nextDevice(Session& s) {
    const std::vector<WorkDevice>& all = workDevices();
    const auto present = std::ranges::find(all, s.live.device.other, &WorkDevice::other);
    useDevice(s, all[static_cast<std::size_t>(present - all.begin() + 1) % all.size()]);
    s.notices.post(Severity::Done, "The work is now done on " + s.live.device.name());
}

Command layoutCommand(std::string_view menu, std::string_view label, std::string_view key,
                      Layout layout) {
    return {menu,
            label,
            key,
            [layout](Session& s) { setLayout(s, s.look.layout == layout ? Layout::Single : layout); },
            hasImage,
            [layout](const Session& s) { return s.look.layout == layout; }};
}

bool hasPasses(const Session& s) {
    return s.work.stack && s.live.results->passes.hasChain();
}

/// A switch for a table of the Profile panel.
Command studyCommand(std::string_view label, std::string_view key, bool Profiling::*wanted,
                     bool (*enabled)(const Session&)) {
    const auto shown = [wanted](const Session& s) {
        return s.profiling.*wanted && s.showsPanel("Profile");
    };
    return {"Filter",
            label,
            key,
            [wanted, shown](Session& s) {
                s.profiling.*wanted = !shown(s);
                s.showPanel("Profile");
            },
            enabled,
            shown};
}

} // namespace

Menu filterCommands() {
    const auto fill = [](std::string_view label, std::string_view key, bool outside) {
        return Command{"Filter",
                       label,
                       key,
                       [outside](Session& s) { toggleFill(s.work.editor, outside); },
                       nullptr,
                       [outside](const Session& s) {
                           return s.work.document().recipe.fill &&
                                  s.work.document().recipe.fill->outside == outside;
                       }};
    };
    return {{"Filter", "Add filter…", "Ctrl+F",
             [](Session& s) { askPanel(s, "Filters", Ask::AddFilter); }},
            {"Filter", "Add shader…", "Ctrl+G",
             [](Session& s) {
                 askToAddShader(s.dialogs, s.work.shaders,
                                [&s](const FilterStep& step) { addStep(s.work.editor, step); });
             }},
            {"Filter", "Run as fragment passes", "G",
             [](Session& s) { switchStage(s.work.editor); }, nullptr,
             [](const Session& s) { return s.work.document().recipe.stage == Stage::Fragment; }},
            {"Filter", "Next device", "Shift+G", nextDevice},
            {"Filter", "Limit to the regions", "I", [](Session& s) { toggleLimit(s.work.editor); },
             nullptr, [](const Session& s) { return s.work.document().recipe.limitToRegions; }},
            fill("Fill inside", "X", false),
            fill("Fill outside", "Shift+X", true),
            {"Filter"},
            layoutCommand("Filter", "Before and after", "B", Layout::BeforeAfter),
            {"Filter"},
            {"Filter", "Next pass's picture", "F7", [](Session& s) { stepThroughPasses(s, 1); },
             hasPasses},
            {"Filter", "Previous pass's picture", "Shift+F7",
             [](Session& s) { stepThroughPasses(s, -1); }, hasPasses},
            {"Filter", "Go to the next fault", "F8", goToNextFault, hasPasses},
            studyCommand("Time fragment, compute and the CPU", "F10", &Profiling::sideBySide,
                         hasPasses),
            studyCommand("Sweep the work-group size", "Shift+F10", &Profiling::sweep,
                         [](const Session& s) { return s.live.results->passes.canSweep; }),
            {"Filter", "Profile the whole trip", "F9", runProfile, hasImage}};
}

Menu compareCommands() {
    using Kind = FileRequest::Kind;
    return {{"Compare", "Compare with a file…", "Ctrl+Shift+B",
             [](Session& s) { askToCompare(s, Kind::Open); }, hasImage},
            {"Compare", "Compare with a folder…", "",
             [](Session& s) { askToCompare(s, Kind::OpenFolder); }, hasImage},
            {"Compare", "Pin the chain as B", "Ctrl+P", pinChain, hasImage},
            {"Compare", "Score a file of regions…", "Ctrl+Shift+F",
             [](Session& s) { askToScore(s, Kind::Open); }, hasImage},
            {"Compare", "Score a folder of regions…", "",
             [](Session& s) { askToScore(s, Kind::OpenFolder); }, hasImage},
            {"Compare", "Remove side B", "", [](Session& s) { s.work.editor.setSideB({}); },
             [](const Session& s) { return s.work.document().sideB.has_value(); }},
            {"Compare"},
            {"Compare", "Flip between A and B", "Shift+B 2", flipSides, hasImage},
            layoutCommand("Compare", "Wipe A and B", "W", Layout::Wipe),
            layoutCommand("Compare", "Difference of A and B", "Shift+W", Layout::Difference),
            {"Compare"},
            {"Compare", "Go to the worst pixel", "Shift+Z",
             [](Session& s) { s.comparing.seekWorst(s); }, hasImage},
            {"Compare", "List the worst first", "", listWorstFirst, [](const Session& s) {
                 return hasImage(s) && s.work.stack->hasManyFrames() &&
                        s.scoring.subject() != nullptr;
             }}};
}

} // namespace txs::viewer

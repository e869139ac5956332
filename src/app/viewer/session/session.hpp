#pragma once

#include "document/panel_states.hpp"
#include "document/settings.hpp"
#include "engine/job/options.hpp"
#include "viewer/session/batches.hpp"
#include "viewer/session/browsing.hpp"
#include "viewer/session/comparing.hpp"
#include "viewer/session/dialogs.hpp"
#include "viewer/session/evaluation.hpp"
#include "viewer/session/look.hpp"
#include "viewer/session/measured_items.hpp"
#include "viewer/session/profiling.hpp"
#include "viewer/session/recovery.hpp"
#include "viewer/session/reloading.hpp"
#include "viewer/session/scoring.hpp"

namespace txs::viewer {

struct OpenRequest;

/// The parts of one window. Only what spans them, such as opening a file, takes the whole.
struct Session {
    Session(const ViewerOptions& given, document::Settings remembered, Host surroundings);

    ViewerOptions options;
    Host host;
    document::Settings settings;
    document::PanelStates panels{settings.keptPanels};
    Notices notices;
    Dialogs dialogs;
    Work work;
    Look look;
    Evaluation live;
    Measuring measuring;
    Browsing browsing;
    Profiling profiling;
    Comparing comparing;
    Scoring scoring;
    Reloading reloading;
    Recovery recovery{work, tasks, notices};
    /// From the command line. It overrides that of the first project to be opened.
    document::Setup givenSetup;
    /// Likewise, for every project: how files are read.
    engine::OptionTexts givenOptions;
    /// What a project that has been opened asks for, and is not on screen yet.
    std::optional<engine::JobOptions> restoring;
    /// The latest that could not be opened whole, which other options may mend.
    std::shared_ptr<const OpenRequest> failedRequest;
    bool quitting = false;
    /// Last, so that its threads end before anything that they use.
    Tasks tasks;

    /// Opens and unfolds the side panel of that name.
    void showPanel(std::string_view name) {
        settings.panels = true;
        panels.show(name);
    }
    [[nodiscard]] bool showsPanel(std::string_view name) const {
        return settings.panels && panels.isUnfolded(name);
    }

    /// Takes in what other threads have finished, and asks for what has changed.
    /// True if the window needs drawing again.
    bool update();
    /// When `update` next has something to do of its own accord. May be infinite.
    [[nodiscard]] double nextUpdateTime() const;
    /// Whether the results answer all that is asked now.
    [[nodiscard]] bool settled() const;
    /// The viewer's device, for a task, or the display's if only that has the columns.
    /// Throws Error if it cannot run the chain.
    [[nodiscard]] DeviceOpener deviceFor(const FilterChain& chain,
                                         const measures::Columns& columns = {}) const;

private:
    [[nodiscard]] Request request();
    /// Of a large frame.
    [[nodiscard]] document::Sight sight() const;
    [[nodiscard]] bool shown() const;
    bool ask();
    void accept(std::shared_ptr<const Results> results);
    [[nodiscard]] bool watchesShaders() const;
    [[nodiscard]] bool readyToPlay() const;
    [[nodiscard]] bool autosaves() const { return options.screenshot.empty() && !quitting; }

    void followPlane();
    void followFrame();

    MeasuredItems measured_;
    double nextShaderCheck_ = 0;
    /// The frame that the regions were last kept to, if they are.
    std::optional<std::weak_ptr<const Frame>> plane_;
    /// What the number of the frame on screen was last worked out for.
    std::pair<std::string, std::uint64_t> numbered_;
};

} // namespace txs::viewer

#pragma once

#include "engine/job/options.hpp"

// The window's state as a job's options, and back.

namespace txs::viewer {

struct Session;
struct ViewerOptions;

/// All that the figures on screen depend on, but for the regions that are drawn. An image is open.
engine::JobOptions optionsOnScreen(const Session& session);

/// For files that are opened from now on.
void useOptions(ViewerOptions& viewer, const engine::JobOptions& options);
/// Those of the dialog, as they are now.
engine::OptionTexts readingOptions(const Session& session);
/// Reads again what is open, or what has just failed to open. Throws UsageError.
void changeReadingOptions(Session& session, const engine::OptionTexts& texts);
/// Whether the dialog has it.
bool isReadingOption(const engine::OptionField& field);

/// Once a project's images are open: its projection of all frames, its windows and its traces.
void restoreView(Session& session, const engine::JobOptions& options,
                 const std::optional<ProjectView>& view);
/// Plots the traces that were being restored, as soon as their shaders may run.
void resumeTraces(Session& session);

/// A size is part of the work, where it can be changed. But only a reader can heed "file".
void leavePixelSizeToWork(io::ReadOptions& read);

/// A level that the options name only sets the zoom, once the image is on screen. It then leaves
/// them, so that tables and commands give the figures that are shown. True if it did.
bool zoomToGivenLevel(Session& session);

} // namespace txs::viewer

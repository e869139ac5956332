#pragma once

#include "document/plot.hpp"
#include "gl/plumbing/objects.hpp"
#include "viewer/background/measurement.hpp"
#include "viewer/panels/panels.hpp"

namespace txs::viewer {

/// Each region's mean against the frame, from "Measure all".
class PlotPanel {
public:
    void draw(Session& session);

private:
    using Lines = std::vector<document::PlotLine>;

    void drawHeader(Session& session, const Measurement::Traces& traces);
    void drawPlot(Session& session, const Measurement::Traces& traces, ImVec2 size);
    [[nodiscard]] Lines linesOf(const Session& session, const Measurement::Traces& traces) const;
    void navigate(const document::PlotAxes& axes, document::Interval all);
    void repaint(const Lines& lines, const document::PlotAxes& axes, std::size_t frames);

    std::weak_ptr<const Measurement> shown_;
    int channel_ = 0;
    /// Set once the user zooms. Until then the axes follow the data.
    std::optional<document::Interval> frames_;
    std::optional<document::Interval> values_;

    gl::Texture picture_;
    Lines paintedLines_;
    document::PlotAxes paintedAxes_;
    std::size_t paintedFrames_ = 0;
};

} // namespace txs::viewer

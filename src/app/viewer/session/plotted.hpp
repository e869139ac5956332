#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "document/traces.hpp"
#include "viewer/background/measurement.hpp"

namespace txs::viewer {

/// The traces as the plot shows them: of one channel, of one slice where the frames have two axes,
/// and with any background and baseline applied. A point is a place along the plot.
class Plotted {
public:
    /// Does nothing unless an argument has changed, or the traces have grown. `frame` is the one on
    /// screen.
    void update(const Measurement::Traces& traces, const document::TraceChoice& choice,
                std::size_t channel, std::size_t frame);

    /// Changes with what is plotted.
    [[nodiscard]] std::size_t revision() const { return revision_; }
    [[nodiscard]] std::size_t points() const { return points_; }
    /// The measured frames from one point to the next.
    [[nodiscard]] std::size_t stride() const { return stride_; }
    [[nodiscard]] std::size_t frameOf(std::size_t point) const { return point * stride_ + slice_; }
    /// One for each point, or none if they are not known.
    [[nodiscard]] const std::vector<double>& seconds() const { return seconds_; }
    /// Null if that trace is not plotted.
    [[nodiscard]] const document::Series* series(const Measurement::Traces& traces,
                                                 std::size_t trace) const;

private:
    void derive(const Measurement::Traces& traces, const document::TraceChoice& choice);

    std::optional<std::tuple<std::size_t, document::TraceChoice, std::size_t, std::size_t>> madeOf_;
    std::size_t revision_ = 0;
    std::size_t channel_ = 0;
    std::size_t points_ = 0;
    std::size_t stride_ = 1;
    std::size_t slice_ = 0;
    std::vector<double> seconds_;
    std::optional<std::size_t> background_;
    /// Empty where the measured ones are plotted as they are.
    std::vector<document::Series> derived_;
};

} // namespace txs::viewer

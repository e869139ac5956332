#pragma once

#include <mutex>

#include "engine/batch/batch.hpp"
#include "engine/summary/summary.hpp"
#include "measures/catalogue.hpp"
#include "viewer/background/tasks.hpp"

namespace txs::viewer {

/// One pass over every frame as it is stored: the figures of each, and the set's summary.
class Survey {
public:
    /// In place of a channel's number: the highest, or the lowest, of the colour channels' figures.
    static constexpr int highestChannel = -1;
    static constexpr int lowestChannel = -2;

    /// It finds the figures that a summary brings with it, and this one too. Counting the
    /// values, for a histogram, takes longer.
    Survey(const std::string& figure, bool countValues);

    [[nodiscard]] bool countsValues() const { return columns_.needs(measures::Need::Values); }
    [[nodiscard]] bool has(std::string_view figure) const {
        return columns_.find(figure) != nullptr;
    }

    /// On the task's thread. Returns a line about the inputs that failed, or nothing.
    std::string run(engine::Job job, device::Device& device, Task& task);

    // Any thread may ask for what has been found so far.
    [[nodiscard]] std::size_t frames() const;
    /// One for each of `positions`, which it extends. A grey frame has its figure in every colour.
    std::vector<double> figures(std::string_view figure, int channel,
                                std::vector<engine::Position>& positions) const;
    [[nodiscard]] engine::Summary summary() const;

private:
    struct Entry {
        engine::Position position{};
        /// Where its values start: each column's, for each channel in turn.
        std::size_t first = 0;
        int channels = 0;
        int colors = 0;
    };

    void add(const engine::FrameResult& frame);

    measures::Columns columns_;
    mutable std::mutex mutex_;
    std::vector<Entry> entries_;
    std::vector<double> values_;
    engine::Summary summary_;
};

} // namespace txs::viewer

#pragma once

#include <functional>

#include "frames.hpp"
#include "measures/findings.hpp"

namespace txs::api {

/// Gets each row's reading, on any thread. Rows go by frame, then region, then channel.
using TakeReading = std::function<void(std::size_t row, const measures::Reading& reading)>;

/// The work that some columns need, in each region of each frame of a view.
class Measuring {
public:
    /// With no mask, each frame is one region. The arguments outlive `start`.
    Measuring(Backend& backend, const Strided& view, const texelscope::Mask* mask,
              const measures::Columns& columns)
        : Measuring(backend, backend.worker({&view}, {measures::abilitiesFor(columns)}), view, mask,
                    columns) {}
    Measuring(Backend& backend, device::Device& worker, const Strided& view,
              const texelscope::Mask* mask, const measures::Columns& columns);

    [[nodiscard]] std::size_t regionsInFrame() const { return mask_ ? mask_->regions() : 1; }
    [[nodiscard]] std::size_t regions() const { return view_.count() * regionsInFrame(); }
    [[nodiscard]] std::size_t channels() const {
        return static_cast<std::size_t>(view_.format().channels);
    }

    /// Findings that a device is still working on, and the rows that they are.
    struct Part {
        device::Pending<measures::Findings> found;
        std::size_t firstRegion = 0;
        std::size_t channels = 0;
        ChannelMap channelOf{};

        void deliver(const TakeReading& take) const { deliver(found.get(), take); }
        void deliver(const measures::Findings& findings, const TakeReading& take) const;
    };

    /// Gives `take` what is there at once, and returns the rest.
    [[nodiscard]] std::vector<Part> start(const TakeReading& take) const;
    /// Waits for all.
    void finish(const TakeReading& take) const;

private:
    void totalSmallFrames(const Frames& frames, const TakeReading& take) const;

    Backend& backend_;
    const Strided& view_;
    const measures::Columns& columns_;
    device::Device& device_;
    std::optional<PlacedMask> mask_;
};

/// What a whole number loses as a double, or else 0.
std::int64_t remainderOf(const measures::Cell& cell);

/// A checked request, and how it writes Figures.
class FigureWriter {
public:
    explicit FigureWriter(const texelscope::FigureRequest& request);

    [[nodiscard]] const measures::Columns& columns() const { return *columns_; }
    /// With room for the rows of that many regions, and no names.
    [[nodiscard]] texelscope::Figures blank(const ImageFormat& format, std::size_t regions) const;
    void operator()(texelscope::Figures& into, std::size_t row, measures::Reading reading) const;

private:
    std::shared_ptr<const measures::Columns> columns_;
    measures::Place place_;
    int ddof_;
};

} // namespace txs::api

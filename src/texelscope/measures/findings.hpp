#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "device/device.hpp"
#include "measures/catalogue.hpp"

namespace txs::measures {

/// What a device found in one frame. A list has one entry for each region, or one for the whole
/// frame, or is empty if no column needs it.
struct Findings {
    std::vector<Statistics> statistics{};
    std::vector<Tallies> tallies{};
    std::vector<Moments> moments{};
    std::size_t regionCount = 0;
    ImageFormat format{};
    /// The caller sets it, from the frame's file.
    Place place{};
    /// Likewise: for each region, the one channel that it keeps to, if any. It may be empty.
    std::vector<std::optional<std::size_t>> onlyChannel{};
    std::vector<Contour> contours{};
    // The caller sets these two, from the regions.
    std::vector<Kinship> kin{};
    /// The same figures, of the pixels that the regions had before they grew.
    std::shared_ptr<const Findings> inner{};

    /// Whether that channel's figures are the region's.
    [[nodiscard]] bool has(std::size_t region, std::size_t channel) const {
        return onlyChannel.empty() || onlyChannel[region].value_or(channel) == channel;
    }
    [[nodiscard]] std::size_t channelCount() const {
        return static_cast<std::size_t>(format.channels);
    }
    /// To give to a column. It points into this.
    [[nodiscard]] Reading reading(std::size_t region, std::size_t channel, int ddof = 0) const {
        return {statistics.empty() ? nullptr : &statistics[region][channel],
                tallies.empty() ? nullptr : &tallies[region][channel],
                moments.empty() ? nullptr : &moments[region],
                &place,
                ddof,
                0,
                channel,
                &format,
                contours.empty() ? nullptr : &contours[region],
                this,
                region};
    }
};

device::Abilities abilitiesFor(const Columns& columns);

/// Starts the work that the columns need, and no other. With no masks, on the whole frame.
/// `onHost` are the same masks there, which saves fetching them for contours.
device::Pending<Findings> measure(device::Device& device, const device::Frame& frame,
                                  const device::Masks* masks, const Columns& columns,
                                  const device::Masks* onHost = nullptr);

} // namespace txs::measures

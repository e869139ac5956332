// Regions that an image of labels, or a mask image, marks.

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "measuring.hpp"

namespace texelscope {

using namespace txs::api;
using txs::device::Frame;
namespace measures = txs::measures;

namespace {

constexpr std::string_view ofLabels = "labels";

void checkLabels(const Strided& labels, bool isMask) {
    if (labels.format().channels != 1 || (!isMask && isFloating(labels.format().type))) {
        throw txs::Error(fmt::format("{} one channel{}, and this is {}",
                                     isMask ? "a mask has" : "labels have",
                                     isMask ? "" : " of integers", describe(labels.format())));
    }
}

struct LabelledRegions {
    std::vector<std::int64_t> labels{};
    std::vector<txs::Region> regions{};
};

/// `frames` are the host's.
LabelledRegions regionsOfLabels(const Frames& frames, std::size_t frame) {
    txs::Image scratch;
    LabelledRegions found;
    for (auto& [label, spans] :
         txs::device::spansByLabel(frames.view().gather(frame, scratch, false))) {
        found.labels.push_back(label);
        found.regions.push_back(
            {.name = std::to_string(label),
             .parts = {{.bitmap = std::make_shared<txs::SpanMask>(std::move(spans))}},
             .identity = {.number = static_cast<std::uint64_t>(std::max<std::int64_t>(label, 0))}});
    }
    return found;
}

/// The figures of each frame, under its own labels.
class LabelledFrames {
public:
    LabelledFrames(Backend& backend, const View& image, const Labels& labels,
                   const FigureRequest& request)
        : pixels_(backend.check(image)), marks_(backend.check(labels.view)), isMask_(labels.isMask),
          writer_(request), each_(pixels_.count()) {
        checkLabels(marks_, isMask_);
        checkMaskSize(marks_.format().size(), pixels_.format().size());
        if (marks_.count() != 1 && marks_.count() != pixels_.count()) {
            throw txs::Error(fmt::format(
                "the image has {} frames, and {} {}; give one, or one for "
                "each",
                pixels_.count(), isMask_ ? "the mask has" : "the labels have", marks_.count()));
        }
        txs::device::Device& device =
            backend.worker({&pixels_, &marks_}, {measures::abilitiesFor(writer_.columns()), false,
                                                 isMask_ ? "" : ofLabels});
        const Frames frames(backend, device, pixels_);
        const Frames marks(backend, device, marks_);
        frames.inShares([&](std::size_t first, std::size_t end) {
            txs::Image scratch;
            txs::Image marksScratch;
            for (std::size_t frame = first; frame < end; ++frame) {
                const Run own{marks_.count() == 1 ? 0 : frame};
                marks.inAnyOrder(own, marksScratch, [&](const Frame& marked, ChannelMap) {
                    const auto masks = masksFor(device, marks, own, marked, each_[frame]);
                    frames.inAnyOrder(
                        {frame}, scratch, [&](const Frame& part, ChannelMap channelOf) {
                            measure(device, part, channelOf, marked, masks, each_[frame]);
                        });
                });
            }
        });
    }

    /// A label that some frames lack has no pixels in them.
    Figures joined() && {
        if (each_.size() == 1) {
            return std::move(each_.front());
        }
        std::vector<std::int64_t> labels(isMask_ ? 1 : 0, 1);
        for (const Figures& frame : each_) {
            if (frame.labels != labels) {
                std::vector<std::int64_t> both;
                std::ranges::set_union(labels, frame.labels, std::back_inserter(both));
                labels = std::move(both);
            }
        }
        Figures all = writer_.blank(pixels_.format(), each_.size() * labels.size());
        const Figures absent = ofNoPixels();
        std::size_t next = 0;
        for (const Figures& frame : each_) {
            std::size_t own = 0;
            for (const std::int64_t label : labels) {
                const bool has = own < frame.labels.size() && frame.labels[own] == label;
                copyRegion(has ? frame : absent, has ? own++ : 0, all, next++);
            }
        }
        all.labels = std::move(labels);
        return all;
    }

private:
    /// Nothing where the totals will do, which need no masks.
    std::optional<txs::device::Masks> masksFor(txs::device::Device& device, const Frames& marks,
                                               Run own, const Frame& marked, Figures& into) const {
        into.labels.assign(isMask_ ? 1 : 0, 1);
        if (writer_.columns().needsOnlyTotals()) {
            return std::nullopt;
        }
        if (isMask_) {
            return device.maskFrom(marked);
        }
        LabelledRegions found = regionsOfLabels(marks, own.first);
        into.labels = std::move(found.labels);
        return device.rasterize(found.regions, pixels_.format().size());
    }

    void measure(txs::device::Device& device, const Frame& part, ChannelMap channelOf,
                 const Frame& marked, const std::optional<txs::device::Masks>& masks,
                 Figures& into) const {
        const auto channels = static_cast<std::size_t>(pixels_.format().channels);
        const auto makeRoom = [&](std::vector<std::int64_t> labels) {
            if (into.channels == 0) {
                into = writer_.blank(pixels_.format(), labels.size());
                into.labels = std::move(labels);
            }
        };
        if (masks) {
            makeRoom(into.labels);
            Measuring::Part{measures::measure(device, part, &*masks, writer_.columns()), 0,
                            channels, channelOf}
                .deliver([&](std::size_t row, const measures::Reading& reading) {
                    writer_(into, row, reading);
                });
            return;
        }
        const txs::Detail detail = writer_.columns().detail();
        txs::device::LabelTotals found =
            isMask_ ? txs::device::LabelTotals{into.labels,
                                               device.measureUnder(part, marked, detail).get()}
                    : device.measureByLabels(part, marked, detail);
        makeRoom(std::move(found.labels));
        const auto own = static_cast<std::size_t>(part.format().channels);
        for (std::size_t index = 0; index < found.totals.size(); ++index) {
            writer_(into, index / own * channels + channelOf(index % own),
                    {.totals = &found.totals[index], .format = &pixels_.format()});
        }
    }

    [[nodiscard]] Figures ofNoPixels() const {
        const txs::ChannelStatistics totals{.integral = !isFloating(pixels_.format().type)};
        txs::Tally tally;
        tally.quantiles.assign(writer_.columns().fractions().size(), double{NAN});
        const txs::Moments moments{};
        Figures none = writer_.blank(pixels_.format(), 1);
        for (std::size_t channel = 0; channel < none.channels; ++channel) {
            writer_(none, channel,
                    {.totals = &totals,
                     .tally = &tally,
                     .moments = &moments,
                     .format = &pixels_.format()});
        }
        return none;
    }

    void copyRegion(const Figures& from, std::size_t region, Figures& to, std::size_t place) const {
        const std::size_t cells = to.channels * writer_.columns().each().size();
        std::copy_n(from.values.data() + region * cells, cells, to.values.data() + place * cells);
        if (!to.remainders.empty()) {
            std::copy_n(from.remainders.data() + region * cells, cells,
                        to.remainders.data() + place * cells);
        }
    }

    Strided pixels_;
    Strided marks_;
    bool isMask_;
    FigureWriter writer_;
    std::vector<Figures> each_;
};

} // namespace

Pending<Figures> Device::figures(const View& image, const Labels& labels,
                                 const FigureRequest& request) {
    return state_->call([&] {
        Figures found = LabelledFrames(*state_, image, labels, request).joined();
        found.columns = request.columns;
        return Pending<Figures>(std::move(found));
    });
}

RegionSet Device::regionsFrom(const View& labels) {
    return state_->call([&] {
        const Strided view = state_->check(labels);
        checkLabels(view, false);
        checkOneFrame(view, "labels become regions");
        const Frames frames(*state_, state_->worker({&view}, {.onlyOnHost = ofLabels}), view);
        return toInstalled(regionsOfLabels(frames, 0).regions, view.format().size());
    });
}

} // namespace texelscope

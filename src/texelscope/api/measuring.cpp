#include "measuring.hpp"

#include <algorithm>

#include "cpu/measure.hpp"

namespace txs::api {
namespace {

/// A device gives the whole frames of a batch as one list of channels.
measures::Findings byFrame(measures::Findings found) {
    const Statistics all = std::move(found.statistics.front());
    const auto channels = static_cast<std::ptrdiff_t>(found.channelCount());
    found.statistics.clear();
    for (auto first = all.begin(); first != all.end(); first += channels) {
        found.statistics.emplace_back(first, first + channels);
    }
    return found;
}

} // namespace

Measuring::Measuring(Backend& backend, device::Device& worker, const Strided& view,
                     const texelscope::Mask* mask, const measures::Columns& columns)
    : backend_(backend), view_(view), columns_(columns), device_(worker) {
    if (mask != nullptr) {
        mask_.emplace(backend, *mask, device_, view.format().size());
    }
}

void Measuring::Part::deliver(const measures::Findings& findings, const TakeReading& take) const {
    const std::size_t regions = std::max(findings.regionCount, findings.statistics.size());
    for (std::size_t region = 0; region < regions; ++region) {
        for (std::size_t channel = 0; channel < findings.channelCount(); ++channel) {
            take((firstRegion + region) * channels + channelOf(channel),
                 findings.reading(region, channel));
        }
    }
}

/// A Frame and its Findings would cost more than their pixels.
void Measuring::totalSmallFrames(const Frames& frames, const TakeReading& take) const {
    const Strided& view = frames.view();
    frames.inShares([&](std::size_t first, std::size_t end) {
        Image scratch;
        thread_local Statistics kept;
        kept.resize(channels());
        const std::span<ChannelStatistics> totals = kept;
        const bool reversed = view.layout() == Strided::Layout::Reversed;
        for (std::size_t frame = first; frame < end; ++frame) {
            if (view.layout() == Strided::Layout::Planar) {
                for (std::size_t plane = 0; plane < totals.size(); ++plane) {
                    cpu::measureInto(view.stored(frame, static_cast<int>(plane)), columns_.detail(),
                                     totals.subspan(plane, 1));
                }
            } else {
                cpu::measureInto(view.layout() == Strided::Layout::Scattered
                                     ? view.gather(frame, scratch, false)
                                     : view.stored(frame),
                                 columns_.detail(), totals);
            }
            for (std::size_t channel = 0; channel < totals.size(); ++channel) {
                take(frame * totals.size() + channel,
                     {.totals = &totals[reversed ? totals.size() - 1 - channel : channel],
                      .format = &view.format()});
            }
        }
    });
}

std::vector<Measuring::Part> Measuring::start(const TakeReading& take) const {
    const Frames frames(backend_, device_, view_);
    if (frames.workerIsHost() && !mask_ && columns_.needsOnlyTotals() &&
        view_.format().bytes() < (1U << 20) && device_.options().timeline == nullptr) {
        totalSmallFrames(frames, take);
        return {};
    }
    // Only the host shares the frames among threads, and it leaves nothing for later.
    std::vector<Part> later;
    const bool together = columns_.needsOnlyTotals() && !(mask_ && mask_->moves());
    frames.inRuns(together, [&](Run run, Image& scratch) {
        const device::Masks masks =
            mask_ ? mask_->on(view_.view().firstFrame + run.first) : device::Masks();
        frames.inAnyOrder(run, scratch, [&](const device::Frame& frame, ChannelMap channelOf) {
            Part part{measures::measure(device_, frame, mask_ ? &masks : nullptr, columns_),
                      run.first * regionsInFrame(), channels(), channelOf};
            if (!mask_ && run.count > 1 && columns_.needsTotals()) {
                part.found = std::move(part.found).then(byFrame);
            }
            if (part.found.immediate()) {
                part.deliver(std::move(part.found).get(), take);
            } else {
                later.push_back(std::move(part));
            }
        });
    });
    return later;
}

void Measuring::finish(const TakeReading& take) const {
    for (const Part& part : start(take)) {
        part.deliver(take);
    }
}

namespace {

/// `write(result, row, reading)` is called for each row, now or when the result is asked for.
template <typename Result, typename Write>
texelscope::Pending<Result> gather(Backend& backend, const Measuring& measuring, Result result,
                                   const Write& write) {
    const auto into = [](Result& target, const Write& with) {
        return [&target, &with](std::size_t row, const measures::Reading& reading) {
            with(target, row, reading);
        };
    };
    std::vector<Measuring::Part> later = measuring.start(into(result, write));
    if (later.empty()) {
        return texelscope::Pending<Result>(std::move(result));
    }
    struct Waiting {
        std::shared_ptr<Backend> backend;
        std::vector<Measuring::Part> parts;
    };
    const auto waiting =
        std::make_shared<const Waiting>(Waiting{backend.shared_from_this(), std::move(later)});
    const auto isReady = [waiting] {
        return std::ranges::all_of(waiting->parts,
                                   [](const Measuring::Part& part) { return part.found.ready(); });
    };
    return {[waiting, isReady] { return waiting->backend->call(isReady, false); },
            [waiting, into, write, known = std::move(result)] {
                Result all = known;
                waiting->backend->call(
                    [&] {
                        for (const Measuring::Part& part : waiting->parts) {
                            part.deliver(into(all, write));
                        }
                    },
                    false);
                return all;
            }};
}

template <typename Convert>
auto totalFrames(Backend& backend, const texelscope::View& image, Detail detail, Convert convert) {
    return backend.call([&] {
        const Strided view = backend.check(image);
        const Measuring measuring(backend, view, nullptr, measures::Columns::defaults(detail));
        using Rows = std::vector<decltype(convert(ChannelStatistics{}))>;
        return gather(backend, measuring, Rows(measuring.regions() * measuring.channels()),
                      [convert](Rows& rows, std::size_t row, const measures::Reading& reading) {
                          rows[row] = convert(*reading.totals);
                      });
    });
}

texelscope::Pending<texelscope::Figures> findFigures(Backend& backend,
                                                     const texelscope::View& image,
                                                     const texelscope::Mask* mask,
                                                     const texelscope::FigureRequest& request) {
    return backend.call([&] {
        const Strided view = backend.check(image);
        const FigureWriter writer(request);
        const Measuring measuring(backend, view, mask, writer.columns());
        texelscope::Figures figures = writer.blank(view.format(), measuring.regions());
        figures.columns = request.columns;
        return gather(backend, measuring, std::move(figures), writer);
    });
}

} // namespace
} // namespace txs::api

namespace texelscope {

using namespace txs::api;

Pending<Sums> Device::sum(const View& image) {
    return totalFrames(*state_, image, txs::Detail::SumOnly, toSum);
}

Pending<Statistics> Device::measure(const View& image) {
    return totalFrames(*state_, image, txs::Detail::Full,
                       [](const txs::ChannelStatistics& totals) { return toInstalled(totals); });
}

Pending<std::vector<Statistics>> Device::measure(const View& image, const Mask& mask) {
    return state_->call([&] {
        const Strided view = state_->check(image);
        const Measuring measuring(*state_, view, &mask,
                                  txs::measures::Columns::defaults(txs::Detail::Full));
        const std::size_t channels = measuring.channels();
        return gather(*state_, measuring,
                      std::vector<Statistics>(measuring.regions(), Statistics(channels)),
                      [channels](std::vector<Statistics>& regions, std::size_t row,
                                 const txs::measures::Reading& reading) {
                          regions[row / channels][row % channels] = toInstalled(*reading.totals);
                      });
    });
}

Pending<Figures> Device::figures(const View& image, const FigureRequest& request) {
    return findFigures(*state_, image, nullptr, request);
}

Pending<Figures> Device::figures(const View& image, const Mask& mask,
                                 const FigureRequest& request) {
    return findFigures(*state_, image, &mask, request);
}

} // namespace texelscope

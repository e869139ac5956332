#include "engine/tables/ordered_table.hpp"

#include <cmath>

#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/strings.hpp"

namespace txs::engine {

using measures::Scope;

OrderedTable::OrderedTable(const TableSpec& spec, bool regionsVary, Tell failed, Tell notice)
    : spec_(spec), regionsVary_(regionsVary), failed_(std::move(failed)),
      notice_(std::move(notice)) {
    if (!spec.trace.background.empty()) {
        traceColumns_.emplace_back("net");
    }
    if (spec.trace.baseline) {
        traceColumns_.emplace_back("dff");
    }
    if (spec.shape != TableShape::Wide) {
        std::vector<std::string> names{"file", "frame", "region", "channel"};
        for (const measures::Column& column : spec.figures().each()) {
            names.push_back(column.name);
        }
        names.insert(names.end(), traceColumns_.begin(), traceColumns_.end());
        long_.emplace(spec.format, std::vector<std::string_view>(names.begin(), names.end()));
    }
}

void OrderedTable::fail(const FrameResult& frame, const std::string& cause) {
    if (std::exchange(spoiled_, frame.source) != frame.source) {
        failed_(frame.path + ": " + cause);
    }
}

void OrderedTable::useRegionsOf(const FrameResult& frame) {
    if (layout_ && layout_->regions == frame.regions) {
        return;
    }
    Layout& layout = layout_.emplace(Layout{frame.regions});
    std::map<std::string, std::size_t> seen;
    for (std::size_t region = 0; region < frame.regionCount; ++region) {
        const std::string name = frame.regions ? frame.regions->regions[region].name : "";
        if (!name.empty() && name == spec_.trace.background) {
            layout.background.push_back(region);
        } else {
            layout.shown.push_back(region);
            layout.keys.emplace_back(name, seen[name]++);
        }
    }
}

void OrderedTable::useBackgroundOf(const FrameResult& frame) {
    background_.assign(frame.channelCount(), 0);
    for (std::size_t channel = 0; channel < background_.size(); ++channel) {
        ChannelStatistics all;
        for (const std::size_t region : layout_->background) {
            all.merge(frame.statistics[region][channel]);
        }
        background_[channel] = layout_->background.empty() ? 0 : all.mean();
    }
}

double OrderedTable::netOf(const FrameResult& frame, std::size_t region,
                           std::size_t channel) const {
    return frame.statistics[region][channel].mean() - background_[channel];
}

Baseline& OrderedTable::baselineOf(const FrameResult& frame, const RegionKey& key,
                                   std::size_t channel) {
    return baselines_[{key, channel, frame.place.z.value_or(0)}];
}

void OrderedTable::add(FrameResult frame) {
    const std::optional<Position> stack =
        frame.ofStack ? std::optional(frame.source) : std::nullopt;
    if (std::exchange(stack_, stack) != stack) {
        release();
        baselines_.clear();
        baselineSeen_ = false;
        singles_ = 0;
    }
    const std::size_t number = frame.ofStack ? frame.frame : singles_++;
    if (spec_.interval) {
        const std::size_t timePoint = frame.ofStack ? frame.place.t.value_or(number) : number;
        frame.place.z = frame.place.z.value_or(0);
        frame.place.t = timePoint;
        frame.place.seconds = static_cast<double>(timePoint) * *spec_.interval;
    }
    if (spoiled_ == frame.source) {
        return;
    }
    useRegionsOf(frame);
    if (!spec_.trace.background.empty() && layout_->background.empty()) {
        fail(frame, fmt::format("it has no region {}; give --background the name of one",
                                io::excerpt(spec_.trace.background)));
        return;
    }
    const std::optional<BaselineFrames>& baseline = spec_.trace.baseline;
    if (baseline && baseline->holds(number)) {
        baselineSeen_ = true;
        useBackgroundOf(frame);
        for (std::size_t shown = 0; shown < layout_->shown.size(); ++shown) {
            for (std::size_t channel = 0; channel < frame.channelCount(); ++channel) {
                baselineOf(frame, layout_->keys[shown], channel)
                    .add(netOf(frame, layout_->shown[shown], channel));
            }
        }
    }
    if (baseline && (number < baseline->end || !baselineSeen_)) {
        waiting_.push_back(std::move(frame));
    } else {
        release();
        write(frame);
    }
}

void OrderedTable::release() {
    if (!waiting_.empty() && !baselineSeen_) {
        fail(waiting_.front(), fmt::format("none of the {} is in the baseline; change --baseline",
                                           io::counted(waiting_.size(), "frame")));
        waiting_.clear();
    }
    for (const FrameResult& frame : std::exchange(waiting_, {})) {
        write(frame);
    }
}

void OrderedTable::finish() {
    release();
    if (!long_) {
        wide().finish();
    }
}

void OrderedTable::write(const FrameResult& frame) {
    useRegionsOf(frame);
    if (spec_.trace.any()) {
        useBackgroundOf(frame);
    }
    spec_.shape == TableShape::Wide ? writeWide(frame) : writeLong(frame);
}

void OrderedTable::addTrace(const FrameResult& frame, std::size_t shown, std::size_t channel,
                            std::vector<measures::Cell>& cells) {
    if (!spec_.trace.any()) {
        return;
    }
    const auto show = [&](double value) {
        cells.push_back(measures::cellIf(!std::isnan(value), value));
    };
    const double net = netOf(frame, layout_->shown[shown], channel);
    if (!spec_.trace.background.empty()) {
        show(net);
    }
    if (spec_.trace.baseline) {
        const RegionKey& key = layout_->keys[shown];
        const Baseline& baseline = baselineOf(frame, key, channel);
        show(baseline.relative(net));
        if (!(baseline.level() > 0) && !std::exchange(toldOfBaseline_, true) && notice_) {
            notice_(fmt::format("{}: region {} has no positive baseline in channel {}, so its dff "
                                "is empty or has the wrong sign",
                                frame.path, io::excerpt(key.first), channel));
        }
    }
}

void OrderedTable::writeLong(const FrameResult& frame) {
    const std::string file = long_->encode(frame.path);
    std::vector<measures::Cell> trace;
    for (std::size_t shown = 0; shown < layout_->shown.size(); ++shown) {
        const std::size_t region = layout_->shown[shown];
        for (std::size_t channel = 0; channel < frame.channelCount(); ++channel) {
            if (!frame.has(region, channel)) {
                continue;
            }
            trace.clear();
            addTrace(frame, shown, channel, trace);
            if (takeRow) {
                takeRow(frame, region, channel, trace);
                continue;
            }
            long_->cell(file)
                .integer(frame.frame)
                .text(layout_->keys[shown].first)
                .integer(channel);
            for (const measures::Column& column : spec_.figures().each()) {
                long_->figure(column.cell(frame.reading(region, channel, spec_.ddof)));
            }
            for (const measures::Cell& cell : trace) {
                long_->figure(cell);
            }
        }
    }
}

WideTable& OrderedTable::wide() {
    if (!wide_) {
        WideTable::Figures figures;
        for (const measures::Column& column : spec_.figures().each()) {
            const Scope scope = column.scope();
            (scope == Scope::Frame    ? figures.ofFrame
             : scope == Scope::Region ? figures.ofRegion
                                      : figures.ofChannel)
                .push_back(column.name);
        }
        figures.ofChannel.insert(figures.ofChannel.end(), traceColumns_.begin(),
                                 traceColumns_.end());
        const bool byPosition = layout_ && layout_->regions && layout_->regions->byPosition;
        wide_.emplace(spec_.format, std::move(figures), regionsVary_ || byPosition);
    }
    return *wide_;
}

void OrderedTable::writeWide(const FrameResult& frame) {
    WideTable::Row row{frame.path, frame.frame, frame.channelCount()};
    const auto show = [&](Scope scope, const measures::Reading& reading, bool present) {
        for (const measures::Column& column : spec_.figures().each()) {
            if (column.scope() == scope) {
                row.cells.push_back(present ? column.cell(reading) : measures::Cell());
            }
        }
    };
    show(Scope::Frame, {.place = &frame.place}, true);
    for (std::size_t shown = 0; shown < layout_->shown.size(); ++shown) {
        const std::size_t region = layout_->shown[shown];
        show(Scope::Region, frame.reading(region, 0, spec_.ddof), true);
        for (std::size_t channel = 0; channel < row.channels; ++channel) {
            const bool present = frame.has(region, channel);
            show(Scope::Channel, frame.reading(region, channel, spec_.ddof), present);
            present ? addTrace(frame, shown, channel, row.cells)
                    : row.cells.resize(row.cells.size() + traceColumns_.size());
        }
    }
    try {
        wide().add(std::move(row), layout_->keys);
    } catch (const Error& error) {
        fail(frame, error.what());
    }
}

} // namespace txs::engine

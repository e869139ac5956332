#include "engine/ordered_table.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "io/strings.hpp"

namespace txs::engine {

using measures::Scope;

OrderedTable::OrderedTable(const TableSpec& spec, Tell failed, Tell notice)
    : spec_(spec), failed_(std::move(failed)), notice_(std::move(notice)) {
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
        start(names);
    }
}

void OrderedTable::start(const std::vector<std::string>& names) {
    writer_.emplace(spec_.format, std::vector<std::string_view>(names.begin(), names.end()));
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
            layout.shown.emplace_back(RegionKey{name, seen[name]++}, region);
            layout.byKey.insert(layout.shown.back());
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
        for (const auto& [key, region] : layout_->shown) {
            for (std::size_t channel = 0; channel < frame.channelCount(); ++channel) {
                baselineOf(frame, key, channel).add(netOf(frame, region, channel));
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
    if (!writer_) {
        start({"file", "frame"});
    }
}

void OrderedTable::write(const FrameResult& frame) {
    useRegionsOf(frame);
    if (spec_.trace.any()) {
        useBackgroundOf(frame);
    }
    spec_.shape == TableShape::Wide ? writeWide(frame) : writeLong(frame);
}

void OrderedTable::writeTrace(const FrameResult& frame, const RegionKey& key, std::size_t region,
                              std::size_t channel) {
    const auto show = [&](double value) {
        writer_->figure(measures::cellIf(!std::isnan(value), value));
    };
    if (!spec_.trace.background.empty()) {
        show(netOf(frame, region, channel));
    }
    if (spec_.trace.baseline) {
        const Baseline& baseline = baselineOf(frame, key, channel);
        show(baseline.relative(netOf(frame, region, channel)));
        if (!(baseline.level() > 0) && !std::exchange(toldOfBaseline_, true) && notice_) {
            notice_(fmt::format("{}: region {} has no positive baseline in channel {}, so its dff "
                                "is empty or has the wrong sign",
                                frame.path, io::excerpt(key.first), channel));
        }
    }
}

void OrderedTable::writeLong(const FrameResult& frame) {
    const std::string file = writer_->encode(frame.path);
    for (const auto& [key, region] : layout_->shown) {
        for (std::size_t channel = 0; channel < frame.channelCount(); ++channel) {
            if (!frame.has(region, channel)) {
                continue;
            }
            writer_->cell(file).integer(frame.frame).text(key.first).integer(channel);
            for (const measures::Column& column : spec_.figures().each()) {
                writer_->figure(column.cell(frame.reading(region, channel, spec_.ddof)));
            }
            writeTrace(frame, key, region, channel);
        }
    }
}

void OrderedTable::startWide(const FrameResult& frame) {
    std::vector<std::string> names{"file", "frame"};
    const auto name = [&](Scope scope, const std::string& prefix) {
        for (const measures::Column& column : spec_.figures().each()) {
            if (column.definition->scope() == scope) {
                names.push_back(prefix + column.name);
            }
        }
    };
    name(Scope::Frame, "");
    wideChannels_ = frame.channelCount();
    std::set<std::string> taken;
    for (const auto& [key, region] : layout_->shown) {
        wideRegions_.push_back(key);
        std::string label = key.first;
        for (std::size_t copy = std::max<std::size_t>(key.second, 1);
             !taken.insert(label).second;) {
            label = fmt::format("{}#{}", key.first, ++copy);
        }
        label += label.empty() ? "" : "_";
        name(Scope::Region, label);
        for (std::size_t channel = 0; channel < wideChannels_; ++channel) {
            const std::string prefix = fmt::format("{}c{}_", label, channel);
            name(Scope::Channel, prefix);
            for (const std::string& column : traceColumns_) {
                names.push_back(prefix + column);
            }
        }
    }
    start(names);
}

void OrderedTable::writeWide(const FrameResult& frame) {
    if (!writer_) {
        startWide(frame);
    }
    const auto placed = std::ranges::count_if(
        wideRegions_, [&](const RegionKey& key) { return layout_->byKey.contains(key); });
    const bool moreRegions = static_cast<std::size_t>(placed) < layout_->shown.size();
    if (moreRegions || frame.channelCount() > wideChannels_) {
        fail(frame, fmt::format("it has {} that the first frame has not, and so no columns for "
                                "them; drop --wide",
                                moreRegions ? "regions" : "channels"));
        return;
    }
    const auto show = [&](Scope scope, const std::optional<measures::Reading>& reading) {
        for (const measures::Column& column : spec_.figures().each()) {
            if (column.definition->scope() == scope) {
                writer_->figure(reading ? column.cell(*reading) : measures::Cell());
            }
        }
    };
    writer_->text(frame.path).integer(frame.frame);
    show(Scope::Frame, measures::Reading{.place = &frame.place});
    for (const RegionKey& key : wideRegions_) {
        const auto found = layout_->byKey.find(key);
        const auto readingOf = [&](std::size_t channel) {
            return found != layout_->byKey.end() && channel < frame.channelCount()
                       ? std::optional(frame.reading(found->second, channel, spec_.ddof))
                       : std::nullopt;
        };
        show(Scope::Region, readingOf(0));
        for (std::size_t channel = 0; channel < wideChannels_; ++channel) {
            std::optional<measures::Reading> reading = readingOf(channel);
            if (reading && !frame.has(found->second, channel)) {
                reading.reset();
            }
            show(Scope::Channel, reading);
            if (reading) {
                writeTrace(frame, key, found->second, channel);
            }
            for (std::size_t cell = 0; !reading && cell < traceColumns_.size(); ++cell) {
                writer_->blank();
            }
        }
    }
}

} // namespace txs::engine

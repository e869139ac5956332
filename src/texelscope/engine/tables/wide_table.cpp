#include "engine/tables/wide_table.hpp"

#include <algorithm>
#include <cstdint>
#include <variant>

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::engine {

void WideTable::checkRoom(std::size_t newRegions, std::size_t channels) const {
    if (writer_ && (newRegions > 0 || channels > channels_)) {
        throw Error(fmt::format("it has {} that the first frame has not, and so no columns for "
                                "them; drop --wide",
                                newRegions > 0 ? "regions" : "channels"));
    }
    // With new names in every frame, the table would grow as the square of the frames.
    constexpr std::size_t mostCells = 50'000'000;
    const std::size_t width =
        (regions_.size() + newRegions) * cellsOfRegion(std::max(channels, channels_));
    if (waits_ && width > mostCells / (waiting_.size() + 1)) {
        throw Error(fmt::format("it takes the table past the limit of {} cells, for regions that "
                                "differ from frame to frame; drop --wide, or narrow --columns",
                                mostCells));
    }
}

void WideTable::add(Row row, const std::vector<RegionKey>& regions) {
    const auto isNew = [&](const RegionKey& key) { return !places_.contains(key); };
    checkRoom(static_cast<std::size_t>(std::ranges::count_if(regions, isNew)), row.channels);
    channels_ = std::max(channels_, row.channels);
    PlacedRow placed{std::move(row), {}};
    for (const RegionKey& key : regions) {
        const auto [place, added] = places_.try_emplace(key, regions_.size());
        if (added) {
            regions_.push_back(key);
        }
        placed.places.push_back(place->second);
    }
    if (!waits_) {
        start();
        write(placed);
        return;
    }
    for (measures::Cell& cell : placed.row.cells) {
        if (auto* text = std::get_if<std::string_view>(&cell)) {
            *text = *texts_.emplace(*text).first;
        }
    }
    waiting_.push_back(std::move(placed));
}

void WideTable::finish() {
    start();
    for (PlacedRow& placed : waiting_) {
        write(std::exchange(placed, {}));
    }
    waiting_.clear();
}

void WideTable::start() {
    if (writer_) {
        return;
    }
    std::vector<std::string> names{"file", "frame"};
    const auto name = [&](const std::vector<std::string>& figures, const std::string& prefix) {
        for (const std::string& figure : figures) {
            names.push_back(prefix + figure);
        }
    };
    name(figures_.ofFrame, "");
    std::set<std::string> taken;
    for (const auto& [region, before] : regions_) {
        std::string label = region;
        for (std::size_t copy = std::max<std::size_t>(before, 1); !taken.insert(label).second;) {
            label = fmt::format("{}#{}", region, ++copy);
        }
        label += label.empty() ? "" : "_";
        name(figures_.ofRegion, label);
        for (std::size_t channel = 0; channel < channels_; ++channel) {
            name(figures_.ofChannel, fmt::format("{}c{}_", label, channel));
        }
    }
    writer_.emplace(format_, std::vector<std::string_view>(names.begin(), names.end()));
}

void WideTable::write(const PlacedRow& placed) {
    const Row& row = placed.row;
    writer_->text(row.file).integer(row.frame);
    for (std::size_t cell = 0; cell < figures_.ofFrame.size(); ++cell) {
        writer_->figure(row.cells[cell]);
    }
    const std::size_t own = cellsOfRegion(row.channels);
    std::vector<std::size_t> starts(regions_.size(), SIZE_MAX);
    for (std::size_t region = 0; region < placed.places.size(); ++region) {
        starts[placed.places[region]] = figures_.ofFrame.size() + region * own;
    }
    for (const std::size_t first : starts) {
        for (std::size_t cell = 0; cell < cellsOfRegion(channels_); ++cell) {
            writer_->figure(first != SIZE_MAX && cell < own ? row.cells[first + cell]
                                                            : measures::Cell());
        }
    }
}

} // namespace txs::engine

#include "measures/catalogue.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "core/error.hpp"
#include "measures/findings.hpp"

// Declares and calls the function that a column's file defines, so that listing it takes one line.
#define COLUMN(function)                                                                           \
    [] {                                                                                           \
        extern Definition function();                                                              \
        return function();                                                                         \
    }()

namespace txs::measures {
namespace {

/// Sets what the prefixes of its name say, in either order, and gives the rest.
std::string_view readPrefixes(Column& column) {
    constexpr std::string_view inner = "inner_";
    for (std::string_view rest = column.name;;) {
        if (!column.inner && rest.starts_with(inner)) {
            column.inner = true;
            rest.remove_prefix(inner.size());
            continue;
        }
        if (column.channel || !rest.starts_with('c')) {
            return rest;
        }
        std::size_t channel = 0;
        const auto [end, error] =
            std::from_chars(rest.data() + 1, rest.data() + rest.size(), channel);
        const auto length = static_cast<std::size_t>(end - rest.data());
        if (error != std::errc() || !rest.substr(length).starts_with('_')) {
            return rest;
        }
        column.channel = channel;
        rest.remove_prefix(length + 1);
    }
}

void checkPrefixes(const Column& column) {
    const Definition& kind = *column.definition;
    if (column.channel && kind.scope() != Scope::Channel) {
        throw UsageError(fmt::format("the column '{}' is the same in every channel; write {}{}",
                                     column.name, column.inner ? "inner_" : "", kind.name));
    }
    if (column.inner &&
        (kind.readsInner || kind.text || kind.need == Need::Kin || kind.scope() == Scope::Frame)) {
        throw UsageError(
            fmt::format("the column '{}' is no figure of some pixels; drop inner_", column.name));
    }
}

} // namespace

std::span<const Definition> catalogue() {
    // clang-format off
    static const std::vector<Definition> definitions{
        COLUMN(countColumn),
        COLUMN(sumColumn),
        COLUMN(meanColumn),
        COLUMN(minColumn),
        COLUMN(maxColumn),
        COLUMN(stddevColumn),
        COLUMN(nonzeroColumn),
        COLUMN(medianColumn),
        COLUMN(percentileColumn),
        COLUMN(areaColumn),
        COLUMN(centroidXColumn),
        COLUMN(centroidYColumn),
        COLUMN(majorColumn),
        COLUMN(minorColumn),
        COLUMN(perimeterColumn),
        COLUMN(circularityColumn),
        COLUMN(solidityColumn),
        COLUMN(feretColumn),
        COLUMN(unitColumn),
        COLUMN(parentColumn),
        COLUMN(objectsColumn),
        COLUMN(ratioColumn),
        COLUMN(channelNameColumn),
        COLUMN(zColumn),
        COLUMN(tColumn),
        COLUMN(timeColumn),
    };
    // clang-format on
    return definitions;
}

const std::string& listNames() {
    static const std::string names = [] {
        std::string text;
        for (const Definition& definition : catalogue()) {
            text.append(text.empty() ? "" : ", ").append(definition.name);
        }
        return text;
    }();
    return names;
}

Cell Column::cellElsewhere(const Reading& reading) const {
    const Findings* found =
        reading.found != nullptr && inner ? reading.found->inner.get() : reading.found;
    if (found == nullptr || channel.value_or(0) >= found->channelCount()) {
        return {};
    }
    Reading there = found->reading(reading.region, channel.value_or(reading.channel), reading.ddof);
    there.place = reading.place;
    there.quantile = reading.quantile;
    return definition->cell(there);
}

Columns::Columns(const std::vector<std::string>& names) {
    for (std::string name : names) {
        std::erase(name, ' ');
        std::ranges::transform(name, name.begin(), [](char letter) {
            return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
        });
        add(std::move(name));
    }
}

Columns Columns::parse(std::string_view list) {
    std::vector<std::string> names(1);
    for (const char letter : list) {
        if (letter == ',') {
            names.emplace_back();
        } else {
            names.back() += letter;
        }
    }
    return Columns(names);
}

const Columns& Columns::defaults(Detail detail) {
    static const Columns sums = parse("count,sum,mean");
    static const Columns full = parse("count,sum,mean,min,max,stddev");
    return detail == Detail::Full ? full : sums;
}

const Column* Columns::find(std::string_view name) const {
    const auto found = std::ranges::find(columns_, name, &Column::name);
    return found != columns_.end() ? &*found : nullptr;
}

Columns Columns::with(const std::string& name) const {
    Columns more = *this;
    if (find(name) == nullptr) {
        more.add(name);
    }
    return more;
}

std::optional<std::size_t> Columns::channelOfOneRow() const {
    const auto named = std::ranges::find_if(
        columns_, [](const Column& column) { return column.channel.has_value(); });
    const bool differs = std::ranges::count(columns_, Scope::Channel, &Column::scope) > 0;
    return named != columns_.end() && !differs ? named->channel : std::nullopt;
}

bool Columns::needsInner() const {
    return std::ranges::any_of(columns_, [](const Column& column) {
        return column.inner || column.definition->readsInner;
    });
}

void Columns::add(std::string name) {
    if (find(name) != nullptr) {
        throw UsageError(fmt::format("the column '{}' is named twice; drop one", name));
    }
    Column column{std::move(name), nullptr, fractions_.size()};
    const std::string_view kind = readPrefixes(column);
    for (const Definition& definition : catalogue()) {
        const std::optional<double> fraction =
            definition.fraction != nullptr ? definition.fraction(kind) : std::nullopt;
        if (fraction || (definition.fraction == nullptr && definition.name == kind)) {
            if (definition.fraction != nullptr) {
                fractions_.push_back(fraction.value_or(0));
            }
            column.definition = &definition;
            checkPrefixes(column);
            reachesOut_ = reachesOut_ || column.reachesOut();
            columns_.push_back(std::move(column));
            require(definition.need);
            return;
        }
    }
    throw UsageError(
        fmt::format("there is no column '{}'; choose from {}", column.name, listNames()));
}

} // namespace txs::measures

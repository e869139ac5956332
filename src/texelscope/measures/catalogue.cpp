#include "measures/catalogue.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/error.hpp"

// Declares and calls the function that a column's file defines, so that listing it takes one line.
#define COLUMN(function)                                                                           \
    [] {                                                                                           \
        extern Definition function();                                                              \
        return function();                                                                         \
    }()

namespace txs::measures {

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
        COLUMN(unitColumn),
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

void Columns::add(std::string name) {
    if (find(name) != nullptr) {
        throw UsageError(fmt::format("the column '{}' is named twice; drop one", name));
    }
    for (const Definition& definition : catalogue()) {
        const std::optional<double> fraction =
            definition.fraction != nullptr ? definition.fraction(name) : std::nullopt;
        if (fraction || (definition.fraction == nullptr && definition.name == name)) {
            columns_.push_back({std::move(name), &definition, fractions_.size()});
            require(definition.need);
            if (fraction) {
                fractions_.push_back(*fraction);
            }
            return;
        }
    }
    throw UsageError(fmt::format("there is no column '{}'; choose from {}", name, listNames()));
}

} // namespace txs::measures

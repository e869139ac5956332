#pragma once

#include <string>

#include "core/project.hpp"
#include "io/regions/draft.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {

template <typename Value>
Value choiceFrom(JsonValue value, std::optional<Value> (*parse)(std::string_view), Value ifNull,
                 std::string_view choices) {
    const std::optional<Value> choice =
        value.isNull() ? ifNull : parse(lowerCase(trimmed(value.text())));
    if (!choice) {
        value.expected(choices);
    }
    return *choice;
}

/// From "#ff8800", or nothing for null.
std::optional<std::uint32_t> hexColorFrom(JsonValue value);

/// One of "chain".
FilterStep stepFrom(const JsonObject& object, const std::string& baseFolder);
Json stepJson(const FilterStep& step, const std::string& baseFolder);

/// One of "marks".
Mark markFrom(const JsonObject& object, Draft& draft);
Json markJson(const Mark& mark);

/// One of "regions".
void readProjectRegion(const JsonObject& object, Draft& draft);
Json regionJson(const Region& region);

bool isProject(const JsonObject& root);
Project projectFrom(const JsonObject& root, const std::string& baseFolder);

} // namespace txs::io::region_io

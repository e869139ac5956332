#include "core/object_spec.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "core/words.hpp"

namespace txs {
namespace {

void applyObjectSetting(ObjectSpec& spec, const std::string& key, std::string_view text) {
    if (key == "channel" ? !spec.channel.empty() : spec.finder.sets(key)) {
        throw UsageError(fmt::format("objects: {} is given twice; keep one", key));
    }
    const auto reject = [&](std::string_view expected) {
        throw UsageError(fmt::format("objects: {} cannot be \"{}\"; give {}", key, text, expected));
    };
    const std::optional<double> number = parseNumber(text);
    if (key != "channel") {
        if (!number || !std::isfinite(*number)) {
            reject("a number");
        }
        spec.finder.values[key] = *number + 0.0;
        return;
    }
    if (number ? !(*number >= 0 && *number <= 1 << 30) || *number != std::floor(*number)
               : text.empty()) {
        reject("a channel's number, from 0, or its name");
    }
    spec.channel = number ? std::to_string(static_cast<int>(*number)) : std::string(text);
}

} // namespace

ObjectSpec parseObjectSpec(std::string_view text) {
    const std::size_t colon = std::min(text.find(':'), text.size());
    ObjectSpec spec{.finder = {.name = asKeyword(text.substr(0, colon))}};
    for (text.remove_prefix(colon); text.size() > 1;) {
        text.remove_prefix(1);
        const std::string_view pair = text.substr(0, text.find(','));
        const std::size_t equals = pair.find('=');
        if (equals == std::string_view::npos) {
            throw UsageError(fmt::format(
                "objects: \"{}\" is not key=value; write, say, level:value=0.5,min=20", pair));
        }
        applyObjectSetting(spec, asKeyword(pair.substr(0, equals)),
                           withoutSpaces(pair.substr(equals + 1)));
        text.remove_prefix(pair.size());
    }
    return spec;
}

std::string toString(const ObjectSpec& spec) {
    std::string settings = spec.channel.empty() ? "" : ",channel=" + spec.channel;
    for (const auto& [key, value] : spec.finder.values) {
        settings += fmt::format(",{}={}", key, value);
    }
    return settings.empty() ? spec.finder.name : spec.finder.name + ":" + settings.substr(1);
}

} // namespace txs

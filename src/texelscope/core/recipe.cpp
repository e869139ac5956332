#include "core/recipe.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/error.hpp"

namespace txs {

std::string_view toString(Stage stage) {
    return stage == Stage::Fragment ? "fragment" : "compute";
}

std::optional<Stage> parseStage(std::string_view text) {
    for (const Stage stage : {Stage::Fragment, Stage::Compute}) {
        if (text == toString(stage)) {
            return stage;
        }
    }
    return std::nullopt;
}

Operand Operand::named(std::string_view text) {
    return text == "input"      ? Operand{Kind::Input}
           : text == "previous" ? Operand{Kind::Previous}
                                : Operand{Kind::File, std::string(text)};
}

std::string Operand::text() const {
    if (kind != Kind::File) {
        return kind == Kind::Input ? "input" : "previous";
    }
    return named(path).kind == Kind::File ? path : "./" + path;
}

bool FilterStep::sets(const std::string& key) const {
    return values.contains(key) || lists.contains(key) || choices.contains(key) ||
           images.contains(key);
}

bool readsPrevious(std::span<const FilterStep> chain) {
    return std::ranges::any_of(chain, [](const FilterStep& step) {
        return step.enabled && std::ranges::any_of(step.images, [](const auto& image) {
                   return image.second.kind == Operand::Kind::Previous;
               });
    });
}

std::vector<Number> fillValues(const Fill& fill, const ImageFormat& format) {
    const auto channels = static_cast<std::size_t>(format.channels);
    const auto colors = static_cast<std::size_t>(format.colorChannels());
    const std::size_t given = fill.values.size();
    if (given != 1 && given != colors && given != channels) {
        throw Error(fmt::format("{} fill values do not suit a {} image; give one, or one for "
                                "each channel",
                                given, describe(format)));
    }
    std::vector<Number> values(channels, opaqueAlpha(format.type));
    for (std::size_t channel = 0; channel < std::max(given, colors); ++channel) {
        const Number value = fill.values[given == 1 ? 0 : channel];
        values[channel] = withAnySampleType(
            format.type, [&]<typename Sample>(Sample) { return valueOf(toSample<Sample>(value)); });
        const Number low = lowestSample(format.type);
        const Number high = highestSample(format.type);
        if (!isFloating(format.type) && !(value >= low && value <= high)) {
            throw Error(fmt::format("the fill value {} does not fit {} samples; give {} to {}",
                                    value, toString(format.type), low, high));
        }
        if (std::isfinite(value) && std::isinf(values[channel])) {
            throw Error(fmt::format("the fill value {} does not fit {} samples; give one under "
                                    "{} in magnitude, or inf",
                                    value, toString(format.type),
                                    format.type == SampleType::F16 ? "65520" : "3.4e38"));
        }
    }
    return values;
}

Image fillPixel(const Fill& fill, const ImageFormat& format) {
    const std::vector<Number> values = fillValues(fill, format);
    Image pixel(format.resized({1, 1}));
    withAnySampleType(format.type, [&]<typename Sample>(Sample) {
        std::ranges::transform(values, pixel.samples<Sample>().begin(), toSample<Sample>);
    });
    return pixel;
}

} // namespace txs

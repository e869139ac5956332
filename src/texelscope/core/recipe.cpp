#include "core/recipe.hpp"

#include <cmath>

#include <fmt/core.h>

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

std::vector<std::optional<float>> fillSamples(const Fill& fill, const ImageFormat& format) {
    const auto channels = static_cast<std::size_t>(format.channels);
    const auto colors = static_cast<std::size_t>(format.colorChannels());
    const std::size_t given = fill.values.size();
    if (given != 1 && given != colors && given != channels) {
        throw Error(fmt::format("{} fill values do not suit a {} image; give one, or one for "
                                "each channel",
                                given, describe(format)));
    }
    std::vector<std::optional<float>> samples(channels);
    for (std::size_t channel = 0; channel < std::max(given, colors); ++channel) {
        double value = fill.values[given == 1 ? 0 : channel];
        if (format.type != SampleType::F32) {
            if (!(value >= 0 && value <= fullScale(format.type))) {
                throw Error(fmt::format("the fill value {} does not fit {} samples; give 0 to {}",
                                        value, toString(format.type), fullScale(format.type)));
            }
            value = std::nearbyint(value);
        } else if (std::isfinite(value) && std::isinf(static_cast<float>(value))) {
            throw Error(fmt::format("the fill value {} does not fit f32 samples; give one under "
                                    "3.4e38 in magnitude, or inf",
                                    value));
        }
        samples[channel] = static_cast<float>(value);
    }
    return samples;
}

} // namespace txs

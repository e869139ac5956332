#include "engine/picture/own_channels.hpp"

#include <cstring>

#include "device/trip.hpp"
#include "engine/picture/missing_samples.hpp"

namespace txs::engine {
namespace {

void copyOneChannel(ImageView from, MutableImageView to, std::size_t channel) {
    const std::size_t bytes = bytesPerSample(to.format.type);
    for (int y = 0; y < to.format.height; ++y) {
        for (std::size_t at = channel * bytes; at < to.format.rowBytes();
             at += to.format.pixelBytes()) {
            std::memcpy(to.row(y) + at, from.row(y) + at, bytes);
        }
    }
}

} // namespace

bool differsByChannel(const RecipePlan& recipe, const io::RegionSet& set,
                      const ImageFormat& input) {
    const bool keepsChannels = recipe.steps.empty() || recipe.steps.back().output == input;
    if (!recipe.limitToRegions && !(recipe.fill && keepsChannels)) {
        return false;
    }
    for (std::size_t region = 0; region < set.regions.size(); ++region) {
        if (set.channelOf(region)) {
            return true;
        }
    }
    return false;
}

ProcessedFrame applyByChannel(device::Device& device, const InputFrame& input,
                              const io::RegionSet& set, const RecipePlan& recipe) {
    const ImageFormat& format = input.pixels.format;
    const device::Frame read = device.import(input.pixels);
    const device::Frame filtered =
        recipe.steps.empty() ? device::Frame() : device.filter(read, recipe.steps, recipe.stage);
    const auto joined = std::make_shared<Image>(format);
    const auto channels = static_cast<std::size_t>(format.channels);
    MissingSamples missing;
    Image scratch;
    for (std::size_t channel = 0; channel < channels; ++channel) {
        std::vector<Region> own;
        for (std::size_t region = 0; region < set.regions.size(); ++region) {
            if (set.channelOf(region).value_or(channel) == channel) {
                own.push_back(set.regions[region]);
            }
        }
        const device::Frame result = device::apply(
            device, read, device::zonesOf(device, own, format.size()), recipe, filtered);
        copyOneChannel(device.pixels(result, scratch), joined->view(), channel);
        MissingSamples gaps = missingAfter(recipe, own, input.info, input.pixels, input.missing);
        if (!gaps.empty()) {
            missing.channels.resize(channels);
            missing.channels[channel] = std::move(gaps.channels[channel]);
        }
    }
    return {device.import(joined->view(), joined), std::move(missing)};
}

} // namespace txs::engine

#include "engine/comparison/comparability.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "io/image/format.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

std::string channelNamesOf(const io::ImageInfo& info) {
    std::string all;
    for (const ChannelLabel& channel : info.metadata.channels) {
        all += channel.name.empty() ? "" : (all.empty() ? "" : " ") + channel.name;
    }
    return all;
}

} // namespace

std::vector<std::size_t> channelsByName(const Metadata& a, const Metadata& b) {
    std::vector<std::size_t> order;
    for (const ChannelLabel& channel : a.channels) {
        const auto found = std::ranges::find(b.channels, channel.name, &ChannelLabel::name);
        const auto at = static_cast<std::size_t>(found - b.channels.begin());
        if (channel.name.empty() || found == b.channels.end() ||
            std::ranges::count(order, at) > 0) {
            return {};
        }
        order.push_back(at);
    }
    return order.size() == b.channels.size() && !std::ranges::is_sorted(order)
               ? order
               : std::vector<std::size_t>();
}

std::string whyIncomparable(const ImageFormat& a, const ImageFormat& b, const std::string& nameOfB,
                            bool normalize) {
    const auto isData = [](const ImageFormat& of) { return of.dataChannels && of.channels > 1; };
    const char* advice = nullptr;
    if (a.size() != b.size()) {
        advice = "compare images of one size";
    } else if (a.channels != b.channels && (isData(a) || isData(b))) {
        advice = "compare images with the same channels";
    } else if (a.type != b.type && !normalize) {
        advice = "give --normalize to compare shares of full scale";
    } else {
        return {};
    }
    return fmt::format("it is {}, but {} is {}; {}", describe(a), nameOfB, describe(b), advice);
}

std::vector<std::string> caveatsOf(const io::ImageInfo& a, const io::ImageInfo& b) {
    std::vector<std::string> caveats;
    const std::string namesOfA = channelNamesOf(a);
    const std::string namesOfB = channelNamesOf(b);
    if (!namesOfA.empty() && !namesOfB.empty() && namesOfA != namesOfB &&
        channelsByName(a.metadata, b.metadata).empty()) {
        caveats.push_back(fmt::format("its channels are {} and its partner's are {}; they are "
                                      "compared in those orders",
                                      io::excerpt(namesOfA), io::excerpt(namesOfB)));
    }
    if (a.metadata.depth > 1 && b.metadata.depth > 1 && a.metadata.depth != b.metadata.depth) {
        caveats.emplace_back(
            "its partner has another number of Z slices; frames are compared in order");
    }
    const auto encoded = [](const io::ImageInfo& of) { return !isFloating(of.format.type); };
    if ((io::holdsLinearLight(a) && encoded(b)) || (io::holdsLinearLight(b) && encoded(a))) {
        caveats.emplace_back(
            "one side holds linear light, and the other is probably sRGB; no gamma "
            "is applied, so even equal pictures would differ");
    }
    if (a.metadata.inverted != b.metadata.inverted) {
        caveats.emplace_back(
            "either it or its partner is min-is-white; the stored values are compared");
    }
    return caveats;
}

} // namespace txs::engine

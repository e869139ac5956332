#include "io/image/exr/layout.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "io/image/decoder.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace {

/// With its dot, as "diffuse." of "diffuse.R". Empty for the main layer.
std::string layerOf(const std::string& name) {
    return name.substr(0, name.rfind('.') + 1);
}

/// In lower case, and as one letter where it is a colour's name, as Nuke writes them.
std::string leafOf(const std::string& name) {
    const std::string leaf = lowerCase(name.substr(layerOf(name).size()));
    return isAnyOf(leaf, {"red", "green", "blue", "alpha"}) ? leaf.substr(0, 1) : leaf;
}

bool namePicture(const std::vector<std::string>& names) {
    std::string leaves;
    for (const std::string& name : names) {
        leaves += (layerOf(name) == layerOf(names[0]) ? leafOf(name) : "?") + ' ';
    }
    return names.size() == 1 || isAnyOf(leaves, {"y a ", "r g b ", "r g b a "});
}

std::vector<std::string> plainNames(std::size_t channels) {
    const std::string_view letters = channels < 3 ? "YA" : "RGBA";
    std::vector<std::string> names;
    for (const char letter : letters.substr(0, channels)) {
        names.emplace_back(1, letter);
    }
    return names;
}

/// Layer by layer, with colours as RGBA and vectors as XYZW.
std::vector<ExrChannel> inReadingOrder(const ExrPart& part) {
    std::vector<ExrChannel> channels = part.channels;
    std::vector<std::string> noted = part.order;
    std::sort(noted.begin(), noted.end());
    // Another program may have copied the note, and changed the channels.
    const bool heeded = std::ranges::equal(noted, channels, {}, {}, &ExrChannel::name);
    std::set<std::string> vectors;
    for (const ExrChannel& channel : channels) {
        if (leafOf(channel.name) == "x") {
            vectors.insert(layerOf(channel.name));
        }
    }
    const auto key = [&](const ExrChannel& channel) {
        if (heeded) {
            return std::tuple(std::string(),
                              static_cast<std::size_t>(std::ranges::find(part.order, channel.name) -
                                                       part.order.begin()));
        }
        const std::string layer = layerOf(channel.name);
        const std::string leaf = leafOf(channel.name);
        const std::string_view first = vectors.contains(layer) ? "rgbaxyzw" : "rgbya";
        return std::tuple(layer, leaf.size() == 1 ? first.find(leaf) : std::string_view::npos);
    };
    std::stable_sort(channels.begin(), channels.end(),
                     [&](const ExrChannel& a, const ExrChannel& b) { return key(a) < key(b); });
    return channels;
}

bool hasChannel(const ExrPart& part, std::string_view name) {
    return std::ranges::find(part.channels, name, &ExrChannel::name) != part.channels.end();
}

ExrLayout chromaLayout(const std::vector<ExrPart>& parts) {
    ExrLayout layout{.slots = std::vector<std::vector<ExrSlot>>(parts.size()),
                     .channels = hasChannel(parts[0], "A") ? 4U : 3U,
                     .picture = true,
                     .chroma = true};
    if (parts.size() > 1 || parts[0].channels.size() > layout.channels) {
        layout.warnings.emplace_back("only its luminance, chroma and alpha are read; save it as "
                                     "RGB to keep its other channels");
    }
    return layout;
}

/// The main layer, or what a renderer calls the whole picture among its passes.
bool isFinalPass(const std::string& name) {
    const std::string layer = '.' + lowerCase(layerOf(name));
    return layer == "." ||
           std::ranges::any_of(
               std::array{".combined.", ".beauty.", ".rgba.", ".rgb.", ".finalimage."},
               [&](const char* ending) { return layer.ends_with(ending); });
}

/// One layer of red, green and blue is shown in those colours: the final pass, or else the first.
std::vector<ChannelLabel> labelsOf(const std::vector<std::string>& names) {
    std::vector<ChannelLabel> labels;
    labels.reserve(names.size());
    for (const std::string& name : names) {
        labels.push_back({name});
    }
    std::optional<std::size_t> red;
    for (std::size_t at = 0; at + 3 <= names.size(); ++at) {
        if (namePicture({names[at], names[at + 1], names[at + 2]}) &&
            (!red || (isFinalPass(names[at]) && !isFinalPass(names[*red])))) {
            red = at;
        }
    }
    if (red) {
        labels[*red].color = 0xFF0000;
        labels[*red + 1].color = 0x00FF00;
        labels[*red + 2].color = 0x0000FF;
    }
    return labels;
}

} // namespace

ExrLayout exrLayout(const std::vector<ExrPart>& parts) {
    const ExrPart& first = parts.front();
    if (!first.deep && hasChannel(first, "Y") && hasChannel(first, "RY") &&
        hasChannel(first, "BY")) {
        return chromaLayout(parts);
    }
    ExrLayout layout;
    std::vector<std::string> names;
    std::size_t wholes = 0;
    for (const ExrPart& part : parts) {
        std::vector<ExrSlot>& slots = layout.slots.emplace_back();
        if (part.deep) {
            layout.warnings.push_back(
                fmt::format("its part {} holds deep samples, and is passed over; flatten it",
                            excerpt(part.name)));
            continue;
        }
        if (names.size() + part.channels.size() > mostChannels) {
            checkedFormat(1, 1, names.size() + part.channels.size(), SampleType::F32, 1);
        }
        for (const ExrChannel& channel : inReadingOrder(part)) {
            if (channel.subsampled) {
                failUnsupported(fmt::format("a subsampled channel such as {}, unless it is the "
                                            "chroma of the main layer,",
                                            excerpt(channel.name)));
            }
            slots.push_back({channel, static_cast<int>(names.size())});
            wholes += channel.whole ? 1U : 0U;
            const bool prefixed = parts.size() > 1 && !channel.name.starts_with(part.name + '.');
            names.push_back(prefixed ? part.name + '.' + channel.name : channel.name);
        }
    }
    if (names.empty()) {
        throw BadImage("it is a deep OpenEXR image, with many samples in a pixel; flatten it, as "
                       "with oiiotool --flatten");
    }
    layout.channels = names.size();
    layout.type = wholes == 0              ? SampleType::F32
                  : wholes == names.size() ? SampleType::U32
                                           : SampleType::F64;
    layout.picture = namePicture(names);
    if (names != plainNames(names.size())) {
        layout.labels = labelsOf(names);
    }
    return layout;
}

std::vector<std::string> exrChannelNames(const ImageFormat& format,
                                         const std::vector<ChannelLabel>& labels) {
    constexpr std::size_t longestName = 255;
    const auto channels = static_cast<std::size_t>(format.channels);
    std::vector<std::string> names;
    for (const ChannelLabel& label : labels) {
        // RY would make the file one of luminance and chroma.
        if (!label.name.empty() && label.name.size() <= longestName && label.name != "RY" &&
            label.name.find('\0') == std::string::npos) {
            names.push_back(label.name);
        }
    }
    const bool distinct = std::set(names.begin(), names.end()).size() == channels;
    if (distinct && names.size() == channels && (format.dataChannels || namePicture(names))) {
        return names;
    }
    if (!format.dataChannels || channels == 1) {
        return plainNames(channels);
    }
    names.clear();
    for (std::size_t channel = 0; channel < channels; ++channel) {
        names.push_back(fmt::format("channel{}", channel));
    }
    return names;
}

} // namespace txs::io

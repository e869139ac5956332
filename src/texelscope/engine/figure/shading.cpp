#include "engine/figure/shading.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include "io/image/format.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

constexpr std::array<unsigned, 3> colorShifts{16, 8, 0};

/// Those of a large frame are spread evenly over it.
std::vector<double> finiteSamples(ImageView image, int channel) {
    constexpr std::int64_t enough = 1 << 20;
    const ImageFormat& format = image.format;
    std::int64_t step = 1 + format.size().area() / enough;
    // Or they would lie in a few columns.
    while (std::gcd(step, std::int64_t{format.width}) != 1) {
        ++step;
    }
    std::vector<double> samples;
    withAnySampleType(format.type, [&]<typename Sample>(Sample) {
        for (std::int64_t at = 0; at < format.size().area(); at += step) {
            const auto* row = image.row<Sample>(static_cast<int>(at / format.width));
            const auto value =
                static_cast<double>(row[at % format.width * format.channels + channel]);
            if (std::isfinite(value)) {
                samples.push_back(value);
            }
        }
    });
    return samples;
}

Window windowOfSamples(std::vector<double> samples) {
    if (samples.empty()) {
        return {};
    }
    const auto ranked = [&](std::size_t rank) {
        const auto at = samples.begin() + static_cast<std::ptrdiff_t>(rank);
        std::nth_element(samples.begin(), at, samples.end());
        return *at;
    };
    // A few spots on a flat ground are all in the brightest thousandth.
    for (const std::size_t spare : {samples.size() / 1000, std::size_t{0}}) {
        const Window window{ranked(spare), ranked(samples.size() - 1 - spare)};
        if (window.high > window.low) {
            return window;
        }
    }
    const double flat = samples.front();
    return flat == 0 ? Window{} : Window{flat - std::abs(flat), flat + std::abs(flat)};
}

template <typename Sample>
void addLight(const Sample* samples, int channels, const Shading& shading,
              std::span<std::uint8_t> row) {
    const double gain = 1 / std::max(shading.window.high - shading.window.low, 1e-30);
    samples += shading.channel;
    for (std::size_t at = 0; at < row.size(); at += 3, samples += channels) {
        const double share = (static_cast<double>(*samples) - shading.window.low) * gain;
        const double level = 255 * (shading.srgb ? encodeSrgb(share) : share) + 0.5;
        if (std::isnan(level)) {
            continue;
        }
        const std::uint32_t color =
            shading.colors[static_cast<std::size_t>(std::clamp(level, 0.0, 255.0))];
        for (std::size_t part = 0; part < 3; ++part) {
            row[at + part] = static_cast<std::uint8_t>(
                std::min(255U, row[at + part] + ((color >> colorShifts[part]) & 255U)));
        }
    }
}

template <typename Sample>
void fadeToWhite(const Sample* samples, const ImageFormat& format, std::span<std::uint8_t> row) {
    const double opaque = opaqueAlpha(format.type);
    samples += format.channels - 1;
    for (std::size_t at = 0; at < row.size(); at += 3, samples += format.channels) {
        const double opacity =
            *samples > 0 ? std::min(static_cast<double>(*samples) / opaque, 1.0) : 0;
        for (std::uint8_t& part : row.subspan(at, 3)) {
            part = static_cast<std::uint8_t>(std::lround(255 + (part - 255) * opacity));
        }
    }
}

} // namespace

double encodeSrgb(double linear) {
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

double decodeSrgb(double encoded) {
    return encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
}

ColorTable rampTo(std::uint32_t color) {
    ColorTable table{};
    for (std::uint32_t level = 0; level < table.size(); ++level) {
        for (const unsigned shift : colorShifts) {
            table[level] |= (((color >> shift) & 255U) * level + 127) / 255 << shift;
        }
    }
    return table;
}

std::uint32_t startingColor(const ImageFormat& format, std::span<const ChannelLabel> labels,
                            int channel) {
    // The first seven are in ImageJ's order.
    constexpr std::array<std::uint32_t, 8> colors{0xff0000, 0x00ff00, 0x0000ff, 0xffffff,
                                                  0x00ffff, 0xff00ff, 0xffff00, 0xff8000};
    const auto index = static_cast<std::size_t>(channel);
    // Files that call every channel white have no colours to give.
    const bool given = std::ssize(labels) == format.channels && labels[index].color &&
                       std::ranges::any_of(labels, [](const ChannelLabel& label) {
                           return label.color != 0xffffffU;
                       });
    return given                         ? *labels[index].color
           : format.colorChannels() == 1 ? 0xffffff
                                         : colors.at(index % colors.size());
}

bool startsAsComposite(const ImageFormat& format, std::span<const ChannelLabel> labels) {
    return format.channels == 1 ? startingColor(format, labels, 0) != 0xffffff
                                : format.dataChannels;
}

std::optional<int> linearPictureAt(const io::ImageInfo& info) {
    const std::vector<ChannelLabel>& labels = info.metadata.channels;
    if (!io::holdsLinearLight(info) || !isFloating(info.format.type)) {
        return std::nullopt;
    }
    if (info.format.channels == 1 && !labels.empty()) {
        const std::string& name = labels[0].name;
        return name == "Y" || name.ends_with(".Y") ? std::optional(0) : std::nullopt;
    }
    if (!info.format.dataChannels) {
        return 0;
    }
    // The reader gives colours to one layer.
    const auto red = std::ranges::find(labels, 0xFF0000U, &ChannelLabel::color);
    return red != labels.end() ? std::optional(static_cast<int>(red - labels.begin()))
                               : std::nullopt;
}

std::vector<Window> autoWindows(ImageView image) {
    std::vector<Window> windows;
    windows.reserve(static_cast<std::size_t>(image.format.channels));
    for (int channel = 0; channel < image.format.channels; ++channel) {
        windows.push_back(windowOfSamples(finiteSamples(image, channel)));
    }
    return windows;
}

std::optional<std::uint32_t> parseColor(std::string_view text) {
    constexpr auto named =
        std::to_array<std::pair<std::string_view, std::uint32_t>>({{"red", 0xff0000},
                                                                   {"green", 0x00ff00},
                                                                   {"blue", 0x0000ff},
                                                                   {"cyan", 0x00ffff},
                                                                   {"magenta", 0xff00ff},
                                                                   {"yellow", 0xffff00},
                                                                   {"orange", 0xff8000},
                                                                   {"white", 0xffffff},
                                                                   {"grey", 0xffffff},
                                                                   {"gray", 0xffffff},
                                                                   {"black", 0x000000}});
    for (const auto& [name, color] : named) {
        if (io::lowerCase(std::string(text)) == name) {
            return color;
        }
    }
    text.remove_prefix(text.starts_with('#') ? 1 : 0);
    std::uint32_t color = 0;
    const char* end = text.data() + text.size();
    return text.size() == 6 && std::from_chars(text.data(), end, color, 16).ptr == end
               ? std::optional(color)
               : std::nullopt;
}

Image composite(ImageView image, std::span<const Shading> shadings, bool alpha) {
    const ImageFormat& format = image.format;
    Image picture = Image::zeros({format.width, format.height, 3, SampleType::U8});
    withAnySampleType(format.type, [&]<typename Sample>(Sample) {
        for (int y = 0; y < format.height; ++y) {
            const std::span row(picture.view().row<std::uint8_t>(y), picture.format().rowBytes());
            for (const Shading& shading : shadings) {
                addLight(image.row<Sample>(y), format.channels, shading, row);
            }
            if (alpha) {
                fadeToWhite(image.row<Sample>(y), format, row);
            }
        }
    });
    return picture;
}

} // namespace txs::engine

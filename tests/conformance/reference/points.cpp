#include <array>
#include <cmath>
#include <functional>
#include <map>

#include "core/filter_plan.hpp"
#include "listed.hpp"

namespace txs::reference {
namespace {

using Colour = std::function<double(double sample, int x, int y, int channel)>;

/// Alpha keeps its share of full scale, and an integer holds 0 for NaN.
Exact changeColours(const Exact& input, SampleType type, const Colour& compute) {
    return imageOf(input.format.retyped(type), [&](int x, int y, int channel) {
        const double sample = sampleOf(input, x, y, channel);
        const double result =
            channel < input.format.colorChannels()
                ? compute(sample, x, y, channel)
                : float(sample) * float(fullScale(type) / fullScale(input.format.type));
        return type != SampleType::F32 && std::isnan(result) ? 0 : result;
    });
}

/// With the input's channels, and zeros if the step has no such image.
Exact furtherImage(const FilterStep& step, const char* key, const Exact& input) {
    if (!step.images.contains(key)) {
        return {input.format, std::vector<double>(input.samples.size())};
    }
    const Operand& operand = step.images.at(key);
    const Exact other = operand.image ? Exact::of(operand.image->pixels) : input;
    return imageOf(input.format, [&](int x, int y, int channel) {
        return sampleOf(other, x, y, std::min(channel, other.format.colorChannels() - 1));
    });
}

Exact flatfield(const FilterStep& step, const Exact& input) {
    const Exact flat = furtherImage(step, "with", input);
    const Exact dark = furtherImage(step, "dark", input);
    const std::size_t channels = input.format.channels;
    std::vector<double> sums(channels);
    std::vector<double> counts(channels);
    for (std::size_t i = 0; i < flat.samples.size(); ++i) {
        if (const double light = flat.samples[i] - dark.samples[i]; !std::isnan(light)) {
            sums[i % channels] += light;
            ++counts[i % channels];
        }
    }
    return changeColours(input, input.format.type, [&](double v, int x, int y, int c) {
        const double black = sampleOf(dark, x, y, c);
        return (v - black) * (sums[c] / counts[c]) / (sampleOf(flat, x, y, c) - black);
    });
}

Exact stains(const FilterStep& step, const Exact& input) {
    // scikit-image's hed_from_rgb and hdx_from_rgb.
    const std::array<double, 9> unmixing =
        choiceOr(step, "of", "he") == "he"
            ? std::array{1.877982737,  -1.007678686, -0.556115818, -0.065908062, 1.134730372,
                         -0.135521799, -0.601907363, -0.480414188, 1.573588072}
            : std::array{1.200137015,  -0.689767202, 1.056053867, 0.685233382, 0.023609909,
                         -1.178575556, -0.917808953, 1.509536034, 0.500986638};
    return changeColours(input, SampleType::F32, [&](double, int x, int y, int stain) {
        double amount = 0;
        for (int colour = 0; colour < 3; ++colour) {
            const double light = sampleOf(input, x, y, colour) / fullScale(input.format.type);
            amount +=
                std::log(std::max(light, 1e-6)) / std::log(1e-6) * unmixing[3 * colour + stain];
        }
        return std::max(amount, 0.0);
    });
}

Exact channels(const FilterStep& step, const Exact& input) {
    ImageFormat format = input.format;
    format.channels = step.lists.contains("order") ? int(step.lists.at("order").size()) : 1;
    const bool alphaIsLast = input.format.hasAlpha() && entryOr(step, "order", format.channels - 1,
                                                                0) == input.format.channels - 1;
    format.dataChannels =
        format.dataChannels || format.channels > 4 || (format.hasAlpha() && !alphaIsLast);
    return imageOf(format, [&](int x, int y, int channel) {
        return sampleOf(input, x, y, int(entryOr(step, "order", channel, 0)));
    });
}

} // namespace

std::vector<std::string> listedSettings(std::string_view filter) {
    static const std::map<std::string_view, std::vector<std::string>> settings{
        {"convert",
         {"type=u8", "type=u16", "type=f32", "type=u8,values=1", "type=u16,values=1",
          "type=f32,values=1"}},
        {"normalize", {"", "mean=0.45,std=0.225", "mean=0.485/0.456/0.406,std=0.229/0.224/0.225"}},
        {"channels",
         {"order=0/0/0", "order=1", "order=2/1/0", "order=2/0/1/3", "order=5/0",
          "order=1/0/0/1/1/0/1"}},
        {"add", {"with=flat", "with=grey"}},
        {"difference", {"with=flat", "with=grey"}},
        {"multiply", {"with=flat", "with=grey"}},
        {"divide", {"with=dark", "with=grey"}},
        {"flatfield", {"with=flat", "with=flat,dark=dark", "with=grey", "with=input,dark=dark"}},
        {"stains", {"", "of=hdab"}},
        {"flip", {"", "axis=y"}},
        {"rotate", {"turns=0", "", "turns=2", "turns=-1"}},
        {"resize",
         {"", "factor=0.5", "factor=0.5,method=area", "factor=0.37", "factor=0.13,antialias=0",
          "long=17,method=cubic", "factor=0.7,method=cubic,antialias=0", "width=150,height=9",
          "width=5,height=70,method=area", "factor=1.7", "factor=1.5,method=cubic",
          "factor=0.29,method=nearest", "factor=1.9,method=nearest", "width=1,height=1"}},
        {"warp",
         {"", "matrix=0.96/-0.28/9/0.28/0.96/-7", "matrix=0.5/0/0/0/0.5/0,method=nearest,value=1",
          "matrix=6e-17/-1/31/1/6e-17/0,width=31,height=140",
          "matrix=1.1/0.2/-3/-0.1/0.9/4/0.001/-0.002/1,value=1/0/1,width=150,height=40",
          "matrix=1/0/0/0/1/0/0.0517/0.0113/1,method=nearest", "matrix=1/0/1e9/0/1/0,value=1"}}};
    return settings.contains(filter) ? settings.at(filter) : std::vector<std::string>();
}

std::optional<Exact> changedPoints(const FilterStep& step, const Exact& input) {
    const std::string& name = step.name;
    const double full = fullScale(input.format.type);
    if (name == "convert") {
        const SampleType type = *parseSampleType(choiceOr(step, "type", "u8"));
        const double factor = numberOr(step, "values", 0) == 0 ? fullScale(type) / full : 1;
        return changeColours(input, type,
                             [=](double v, int, int, int) { return float(v * factor); });
    }
    if (name == "normalize") {
        return changeColours(input, SampleType::F32, [&](double v, int, int, int channel) {
            return (v / full - entryOr(step, "mean", channel, 0)) /
                   entryOr(step, "std", channel, 1);
        });
    }
    if (name == "add" || name == "subtract" || name == "difference" || name == "multiply" ||
        name == "divide") {
        const Exact other = furtherImage(step, "with", input);
        const bool floats = name == "multiply" || name == "divide";
        return changeColours(input, floats ? SampleType::F32 : input.format.type,
                             [&, adds = name == "add", divides = name == "divide",
                              takes = name == "subtract"](double v, int x, int y, int channel) {
                                 const double w = sampleOf(other, x, y, channel);
                                 return float(adds      ? v + w
                                              : divides ? v / w
                                              : floats  ? v * w
                                              : takes   ? v - w
                                                        : std::abs(v - w));
                             });
    }
    return name == "flatfield"  ? flatfield(step, input)
           : name == "stains"   ? stains(step, input)
           : name == "channels" ? channels(step, input)
                                : std::optional<Exact>();
}

} // namespace txs::reference

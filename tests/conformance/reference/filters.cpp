#include "listed.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/core.h>

#include "core/filter_plan.hpp"
#include "windows.hpp"

namespace txs::reference {
namespace {

int mirror(int position, int size) {
    while (size > 1 && (position < 0 || position >= size)) {
        position = position < 0 ? -position : 2 * (size - 1) - position;
    }
    return size > 1 ? position : 0;
}

/// One channel of the image, seen from one pixel.
struct Around {
    const Exact& image;
    int x, y, channel;

    double operator()(int dx = 0, int dy = 0, int nextChannels = 0) const {
        const ImageFormat& format = image.format;
        const std::size_t row = mirror(y + dy, format.height);
        const std::size_t pixel = row * format.width + mirror(x + dx, format.width);
        return image.samples[pixel * format.channels + channel + nextChannels];
    }
};

/// Computes the first `colors` channels, and copies any alpha unless that is among them.
Exact map(const Exact& input, int colors, const std::function<double(const Around&)>& compute) {
    Exact output{input.format};
    const bool copiesAlpha = input.format.hasAlpha() && colors < input.format.channels;
    output.format.channels = colors + (copiesAlpha ? 1 : 0);
    for (int y = 0; y < input.format.height; ++y) {
        for (int x = 0; x < input.format.width; ++x) {
            for (int channel = 0; channel < colors; ++channel) {
                output.samples.push_back(compute({input, x, y, channel}));
            }
            if (copiesAlpha) {
                output.samples.push_back(Around{input, x, y, input.format.channels - 1}());
            }
        }
    }
    return output;
}

Exact blur(const Exact& input, double sigma) {
    const int radius = static_cast<int>(std::ceil(3 * sigma));
    std::vector<double> weights;
    double total = 0;
    for (int k = -radius; k <= radius; ++k) {
        total += weights.emplace_back(std::exp(-k * k / (2 * sigma * sigma)));
    }
    const auto along = [&](const Exact& image, int dx, int dy) {
        return map(image, image.format.channels, [&](const Around& v) {
            double sum = 0;
            for (int k = -radius; k <= radius; ++k) {
                sum += weights[k + radius] * v(k * dx, k * dy);
            }
            return sum / total;
        });
    };
    return along(along(input, 0, 1), 1, 0);
}

double sobel(const Around& v) {
    const double gx = v(1, -1) + 2 * v(1, 0) + v(1, 1) - v(-1, -1) - 2 * v(-1, 0) - v(-1, 1);
    const double gy = v(-1, 1) + 2 * v(0, 1) + v(1, 1) - v(-1, -1) - 2 * v(0, -1) - v(1, -1);
    return std::sqrt(gx * gx + gy * gy);
}

Exact crop(const Exact& input, const FilterStep& step) {
    const ImageFormat& format = input.format;
    const auto whole = [&](const char* key) { return static_cast<int>(step.values.at(key)); };
    Exact output{format.resized({whole("width"), whole("height")})};
    for (int y = whole("y"); y < whole("y") + whole("height"); ++y) {
        for (int x = whole("x"); x < whole("x") + whole("width"); ++x) {
            for (int channel = 0; channel < format.channels; ++channel) {
                const bool inside = x >= 0 && y >= 0 && x < format.width && y < format.height;
                output.samples.push_back(inside               ? Around{input, x, y, channel}()
                                         : step.lists.empty() ? step.values.at("value")
                                                              : step.lists.at("value").at(channel));
            }
        }
    }
    return output;
}

/// The filters that make each colour sample from its own channel. Empty for any other.
std::function<double(const Around&)> formula(const FilterStep& step, const Exact& input) {
    const double full = fullScale(input.format.type);
    const auto value = [&](const char* key) { return step.values.at(key); };
    if (step.name == "scale") {
        const double all = value("factor");
        const std::vector<double> factors{all * value("r"), all * value("g"), all * value("b"),
                                          all};
        return [=](const Around& v) {
            return static_cast<float>(v()) * static_cast<float>(factors[std::min(v.channel, 3)]);
        };
    }
    if (step.name == "invert") {
        return [=](const Around& v) { return full - v(); };
    }
    if (step.name == "threshold") {
        const double level = full == 1 ? static_cast<float>(value("level")) : value("level");
        return [=](const Around& v) { return std::isnan(v()) ? v() : v() > level ? full : 0; };
    }
    if (step.name == "gamma") {
        return [=, exponent = 1 / value("value")](const Around& v) {
            return std::copysign(full * std::pow(std::abs(v()) / full, exponent), v());
        };
    }
    if (step.name == "sharpen") {
        return [amount = value("amount"), soft = blur(input, value("sigma"))](const Around& v) {
            return v() + amount * (v() - Around{soft, v.x, v.y, v.channel}());
        };
    }
    return step.name == "sobel" ? sobel : std::function<double(const Around&)>();
}

bool agrees(double actual, double expected, SampleType type, double slack) {
    if (type != SampleType::F32) {
        expected = std::clamp(expected, 0.0, fullScale(type));
        return slack == 0 ? actual == std::nearbyint(expected)
                          : std::abs(actual - expected) <= 0.5 + slack;
    }
    if (!std::isfinite(expected)) {
        return std::isnan(expected) ? std::isnan(actual) : actual == expected;
    }
    return std::abs(actual - expected) <= slack * std::max(1.0, std::abs(expected));
}

} // namespace

Exact Exact::of(ImageView image) {
    Exact exact{image.format};
    withSampleType(image.format.type, [&]<typename Sample>(Sample) {
        for (int y = 0; y < image.format.height; ++y) {
            const Sample* row = image.row<Sample>(y);
            exact.samples.insert(exact.samples.end(), row,
                                 row + image.format.width * image.format.channels);
        }
    });
    return exact;
}

Image Exact::rounded() const {
    Image image(format);
    withSampleType(format.type, [&]<typename Sample>(Sample) {
        const bool whole = format.type != SampleType::F32;
        std::transform(
            samples.begin(), samples.end(), image.samples<Sample>().begin(), [&](double v) {
                return whole ? std::nearbyint(std::clamp(v, 0.0, fullScale(format.type))) : v;
            });
    });
    return image;
}

std::optional<Exact> filter(const FilterStep& step, ImageView input) {
    const Exact exact = Exact::of(input);
    if (auto result = windowFilter(step, exact)) {
        return result;
    }
    const int colors = input.format.colorChannels();
    if (step.name == "crop") {
        return crop(exact, step);
    }
    if (auto result = changedPoints(step, exact); result || (result = movedPixels(step, exact))) {
        return result;
    }
    if (step.name == "gray") {
        return map(exact, 1, [=](const Around& v) {
            return colors == 1 ? v() : (299 * v() + 587 * v(0, 0, 1) + 114 * v(0, 0, 2)) / 1000;
        });
    }
    if (step.name == "gaussian") {
        return blur(exact, step.values.at("sigma"));
    }
    const auto compute = formula(step, exact);
    return compute ? std::optional(map(exact, colors, compute)) : std::nullopt;
}

std::string firstMismatch(ImageView actual, const Exact& expected, double slack) {
    const ImageFormat& format = expected.format;
    if (actual.format != format) {
        return describe(actual.format) + " is not " + describe(format);
    }
    const Exact got = Exact::of(actual);
    for (std::size_t i = 0; i < got.samples.size(); ++i) {
        if (!agrees(got.samples[i], expected.samples[i], format.type, slack)) {
            const std::size_t pixel = i / format.channels;
            return fmt::format("({}, {}) channel {} is {}, not {}", pixel % format.width,
                               pixel / format.width, i % format.channels, got.samples[i],
                               expected.samples[i]);
        }
    }
    return {};
}

} // namespace txs::reference

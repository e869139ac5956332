#include "windows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/filter_plan.hpp"

namespace txs::reference {
namespace {

int foldedInto(int position, int size) {
    const int period = std::max(2 * size - 2, 1);
    position = std::abs(position) % period;
    return position < size ? position : period - position;
}

double reflectedSample(const Exact& image, int x, int y, int channel) {
    const ImageFormat& format = image.format;
    const std::size_t row = foldedInto(y, format.height);
    return image
        .samples[(row * format.width + foldedInto(x, format.width)) * format.channels + channel];
}

/// An image with its reflections around it, so that a neighbour is at a fixed offset.
struct Padded {
    Padded(const Exact& image, int margin)
        : format(image.format), margin(margin),
          stride(static_cast<std::ptrdiff_t>(format.width + 2 * margin) * format.channels) {
        for (int y = -margin; y < format.height + margin; ++y) {
            for (int x = -margin; x < format.width + margin; ++x) {
                for (int channel = 0; channel < format.channels; ++channel) {
                    samples.push_back(reflectedSample(image, x, y, channel));
                }
            }
        }
    }

    [[nodiscard]] std::ptrdiff_t offset(int x, int y) const {
        return y * stride + x * format.channels;
    }

    [[nodiscard]] std::vector<std::ptrdiff_t> window(bool disk) const {
        std::vector<std::ptrdiff_t> offsets;
        for (int y = -margin; y <= margin; ++y) {
            for (int x = -margin; x <= margin; ++x) {
                if (!disk || x * x + y * y <= margin * margin) {
                    offsets.push_back(offset(x, y));
                }
            }
        }
        return offsets;
    }

    /// `compute(the sample's address, its channel)` for each sample.
    template <typename Compute> [[nodiscard]] Exact map(const Compute& compute) const {
        Exact output{format};
        for (int y = 0; y < format.height; ++y) {
            for (int x = 0; x < format.width; ++x) {
                for (int channel = 0; channel < format.channels; ++channel) {
                    output.samples.push_back(
                        compute(&samples[offset(x + margin, y + margin) + channel], channel));
                }
            }
        }
        return output;
    }

    ImageFormat format;
    int margin;
    std::ptrdiff_t stride;
    std::vector<double> samples;
};

Exact withAlphaOf(const Exact& input, Exact output) {
    const std::size_t channels = input.format.channels;
    for (std::size_t i = channels - 1; input.format.hasAlpha() && i < input.samples.size();
         i += channels) {
        output.samples[i] =
            input.samples[i] * fullScale(output.format.type) / fullScale(input.format.type);
    }
    return output;
}

/// The least, or with a sign of -1 the greatest.
Exact extreme(const Exact& input, const FilterStep& step, double sign) {
    const Padded padded(input, static_cast<int>(step.values.at("radius")));
    const auto window =
        padded.window(!step.choices.contains("shape") || step.choices.at("shape") == "disk");
    return padded.map([&](const double* v, int) {
        double least = INFINITY;
        bool anyNan = false;
        for (const std::ptrdiff_t offset : window) {
            least = std::min(least, sign * v[offset]);
            anyNan |= std::isnan(v[offset]);
        }
        return anyNan ? NAN : sign * least;
    });
}

Exact tophat(const Exact& input, const FilterStep& step) {
    const double sign = step.values.at("dark") == 1 ? -1 : 1;
    Exact output = extreme(extreme(input, step, sign), step, -sign);
    for (std::size_t i = 0; i < output.samples.size(); ++i) {
        output.samples[i] = sign * (input.samples[i] - output.samples[i]);
    }
    return withAlphaOf(input, std::move(output));
}

Exact box(const Exact& input, int radius) {
    const Padded padded(input, radius);
    const auto window = padded.window(false);
    return padded.map([&](const double* v, int) {
        double sum = 0;
        for (const std::ptrdiff_t offset : window) {
            sum += v[offset];
        }
        return sum / static_cast<double>(window.size());
    });
}

Exact windowMedian(const Exact& input, int radius) {
    const Padded padded(input, radius);
    const auto window = padded.window(false);
    std::vector<double> numbers;
    return padded.map([&](const double* v, int) {
        numbers.clear();
        for (const std::ptrdiff_t offset : window) {
            if (!std::isnan(v[offset])) {
                numbers.push_back(v[offset]);
            }
        }
        // NaN sorts last.
        const std::size_t middle = window.size() / 2;
        if (middle >= numbers.size()) {
            return double{NAN};
        }
        std::ranges::nth_element(numbers, numbers.begin() + std::ptrdiff_t(middle));
        return numbers[middle];
    });
}

Exact laplace(const Exact& input, double sigma) {
    const Padded soft(*filter({"gaussian", {{"sigma", sigma}}}, input.rounded().view()), 1);
    Exact output = soft.map([&](const double* v, int) {
        const std::ptrdiff_t x = soft.offset(1, 0);
        const std::ptrdiff_t y = soft.offset(0, 1);
        const double bend = v[-x] + v[x] + v[-y] + v[y] - 4 * *v;
        return std::isfinite(bend) ? -sigma * sigma * bend : NAN;
    });
    output.format.type = SampleType::F32;
    return withAlphaOf(input, std::move(output));
}

Exact convolve(const Exact& input, const Exact& kernel) {
    const Size size = kernel.format.size();
    const Padded padded(input, std::max(size.width, size.height) / 2);
    Exact output = padded.map([&](const double* v, int) {
        double sum = 0;
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x) {
                if (const double weight = kernel.samples[y * size.width + x]; weight != 0) {
                    sum += weight * v[padded.offset(x - size.width / 2, y - size.height / 2)];
                }
            }
        }
        return sum;
    });
    const double total = std::accumulate(kernel.samples.begin(), kernel.samples.end(), 0.0);
    const bool blurs = std::ranges::min(kernel.samples) >= 0 && std::abs(total - 1) < 1e-3;
    return blurs ? output : withAlphaOf(input, std::move(output));
}

Exact bilateral(const Exact& input, double sigma, double range) {
    const int radius = std::max(static_cast<int>(std::nearbyint(1.5 * sigma)), 1);
    const Padded padded(input, radius);
    const int channels = input.format.channels;
    return padded.map([&](const double* v, int channel) {
        double total = 1;
        double sum = 0;
        for (int y = -radius; y <= radius; ++y) {
            for (int x = -radius; x <= radius; ++x) {
                const int square = x * x + y * y;
                if (square == 0 || square > radius * radius) {
                    continue;
                }
                const double* other = v + padded.offset(x, y);
                double distance = 0;
                for (int c = -channel; c < channels - channel; ++c) {
                    distance += channels <= 4 || c == 0 ? std::abs(other[c] - v[c]) : 0;
                }
                const double power = square / (sigma * sigma) + std::pow(distance / range, 2);
                const double weight = std::isnan(power) ? 0 : std::exp(-power / 2);
                total += weight;
                sum += weight * (*other - *v);
            }
        }
        return *v + sum / total;
    });
}

Exact pixelate(const Exact& input, int size) {
    const ImageFormat& format = input.format;
    Exact output = input;
    for (int top = 0; top < format.height; top += size) {
        for (int left = 0; left < format.width; left += size) {
            const Rect block = intersect({left, top, size, size}, Rect::of(format.size()));
            const auto each = [&](int channel, const auto& visit) {
                for (int y = block.y; y < block.bottom(); ++y) {
                    for (int x = block.x; x < block.right(); ++x) {
                        visit(output.samples[(y * format.width + x) * format.channels + channel]);
                    }
                }
            };
            for (int channel = 0; channel < format.channels; ++channel) {
                double sum = 0;
                each(channel, [&](double v) { sum += v; });
                each(channel, [&](double& v) { v = sum / static_cast<double>(block.area()); });
            }
        }
    }
    return output;
}

Exact stretch(const Exact& input, double low, double high) {
    Exact output = input;
    const std::size_t channels = input.format.channels;
    for (int channel = 0; channel < input.format.colorChannels(); ++channel) {
        std::vector<double> sorted;
        for (std::size_t i = channel; i < input.samples.size(); i += channels) {
            if (!std::isnan(input.samples[i])) {
                sorted.push_back(input.samples[i]);
            }
        }
        std::ranges::sort(sorted);
        const auto percentile = [&](double percent) {
            const double place = percent / 100 * static_cast<double>(sorted.size() - 1);
            const double lower = sorted[std::size_t(place)];
            return lower + (sorted[std::size_t(std::ceil(place))] - lower) * std::fmod(place, 1);
        };
        const double black = sorted.empty() ? 0 : percentile(low);
        const double span = sorted.empty() ? 0 : percentile(high) - black;
        for (std::size_t i = channel; span > 0 && span < INFINITY && i < input.samples.size();
             i += channels) {
            output.samples[i] = (input.samples[i] - black) / span * fullScale(input.format.type);
        }
    }
    return output;
}

/// Floats become the bins of u16, over a range that is a power of two.
Exact binsOf(Exact image) {
    if (image.format.type != SampleType::F32) {
        return image;
    }
    float top = 1;
    bool negative = false;
    for (std::size_t i = 0; i < image.samples.size(); ++i) {
        const double v = image.samples[i];
        if (std::isfinite(v) && int(i % image.format.channels) < image.format.colorChannels()) {
            negative |= v < 0;
            while (std::abs(v) > top) {
                top *= 2;
            }
        }
    }
    for (double& v : image.samples) {
        const float share = negative ? float(v) / top / 2 + 0.5F : float(v) / top;
        v = std::isnan(v) ? v : std::nearbyint(std::clamp(share * 65535, 0.0F, 65535.0F));
    }
    return image;
}

std::vector<float> equalized(const Exact& bins, const Rect& tile, int channel, double clip) {
    std::vector<int> counts(bins.format.type == SampleType::U8 ? 256 : 65536);
    const int size = static_cast<int>(counts.size());
    int total = 0;
    for (int y = tile.y; y < tile.bottom(); ++y) {
        for (int x = tile.x; x < tile.right(); ++x) {
            if (const double bin = reflectedSample(bins, x, y, channel); !std::isnan(bin)) {
                ++counts[static_cast<std::size_t>(bin)];
                ++total;
            }
        }
    }
    const int limit = clip > 0 ? std::max(int(std::min(clip * total / size, 1e9)), 1) : total;
    int cut = 0;
    for (int& count : counts) {
        cut += std::max(count - limit, 0);
        count = std::min(count, limit);
    }
    for (int nth = 0; nth < cut % size; ++nth) {
        ++counts[nth * (size / (cut % size))];
    }
    std::vector<float> levels(size);
    for (int bin = 0, sum = 0, share = cut / size; bin < size; ++bin) {
        sum += counts[bin] + share;
        levels[bin] =
            total == 0 ? float(bin) : std::rint(float(sum) * (float(size - 1) / float(total)));
    }
    return levels;
}

Exact clahe(const Exact& input, double clip, int tiles) {
    const ImageFormat& format = input.format;
    const int more = format.width % tiles == 0 && format.height % tiles == 0 ? 0 : 1;
    const Size tile{format.width / tiles + more, format.height / tiles + more};
    const Exact bins = binsOf(input);
    Exact output = input;
    for (int channel = 0; channel < format.colorChannels(); ++channel) {
        std::vector<std::vector<float>> levels;
        levels.reserve(tiles * tiles);
        for (int i = 0; i < tiles * tiles; ++i) {
            levels.push_back(equalized(
                bins, {i % tiles * tile.width, i / tiles * tile.height, tile.width, tile.height},
                channel, clip));
        }
        for (int pixel = 0; pixel < format.size().area(); ++pixel) {
            const std::size_t i = pixel * format.channels + channel;
            const std::div_t place = std::div(pixel, format.width);
            const double x = 1.0 * place.rem / tile.width - 0.5;
            const double y = 1.0 * place.quot / tile.height - 0.5;
            const auto level = [&](int right, int down) -> double {
                const int index = std::clamp(int(std::floor(y)) + down, 0, tiles - 1) * tiles +
                                  std::clamp(int(std::floor(x)) + right, 0, tiles - 1);
                return levels[index][static_cast<std::size_t>(bins.samples[i])];
            };
            if (!std::isnan(input.samples[i])) {
                output.samples[i] =
                    std::lerp(std::lerp(level(0, 0), level(1, 0), x - std::floor(x)),
                              std::lerp(level(0, 1), level(1, 1), x - std::floor(x)),
                              y - std::floor(y)) /
                    (format.type == SampleType::F32 ? 65535 : 1);
            }
        }
    }
    return output;
}

} // namespace

std::optional<Exact> windowFilter(const FilterStep& step, const Exact& input) {
    const auto value = [&](const char* key) { return step.values.at(key); };
    const auto whole = [&](const char* key) { return static_cast<int>(value(key)); };
    const std::string& name = step.name;
    if (name == "erode" || name == "dilate") {
        return extreme(input, step, name == "erode" ? 1 : -1);
    }
    if (name == "open" || name == "close") {
        const double sign = name == "open" ? 1 : -1;
        return extreme(extreme(input, step, sign), step, -sign);
    }
    if (name == "convolve") {
        return convolve(input, Exact::of(step.images.at("with").image->pixels));
    }
    return name == "tophat"      ? tophat(input, step)
           : name == "box"       ? box(input, whole("radius"))
           : name == "median"    ? windowMedian(input, whole("radius"))
           : name == "laplace"   ? laplace(input, value("sigma"))
           : name == "bilateral" ? bilateral(input, value("sigma"), value("range"))
           : name == "pixelate"  ? pixelate(input, whole("size"))
           : name == "stretch"   ? stretch(input, value("low"), value("high"))
           : name == "clahe"     ? clahe(input, value("clip"), whole("tiles"))
                                 : std::optional<Exact>();
}

FilterStep suitedTo(FilterStep step, const ImageFormat& format) {
    if (step.name == "convolve") {
        const auto kernel = std::make_shared<Image>(Exact{
            {4, 3, 1, SampleType::F32},
            {.1, -.2, 0, .05, .3, .45, .2, -.1, 0, .15, -.05,
             .2}}.rounded());
        step.values.clear();
        step.lists.clear();
        step.images["with"].image =
            std::make_shared<StepImage>(StepImage{kernel->view(), {}, kernel});
    } else if (step.name == "stretch" && step.values["low"] >= step.values["high"]) {
        step.values["low"] = std::min(step.values["low"], 99.0);
        step.values["high"] = step.values["low"] + 1;
    } else if (step.name == "clahe" && format.type != SampleType::U8 &&
               format.size().area() < 65536) {
        step.values["tiles"] = std::min(step.values["tiles"], 2.0);
    }
    return step;
}

} // namespace txs::reference

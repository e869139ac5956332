#include "io/image/mask_image.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::io {
namespace {

template <typename Sample> std::uint32_t packedColor(const Sample* pixel) {
    return static_cast<std::uint32_t>(pixel[0] * 65536.0 + pixel[1] * 256.0 + pixel[2]);
}

/// One frame, with whatever is background for any reason made zero.
template <typename Sample> class Foreground {
public:
    explicit Foreground(Image& image)
        : samples_(image.samples<Sample>()), hasAlpha_(image.format().hasAlpha()),
          step_(static_cast<std::size_t>(image.format().channels)),
          colors_(static_cast<std::size_t>(image.format().colorChannels())) {}

    [[nodiscard]] bool shapeIsInAlpha() const {
        const Sample* first = samples_.data();
        return hasAlpha_ && any([&](auto* pixel) { return pixel[colors_] != first[colors_]; }) &&
               !any([&](auto* pixel) { return !std::equal(pixel, pixel + colors_, first); });
    }

    void whiten() {
        forEach([&](Sample* pixel) { std::fill_n(pixel, colors_, Sample{1}); });
    }

    void clearUpTo(double level) {
        std::replace_if(
            samples_.begin(), samples_.end(), [&](Sample sample) { return sample <= level; }, 0);
    }

    void clearFirstOfPalette(std::uint32_t color) {
        if (colors_ == 3 && !any([](auto* pixel) { return packedColor(pixel) == 0; })) {
            clearWhere([&](auto* pixel) { return packedColor(pixel) == color; });
        }
    }

    void clearInvisible() {
        if constexpr (std::is_floating_point_v<Sample>) {
            std::replace_if(
                samples_.begin(), samples_.end(), [](float sample) { return std::isnan(sample); },
                0);
        }
        if (hasAlpha_) {
            clearWhere([&](auto* pixel) { return pixel[colors_] == 0; });
        }
    }

private:
    template <typename Visitor> void forEach(Visitor visit) {
        for (std::size_t at = 0; at < samples_.size(); at += step_) {
            visit(&samples_[at]);
        }
    }
    template <typename Test> [[nodiscard]] bool any(Test test) const {
        std::size_t at = 0;
        while (at < samples_.size() && !test(&samples_[at])) {
            at += step_;
        }
        return at < samples_.size();
    }
    template <typename Test> void clearWhere(Test test) {
        forEach([&](Sample* pixel) { std::fill_n(pixel, test(pixel) ? colors_ : 0, Sample{}); });
    }

    std::span<Sample> samples_;
    bool hasAlpha_;
    std::size_t step_, colors_;
};

enum class Purpose : std::uint8_t { Mask, Labels };

Image readForeground(ImageFile& file, std::size_t frame, Purpose purpose) {
    Image image;
    file.read(frame, image);
    const MissingSamples missing = file.findMissing(frame, image.view());
    const ImageInfo& info = file.info();
    withSampleType(image.format().type, [&]<typename Sample>(Sample) {
        Foreground<Sample> pixels(image);
        if (purpose == Purpose::Mask && pixels.shapeIsInAlpha()) {
            pixels.whiten();
        } else if (info.lossy) {
            pixels.clearUpTo(fullScale(image.format().type) / 2);
        } else if (info.firstPaletteColor) {
            pixels.clearFirstOfPalette(*info.firstPaletteColor);
        }
        pixels.clearInvisible();
    });
    missing.paint(image.view(), 0);
    return image;
}

bool holdsGreyLabels(ImageView image) {
    if (image.format.colorChannels() == 1) {
        return true;
    }
    if (image.format.type != SampleType::U8 || image.format.colorChannels() != 3) {
        throw Error(
            fmt::format("a {} image cannot hold labels; give one of grey values or of 8-bit "
                        "colours, or use it as --mask",
                        describe(image.format)));
    }
    for (int y = 0; y < image.format.height; ++y) {
        const std::uint8_t* pixel = image.row<std::uint8_t>(y);
        for (int x = 0; x < image.format.width; ++x, pixel += image.format.channels) {
            if (pixel[0] != pixel[1] || pixel[0] != pixel[2]) {
                return false;
            }
        }
    }
    return true;
}

[[noreturn]] void failNotLabels() {
    throw Error("its values are fractions or too many to be labels; give a label image, or use "
                "this one as --mask");
}

/// From -2^63 to 2^64 - 1, which no one integer type holds. It sorts as the number does.
struct LabelValue {
    bool notNegative = true;
    /// Two's complement.
    std::uint64_t bits = 0;
    bool operator<(const LabelValue& other) const {
        return std::pair(notNegative, bits) < std::pair(other.notNegative, other.bits);
    }
    bool operator==(const LabelValue&) const = default;
};

/// The two halves of each stored number, for a frame in which f32 has rounded some.
class LongLabels {
public:
    LongLabels(const OpenImage& open, std::size_t frame) {
        for (const SampleWord word : {SampleWord::Low, SampleWord::High}) {
            ReadOptions options{.word = word};
            options.nodata.fromFile = false;
            const std::unique_ptr<ImageFile> file = open(options);
            file->read(frame, word == SampleWord::Low ? low_ : high_);
        }
    }

    [[nodiscard]] std::uint64_t at(std::size_t sample) const {
        return std::uint64_t{high_.samples<std::uint32_t>()[sample]} << 32 |
               low_.samples<std::uint32_t>()[sample];
    }

private:
    Image low_, high_;
};

/// Below this, no two whole numbers share an f32.
constexpr float firstRoundedLabel = 0x1p24F;

template <typename Sample>
std::map<LabelValue, SpanMask> spansByLabel(const Image& image, bool grey,
                                            const std::optional<LongLabels>& longLabels,
                                            const std::function<void()>& charge) {
    constexpr std::size_t mostLabels = 1 << 20;
    const ImageFormat& format = image.format();
    const std::span<const Sample> samples = image.samples<Sample>();
    const auto labelAt = [&](int x, int y) -> LabelValue {
        const auto at =
            static_cast<std::size_t>((std::int64_t{y} * format.width + x) * format.channels);
        const Sample value = samples[at];
        if constexpr (std::is_floating_point_v<Sample>) {
            if (value != std::floor(value) || value < -0x1p63F || value > 0x1p64F) {
                failNotLabels();
            }
            return {value >= 0, std::abs(value) >= firstRoundedLabel
                                    ? longLabels->at(at)
                                    : static_cast<std::uint64_t>(static_cast<std::int64_t>(value))};
        } else {
            return {true, grey ? value : packedColor(&samples[at])};
        }
    };
    std::map<LabelValue, SpanMask> labels;
    for (int y = 0; y < format.height; ++y) {
        for (int begin = 0, end = 0; begin < format.width; begin = end) {
            const LabelValue label = labelAt(begin, y);
            while (end < format.width && labelAt(end, y) == label) {
                ++end;
            }
            if (label.bits != 0) {
                charge();
                labels[label].spans.push_back({y, begin, end});
            }
        }
        if (labels.size() > mostLabels) {
            failNotLabels();
        }
    }
    return labels;
}

} // namespace

SpanMask readMaskFrame(ImageFile& file, std::size_t frame) {
    return SpanMask::fromImage(readForeground(file, frame, Purpose::Mask).view());
}

std::vector<Label> readLabelFrame(ImageFile& file, const OpenImage& open, std::size_t frame,
                                  const std::function<void()>& charge) {
    if (file.info().lossy) {
        throw Error("JPEG and other lossy formats blur the values of a label image; give a region "
                    "file, or labels as PNG, lossless TIFF or .npy");
    }
    const Image image = readForeground(file, frame, Purpose::Labels);
    const bool grey = holdsGreyLabels(image.view());
    std::optional<LongLabels> longLabels;
    if (const auto values = image.samples<float>();
        image.format().type == SampleType::F32 &&
        std::any_of(values.begin(), values.end(),
                    [](float value) { return std::abs(value) >= firstRoundedLabel; })) {
        longLabels.emplace(open, frame);
    }
    auto spans = withSampleType(image.format().type, [&]<typename Sample>(Sample) {
        return spansByLabel<Sample>(image, grey, longLabels, charge);
    });
    std::vector<Label> labels;
    for (auto& [value, pixels] : spans) {
        const std::string name = !grey ? fmt::format("#{:06x}", value.bits)
                                 : value.notNegative
                                     ? std::to_string(value.bits)
                                     : std::to_string(static_cast<std::int64_t>(value.bits));
        labels.push_back(
            {name, grey ? std::nullopt : std::optional(static_cast<std::uint32_t>(value.bits)),
             std::move(pixels)});
    }
    return labels;
}

} // namespace txs::io

#include "io/image/mask_image.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <fmt/format.h>

#include "core/error.hpp"

namespace txs::io {
namespace {

template <typename Sample> std::uint32_t packedColor(const Sample* pixel) {
    return static_cast<std::uint32_t>(pixel[0]) << 16 | static_cast<std::uint32_t>(pixel[1]) << 8 |
           static_cast<std::uint32_t>(pixel[2]);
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
        forEach([&](Sample* pixel) { std::fill_n(pixel, colors_, Sample(1)); });
    }

    void clearUpTo(double level) {
        std::replace_if(
            samples_.begin(), samples_.end(),
            [&](Sample sample) { return static_cast<double>(sample) <= level; }, Sample{});
    }

    void clearFirstOfPalette(std::uint32_t color) {
        if (colors_ == 3 && !any([](auto* pixel) { return packedColor(pixel) == 0; })) {
            clearWhere([&](auto* pixel) { return packedColor(pixel) == color; });
        }
    }

    void clearInvisible() {
        if constexpr (isFloatSample<Sample>) {
            std::replace_if(
                samples_.begin(), samples_.end(), [](Sample sample) { return std::isnan(sample); },
                Sample{});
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

void keepForeground(Image& image, const MissingSamples& missing, const ImageInfo& info,
                    Purpose purpose) {
    withAnySampleType(image.format().type, [&]<typename Sample>(Sample) {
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
}

/// Gives the frame's foreground from the top down, each band with its first row. What colours mean
/// depends on all of them, so only a frame of one channel comes in several bands.
void forEachBand(ImageFile& file, std::size_t frame, Purpose purpose,
                 const std::function<void(const Image&, int top)>& visit) {
    constexpr int pixelsInBand = 1 << 22;
    const FrameGrid grid = file.gridOf(frame);
    const Size size = grid.format.size();
    const int rows =
        grid.format.channels > 1
            ? size.height
            : std::max(1, pixelsInBand / size.width / grid.block.height) * grid.block.height;
    Image band;
    for (int top = 0; top < size.height; top += std::min(rows, size.height - top)) {
        const Rect area{0, top, size.width, std::min(rows, size.height - top)};
        const MissingSamples missing = file.readWindow(frame, area, band);
        keepForeground(band, missing, file.info(), purpose);
        visit(band, top);
    }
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

struct LabelHash {
    std::size_t operator()(__int128_t label) const noexcept {
        return static_cast<std::size_t>(label);
    }
};
using SpansByLabel = std::unordered_map<__int128_t, SpanMask, LabelHash>;

template <typename Sample>
void addSpansByLabel(const Image& image, int top, bool grey, const std::function<void()>& charge,
                     std::size_t mostLabels, SpansByLabel& labels) {
    const ImageFormat& format = image.format();
    const auto labelOf = [&](const Sample* pixel) -> __int128_t {
        if constexpr (isFloatSample<Sample>) {
            const double value = *pixel;
            if (value != std::floor(value) || value < -0x1p63 || value > 0x1p64) {
                failNotLabels();
            }
            return static_cast<__int128_t>(value);
        } else {
            return grey ? __int128_t{*pixel} : packedColor(pixel);
        }
    };
    for (int y = 0; y < format.height; ++y) {
        const Sample* row = image.view().row<Sample>(y);
        for (int begin = 0, end = 0; begin < format.width; begin = end) {
            const Sample* first = row + begin * format.channels;
            const auto same = [&](const Sample* pixel) {
                return pixel[0] == first[0] &&
                       (grey || (pixel[1] == first[1] && pixel[2] == first[2]));
            };
            const __int128_t label = labelOf(first);
            while (end < format.width && same(row + end * format.channels)) {
                ++end;
            }
            if (label != 0) {
                charge();
                labels[label].spans.push_back({top + y, begin, end});
            }
        }
        if (labels.size() > mostLabels) {
            failNotLabels();
        }
    }
}

} // namespace

SpanMask readMaskFrame(ImageFile& file, std::size_t frame) {
    SpanMask mask;
    forEachBand(file, frame, Purpose::Mask, [&](const Image& band, int top) {
        const SpanMask part = SpanMask::fromImage(band.view()).moved(0, top);
        mask.spans.insert(mask.spans.end(), part.spans.begin(), part.spans.end());
    });
    return mask;
}

std::vector<Label> readLabelFrame(ImageFile& file, std::size_t frame,
                                  const std::function<void()>& charge) {
    if (file.info().lossy) {
        throw Error("JPEG and other lossy formats blur the values of a label image; give a region "
                    "file, or labels as PNG, lossless TIFF or .npy");
    }
    bool grey = true;
    SpansByLabel spans;
    // A slide has room for more cells than a photograph has values.
    const auto mostLabels = static_cast<std::size_t>(
        std::max<std::int64_t>(1 << 20, file.info().format.size().area() / 64));
    forEachBand(file, frame, Purpose::Labels, [&](const Image& band, int top) {
        grey = holdsGreyLabels(band.view());
        withAnySampleType(band.format().type, [&]<typename Sample>(Sample) {
            addSpansByLabel<Sample>(band, top, grey, charge, mostLabels, spans);
        });
    });
    std::vector<Label> labels;
    std::vector<__int128_t> values;
    values.reserve(spans.size());
    for (const auto& [value, pixels] : spans) {
        values.push_back(value);
    }
    std::ranges::sort(values);
    labels.reserve(values.size());
    for (const __int128_t value : values) {
        SpanMask& pixels = spans[value];
        pixels.spans.shrink_to_fit();
        const auto color = static_cast<std::uint32_t>(value);
        labels.push_back({grey ? fmt::format("{}", value) : fmt::format("#{:06x}", color),
                          grey ? std::nullopt : std::optional(color), std::move(pixels)});
    }
    return labels;
}

} // namespace txs::io

#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "cpu/paint_kernels.hpp"
#include "cpu/row_samples.hpp"
#include "filters/fourier_sums.hpp"
#include "filters/windows.hpp"
#define HWY_TARGET_INCLUDE "filters/convolve.cpp"
#include <hwy/foreach_target.h>

#include "cpu/row_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

void weighRows(std::span<const float* const> taps, const float* weights, std::size_t samples,
               float* output) {
    constexpr std::size_t vectors = std::min<std::size_t>(8, cpu::leastSamples / lanes<float>);
    forEachBlock<vectors * lanes<float>>(samples, [=](std::size_t i) HWY_ATTR {
        Floats sums[vectors];
        HWY_UNROLL(8)
        for (Floats& sum : sums) {
            sum = all(0.0F);
        }
        for (std::size_t tap = 0; tap < taps.size(); ++tap) {
            const Floats weight = all(weights[tap]);
            const float* row = taps[tap] + i;
            HWY_UNROLL(8)
            for (std::size_t v = 0; v < vectors; ++v) {
                sums[v] = sums[v] + weight * load(row + v * lanes<float>);
            }
        }
        HWY_UNROLL(8)
        for (std::size_t v = 0; v < vectors; ++v) {
            store(sums[v], output + i + v * lanes<float>);
        }
    });
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

constexpr int longestKernelSide = 127;

/// It reads nothing under a weight of 0.
class WeightedSum {
public:
    WeightedSum(const Weights& weights, bool keepsAlpha)
        : size_(weights.size), keepsAlpha_(keepsAlpha),
          fourier_(std::make_shared<FourierSums>(weights)) {
        for (int y = 0; y < size_.height; ++y) {
            for (int x = 0; x < size_.width; ++x) {
                if (const float weight =
                        weights.values[static_cast<std::size_t>(std::int64_t{y} * size_.width + x)];
                    weight != 0) {
                    places_.push_back({x, y});
                    weights_.push_back(weight);
                }
            }
        }
    }

    void operator()(std::span<const cpu::Patch> inputs, const Rect& area,
                    MutableImageView output) const {
        const cpu::Patch& input = inputs.front();
        if (!fourier_->beats(places_.size(), input.frame)) {
            runDirectly(input, area, output);
            return;
        }
        const Size most = fourier_->largestArea();
        for (int y = 0; y < area.height; y += most.height) {
            for (int x = 0; x < area.width; x += most.width) {
                const Rect part = intersect({x, y, most.width, most.height}, Rect::of(area.size()));
                runByFourier(input, part.moved(area.x, area.y), output.crop(part));
            }
        }
    }

private:
    struct Place {
        int x;
        int y;
    };

    void runByFourier(const cpu::Patch& input, const Rect& area, MutableImageView output) const {
        const ImageFormat& format = output.format;
        const ImageFormat floats = format.retyped(SampleType::F32);
        const cpu::Lines sums(static_cast<std::size_t>(area.height), floats.rowBytes());
        if (!fourier_->run(input, area, {floats, sums.at(), sums.stride()})) {
            runDirectly(input, area, output);
            return;
        }
        const cpu::Lines row(1, format.rowBytes());
        for (int y = 0; y < area.height; ++y) {
            cpu::rowFromFloats(format.type, sums.at<float>(static_cast<std::size_t>(y)), row.at(),
                               floats.rowBytes() / sizeof(float));
            std::memcpy(output.row(y), row.at(), format.rowBytes());
            if (keepsAlpha_ && format.hasAlpha()) {
                cpu::copyAlpha(format, input.at(area).row(y), output.row(y),
                               static_cast<std::size_t>(area.width));
            }
        }
    }

    void runDirectly(const cpu::Patch& input, const Rect& area, MutableImageView output) const {
        const int width =
            cpu::widthInCache(static_cast<std::size_t>(size_.height),
                              output.format.retyped(SampleType::F32).pixelBytes(), size_.width / 2);
        cpu::forEachStrip(area, output, width, [&](const Rect& strip, MutableImageView part) {
            run(input, strip, part);
        });
    }

    void run(const cpu::Patch& input, const Rect& strip, MutableImageView output) const {
        const ImageFormat& format = output.format;
        const SampleType type = format.type;
        const std::size_t samples = format.rowBytes() / bytesPerSample(format.type);
        const cpu::PaddedRows rows(input, strip, size_.width / 2);
        const cpu::Lines lines(static_cast<std::size_t>(size_.height),
                               rows.samples() * sizeof(float));
        const cpu::Lines sums(1, samples * sizeof(float));
        cpu::RowRing ring(static_cast<std::size_t>(size_.height));
        const auto at = [&](Place place) {
            return reinterpret_cast<const float*>(ring.rows()[place.y]) + place.x * format.channels;
        };
        std::vector<const float*> taps(places_.size());
        const auto weigh = TXS_DISPATCH(weighRows);
        for (int y = 1 - size_.height; y < strip.height; ++y) {
            const int newest = strip.y + y + (size_.height - 1) / 2;
            if (type == SampleType::F32) {
                ring.push(rows.row(newest, lines.at(ring.slot())));
            } else {
                cpu::rowToFloats(type, rows.row(newest), lines.at<float>(ring.slot()),
                                 rows.samples());
                ring.push(lines.at(ring.slot()));
            }
            if (y < 0) {
                continue;
            }
            float* result =
                format.type == SampleType::F32 ? output.row<float>(y) : sums.at<float>();
            std::ranges::transform(places_, taps.begin(), at);
            weigh(taps, weights_.data(), samples, result);
            if (keepsAlpha_ && format.hasAlpha()) {
                const float* own = at({size_.width / 2, size_.height / 2});

                const auto step = static_cast<std::size_t>(format.channels);
                for (std::size_t i = step - 1; i < samples; i += step) {
                    result[i] = own[i];
                }
            }
            if (format.type != SampleType::F32) {
                cpu::rowFromFloats(format.type, result, output.row(y), samples);
            }
        }
    }

    Size size_;

    bool keepsAlpha_;
    std::shared_ptr<const FourierSums> fourier_;
    std::vector<Place> places_;
    std::vector<float> weights_;
};

Weights weightsInList(const std::vector<double>& list) {
    const auto side = static_cast<int>(std::lround(std::sqrt(list.size())));
    if (std::cmp_not_equal(side * side, list.size()) || side > longestKernelSide) {
        throw UsageError(fmt::format("convolve: kernel has {} numbers; give the rows of a square "
                                     "of up to {} by {}, such as 9 or 25 numbers",
                                     list.size(), longestKernelSide, longestKernelSide));
    }
    return {{side, side}, {list.begin(), list.end()}};
}

Weights weightsInImage(Planning& step) {
    const Operand& operand = step.step().images.at("with");
    if (operand.kind != Operand::Kind::File) {
        throw UsageError(fmt::format("convolve: with cannot be {}; give a file that holds the "
                                     "kernel, or its numbers as kernel=",
                                     operand.text()));
    }
    const std::shared_ptr<const StepImage> image = step.image("with").image;
    const ImageFormat& format = image->pixels.format;
    if (format.channels != 1 || std::max(format.width, format.height) > longestKernelSide) {
        throw Error(fmt::format("convolve: the kernel {} is {}; give one channel of up to {}x{}",
                                operand.text(), describe(format), longestKernelSide,
                                longestKernelSide));
    }
    Image floats = Image::copyOf(image->held().pixels, SampleType::F32);
    const std::span<const float> values = floats.samples<float>();
    if (!image->held().missing.empty() ||
        !std::ranges::all_of(values, [](float weight) { return std::isfinite(weight); })) {
        throw Error(fmt::format("convolve: the kernel {} has a weight that is NaN, infinite or "
                                "missing; give a number for each",
                                operand.text()));
    }
    return {format.size(), {values.begin(), values.end()}};
}

void planConvolve(Planning& step) {
    if (step.has("with") == step.has("kernel")) {
        throw UsageError("convolve needs one kernel: write, say, convolve:with=kernel.npy or "
                         "convolve:kernel=0/-1/0/-1/5/-1/0/-1/0");
    }
    const Weights weights =
        step.has("with") ? weightsInImage(step) : weightsInList(step.list("kernel"));
    // Any other kernel would make an opaque image transparent, or ring at its outline.
    const bool blurs =
        std::ranges::min(weights.values) >= 0 &&
        std::abs(std::accumulate(weights.values.begin(), weights.values.end(), 0.0) - 1) < 1e-3;
    const Size size = weights.size;
    // Small kernels are unrolled.
    const bool small = size.width <= 5 && size.height <= 5;
    ShaderPass pass{.file = "filter/convolve.glsl",
                    .parameters = {static_cast<float>(size.width), static_cast<float>(size.height)},
                    .constants = {small ? size.width : 0, small ? size.height : 0},
                    .taps = size.width * size.height};
    pass.parameters.insert(pass.parameters.end(), weights.values.begin(), weights.values.end());
    FilterPlan plan = planOverWindow(step, std::max(size.width, size.height) / 2,
                                     WeightedSum(weights, !blurs), {std::move(pass)});
    plan.keepsAlpha = !blurs;
    step.add(std::move(plan));
}

} // namespace

Definition convolveFilter() {
    return {
        .name = "convolve",
        .summary = "Weighs a window by a kernel of your own, as OpenCV's filter2D does",
        .group = Group::Detail,
        .words = "kernel custom filter2d correlate convolution emboss psf",
        .parameters = {{.name = "with",
                        .help = "the kernel, as an image or array of one channel, up to 127x127",
                        .kind = Parameter::Kind::Image,
                        .optional = true},
                       {.name = "kernel",
                        .help = "or else the rows of a square one",
                        .kind = Parameter::Kind::List,
                        .min = -1e30,
                        .max = 1e30,
                        .sliderMin = -5,
                        .sliderMax = 5,
                        .optional = true}},
        .example = "kernel=0/-1/0/-1/5/-1/0/-1/0",
        .tolerance = 1,
        .plan = planConvolve};
}

} // namespace txs::filters
#endif

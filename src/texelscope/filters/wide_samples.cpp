#include "filters/wide_samples.hpp"

#include "cpu/step.hpp"

namespace txs::filters {
namespace {

/// One row at a time, as doubles.
class DoubleRow {
public:
    explicit DoubleRow(ImageView image)
        : image_(image),
          row_(image.format.resized({image.format.width, 1}).retyped(SampleType::F64)) {}

    std::span<double> read(int y) {
        convertSamples(image_.crop({0, y, image_.format.width, 1}), row_.view());
        return row_.samples<double>();
    }
    [[nodiscard]] ImageView view() const { return row_.view(); }

private:
    ImageView image_;
    Image row_;
};

/// Lays a row out as one of `like`, with grey repeated across the colours.
void spreadDoubles(ImageView row, const ImageFormat& like, std::span<double> into) {
    const double* pixel = row.row<double>(0);
    const int step = row.format.colorChannels() == 1 ? 0 : 1;
    for (double* out = into.data(); out != into.data() + into.size(); out += like.channels) {
        for (int channel = 0; channel < like.colorChannels(); ++channel) {
            out[channel] = pixel[channel * step];
        }
        pixel += row.format.channels;
    }
}

void changeInDoubles(const ChangeDoubles& change, std::span<const cpu::Patch> inputs,
                     const Rect& area, MutableImageView output) {
    const ImageFormat& format = output.format;
    const auto channels = static_cast<std::size_t>(format.channels);
    DoubleRow own(inputs.front().at(area));
    DoubleRow other(inputs.back().at(area));
    const std::size_t count = static_cast<std::size_t>(area.width) * channels;
    std::vector<double> others(inputs.size() > 1 ? count : 0);
    std::vector<double> before;
    for (int y = 0; y < area.height; ++y) {
        const std::span<double> samples = own.read(y);
        if (!others.empty()) {
            other.read(y);
            spreadDoubles(other.view(), format, others);
        }
        before.assign(samples.begin(), format.hasAlpha() ? samples.end() : samples.begin());
        change(samples, others);
        for (std::size_t alpha = channels - 1; alpha < before.size(); alpha += channels) {
            samples[alpha] = before[alpha];
        }
        convertSamples(own.view(), output.crop({0, y, area.width, 1}));
    }
}

} // namespace

FilterPlan planInDoubles(std::vector<StepInput> inputs, ChangeDoubles change) {
    const ImageFormat format = inputs.front().format;
    const auto kernel = [change = std::move(change)](std::span<const cpu::Patch> patches,
                                                     const Rect& area, MutableImageView output) {
        change ? changeInDoubles(change, patches, area, output)
               : convertSamples(patches.front().at(area), output);
    };
    return {.output = format.retyped(kernelType(format.type)),
            .cpu = std::make_shared<cpu::Step>(cpu::Step{.area = kernel}),
            .inputs = std::move(inputs)};
}

} // namespace txs::filters

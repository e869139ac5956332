#include <cmath>
#include <map>

#include <fmt/core.h>

#include "io/regions/only_frame.hpp"
#include "io/regions/readers.hpp"

namespace txs::io::region_io {
namespace {

constexpr std::size_t mostLabels = 1 << 20;

bool isGrey(ImageView image) {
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

/// The spans of each label, which is a grey value or 0xRRGGBB.
template <typename Sample>
std::map<double, SpanMask> spansByLabel(ImageView image, bool grey, Draft& draft) {
    std::map<double, SpanMask> labels;
    for (int y = 0; y < image.format.height; ++y) {
        const auto labelAt = [&, row = image.row<Sample>(y)](int x) {
            const Sample* pixel = row + std::ptrdiff_t{x} * image.format.channels;
            const double label = grey ? pixel[0] : pixel[0] * 65536.0 + pixel[1] * 256.0 + pixel[2];
            return std::isnan(label) ? 0.0 : label;
        };
        for (int begin = 0, end = 0; begin < image.format.width; begin = end) {
            const double label = labelAt(begin);
            while (end < image.format.width && labelAt(end) == label) {
                ++end;
            }
            if (label == 0) {
                continue;
            }
            if (label != std::floor(label) || labels.size() > mostLabels) {
                throw Error(
                    "its values are fractions or too many to be labels; give a label image, "
                    "or use this one as --mask");
            }
            draft.charge(2);
            labels[label].spans.push_back({y, begin, end});
        }
    }
    return labels;
}

} // namespace

Draft readLabelImage(std::string_view bytes, const std::string& name) {
    if (bytes.starts_with("\xFF\xD8\xFF")) {
        throw Error("JPEG blurs the values of a label image; give a region file, or labels as PNG, "
                    "TIFF or .npy");
    }
    const Image image = onlyFrameOf(*openImageBytes(bytes, name));
    const bool grey = isGrey(image.view());
    Draft draft{.imageSize = image.format().size(), .from = {.format = RegionFormat::LabelImage}};
    auto labels = withSampleType(image.format().type, [&](auto sample) {
        return spansByLabel<decltype(sample)>(image.view(), grey, draft);
    });
    for (auto& [label, pixels] : labels) {
        Region& region = draft.add(fmt::format("{}", label), FillRule::OpenCv);
        if (!grey) {
            region.color = static_cast<std::uint32_t>(label);
            region.name = fmt::format("#{:06x}", *region.color);
        }
        region.parts.push_back(partOf(std::move(pixels)));
    }
    return draft;
}

} // namespace txs::io::region_io

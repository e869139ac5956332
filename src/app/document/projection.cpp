#include "document/projection.hpp"

#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::document {

void Projection::add(ImageView frame) {
    const bool mean = kind_ == ProjectionKind::Mean;
    if (totals_.empty()) {
        format_ = frame.format;
        counts_.resize(format_.bytes() / bytesPerSample(format_.type));
        totals_.assign(counts_.size(), mean ? 0 : -std::numeric_limits<double>::infinity());
    }
    if (frame.format != format_) {
        throw Error(fmt::format("a {} frame cannot be projected with {} ones; open frames of one "
                                "size and type",
                                describe(frame.format), describe(format_)));
    }
    withSampleType(format_.type, [&]<typename Sample>(Sample) {
        const std::size_t length = format_.rowBytes() / sizeof(Sample);
        for (int y = 0; y < format_.height; ++y) {
            const Sample* row = frame.row<Sample>(y);
            double* totals = &totals_[static_cast<std::size_t>(y) * length];
            std::uint32_t* counts = &counts_[static_cast<std::size_t>(y) * length];
            for (std::size_t i = 0; i < length; ++i) {
                if (!std::isnan(row[i])) {
                    totals[i] = mean ? totals[i] + row[i] : std::max<double>(totals[i], row[i]);
                    ++counts[i];
                }
            }
        }
    });
}

Image Projection::result() const {
    const bool mean = kind_ == ProjectionKind::Mean;
    ImageFormat format = format_;
    format.type = mean ? SampleType::F32 : format.type;
    Image image(format);
    withSampleType(format.type, [&]<typename Sample>(Sample) {
        const std::span<Sample> samples = image.samples<Sample>();
        for (std::size_t i = 0; i < samples.size(); ++i) {
            samples[i] = counts_[i] == 0
                             ? std::numeric_limits<Sample>::quiet_NaN()
                             : static_cast<Sample>(mean ? totals_[i] / counts_[i] : totals_[i]);
        }
    });
    return image;
}

} // namespace txs::document

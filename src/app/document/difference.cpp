#include "document/difference.hpp"

#include <cmath>

namespace txs::document {
namespace {

double gapBetween(double a, double b, double unknown) {
    if (a == b || (std::isnan(a) && std::isnan(b))) {
        return 0;
    }
    return std::isnan(a - b) ? unknown : std::abs(a - b);
}

} // namespace

Difference difference(ImageView a, ImageView b) {
    const int colorsA = a.format.colorChannels();
    const int colorsB = b.format.colorChannels();
    ImageFormat format = (colorsA >= colorsB ? a : b).format;
    format.channels = std::max(colorsA, colorsB);
    Difference result{Image(format), {}};
    DifferenceFigures& figures = result.figures;
    const double peak = fullScale(format.type);
    double squares = 0;
    withSampleType(format.type, [&]<typename Sample>(Sample) {
        for (int y = 0; y < format.height; ++y) {
            const Sample* first = a.row<Sample>(y);
            const Sample* second = b.row<Sample>(y);
            Sample* out = result.image.view().row<Sample>(y);
            for (int x = 0; x < format.width; ++x) {
                for (int channel = 0; channel < format.channels; ++channel) {
                    const double gap = gapBetween(first[std::min(channel, colorsA - 1)],
                                                  second[std::min(channel, colorsB - 1)], peak);
                    *out++ = static_cast<Sample>(gap);
                    squares += gap * gap;
                    figures.largest = std::max(figures.largest, gap);
                    figures.differingSamples += gap > 0 ? 1 : 0;
                }
                first += a.format.channels;
                second += b.format.channels;
            }
        }
    });
    const auto samples = static_cast<double>(format.size().area() * format.channels);
    figures.psnr = 10 * std::log10(peak * peak * samples / squares);
    return result;
}

} // namespace txs::document

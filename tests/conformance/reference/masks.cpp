#include "masks.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace txs::reference {
namespace {

struct Corner {
    std::int64_t x, y;
};

/// From its top to its bottom.
struct Edge {
    Corner top, bottom;
};

std::vector<Edge> edgesOf(const Part& part, const std::function<std::int64_t(double)>& snap) {
    std::vector<Edge> edges;
    for (const Ring& ring : part.rings) {
        for (std::size_t i = 0; i < ring.size(); ++i) {
            const Point next = ring[(i + 1) % ring.size()];
            const Corner a{snap(ring[i].x), snap(ring[i].y)};
            const Corner b{snap(next.x), snap(next.y)};
            edges.push_back(a.y <= b.y ? Edge{a, b} : Edge{b, a});
        }
    }
    return edges;
}

void setPixel(Image& image, std::int64_t x, std::int64_t y) {
    if (x >= 0 && y >= 0 && x < image.format().width && y < image.format().height) {
        image.view().row<std::uint8_t>(int(y))[x] = 255;
    }
}

void drawLine(Image& image, const Edge& edge) {
    const Corner from = edge.top.x <= edge.bottom.x ? edge.top : edge.bottom;
    const std::int64_t dx = std::abs(edge.bottom.x - edge.top.x);
    const std::int64_t dy = edge.bottom.y - edge.top.y;
    const std::int64_t down = from.y == edge.top.y ? 1 : -1;
    const std::int64_t longer = std::max(dx, dy);
    for (std::int64_t i = 0; i <= longer; ++i) {
        const std::int64_t moved =
            i == 0 ? 0 : (2 * std::min(dx, dy) * i + longer - 1) / (2 * longer);
        setPixel(image, from.x + (dx >= dy ? i : moved), from.y + down * (dx >= dy ? moved : i));
    }
}

void drawOpenCvRule(Image& image, const Part& part) {
    const auto edges = edgesOf(part, [](double v) { return std::int64_t(std::floor(v)); });
    for (const Edge& edge : edges) {
        drawLine(image, edge);
    }
    for (std::int64_t y = 0; y < image.format().height; ++y) {
        std::vector<std::int64_t> crossings;
        for (const auto& [top, bottom] : edges) {
            if (top.y <= y && y < bottom.y) {
                const std::int64_t slope = (bottom.x - top.x) * 65536 / (bottom.y - top.y);
                crossings.push_back(top.x * 65536 + (y - top.y) * slope);
            }
        }
        for (std::int64_t x = 0; x < image.format().width; ++x) {
            bool odd = false;
            bool touched = false;
            for (const std::int64_t crossing : crossings) {
                odd ^= crossing < x * 65536;
                touched |= crossing == x * 65536;
            }
            if (odd || touched) {
                setPixel(image, x, y);
            }
        }
    }
}

void drawCenterRule(Image& image, const Part& part) {
    const auto edges = edgesOf(part, [](double v) { return std::llrint(v * 4096); });
    for (std::int64_t y = 0; y < image.format().height; ++y) {
        const std::int64_t cy = y * 4096 + 2048;
        std::vector<Edge> crossing;
        std::copy_if(edges.begin(), edges.end(), std::back_inserter(crossing),
                     [&](const Edge& edge) { return edge.top.y < cy && cy <= edge.bottom.y; });
        for (std::int64_t x = 0; x < image.format().width; ++x) {
            bool odd = false;
            for (const auto& [top, bottom] : crossing) {
                odd ^= __int128_t{cy - top.y} * (bottom.x - top.x) <
                       __int128_t{x * 4096 + 2048 - top.x} * (bottom.y - top.y);
            }
            if (odd) {
                setPixel(image, x, y);
            }
        }
    }
}

/// Walks every edge on the finer grid, and flips each column from where an edge crosses it.
void drawCocoRule(Image& image, const Part& part) {
    const auto [width, height] = image.format().size();
    std::vector<bool> flips(std::size_t(width) * height);
    const auto rounded = [](double v) { return std::int64_t(std::trunc(v + 0.5)); };
    for (const Edge& edge : edgesOf(part, [&](double v) { return rounded(5 * v); })) {
        const bool wide = std::abs(edge.bottom.x - edge.top.x) >= edge.bottom.y - edge.top.y;
        const bool fromTop = !wide || edge.top.x <= edge.bottom.x;
        const Corner from = fromTop ? edge.top : edge.bottom;
        const Corner to = fromTop ? edge.bottom : edge.top;
        const std::int64_t steps = wide ? to.x - from.x : to.y - from.y;
        const double slope = double(wide ? to.y - from.y : to.x - from.x) / double(steps);
        const auto pointAt = [&](std::int64_t t) {
            const auto other = rounded((wide ? from.y : from.x) + slope * t);
            return wide ? Corner{from.x + t, other} : Corner{other, from.y + t};
        };
        for (std::int64_t t = 0; t < steps; ++t) {
            const Corner a = pointAt(t);
            const Corner b = pointAt(t + 1);
            const std::int64_t x = std::min(a.x, b.x);
            const std::int64_t row = std::max<std::int64_t>(std::min(a.y, b.y) + 2, 0) / 5;
            if (a.x != b.x && x % 5 == 2 && x / 5 < width && row < height) {
                flips[x / 5 * height + row].flip();
            }
        }
    }
    for (std::int64_t x = 0; x < width; ++x) {
        bool odd = false;
        for (std::int64_t y = 0; y < height; ++y) {
            odd ^= flips[x * height + y];
            if (odd) {
                setPixel(image, x, y);
            }
        }
    }
}

std::vector<double> samplesOf(ImageView image, int channel, const Image* mask) {
    std::vector<double> samples;
    for (int y = 0; y < image.format.height; ++y) {
        for (int x = 0; x < image.format.width; ++x) {
            if (mask == nullptr || mask->view().row<std::uint8_t>(y)[x] != 0) {
                samples.push_back(sampleAt(image, x, y, channel));
            }
        }
    }
    std::erase_if(samples, [](double sample) { return std::isnan(sample); });
    return samples;
}

} // namespace

Image mask(const Region& region, Size frame) {
    Image image = Image::zeros({frame.width, frame.height});
    for (const Part& part : region.parts) {
        if (!part.bitmap) {
            (region.rule == FillRule::OpenCv ? drawOpenCvRule
             : region.rule == FillRule::Coco ? drawCocoRule
                                             : drawCenterRule)(image, part);
            continue;
        }
        for (const Span& span : part.bitmap->spans) {
            for (int x = span.begin; x < span.end; ++x) {
                setPixel(image, x, span.y);
            }
        }
    }
    return image;
}

Image labels(std::span<const Region> regions, Size frame) {
    Image image = Image::zeros({frame.width, frame.height, 1, SampleType::U16});
    for (std::size_t index = 0; index < regions.size(); ++index) {
        const Image inside = mask(regions[index], frame);
        for (std::int64_t i = 0; i < frame.area(); ++i) {
            if (inside.samples<std::uint8_t>()[i] != 0) {
                image.samples<std::uint16_t>()[i] = index + 1;
            }
        }
    }
    return image;
}

Statistics statistics(ImageView image, const Image* mask) {
    Statistics result;
    for (int channel = 0; channel < image.format.channels; ++channel) {
        const std::vector<double> samples = samplesOf(image, channel, mask);
        ChannelStatistics total{.integral = image.format.type != SampleType::F32,
                                .count = samples.size()};
        long double sum = 0;
        long double deviations = 0;
        for (const double sample : samples) {
            sum += sample;
            total.min = std::min<Number>(total.min, sample);
            total.max = std::max<Number>(total.max, sample);
        }
        for (const double sample : samples) {
            if (total.integral) {
                total.integerSum += std::uint64_t(sample);
                total.integerSquares += std::uint64_t(sample * sample);
            } else {
                deviations += (sample - sum / total.count) * (sample - sum / total.count);
            }
        }
        total.floatSum = total.integral ? 0 : double(sum);
        total.floatDeviations = double(deviations);
        result.push_back(total);
    }
    return result;
}

double magnitude(ImageView image, int channel) {
    double sum = 0;
    for (const double sample : samplesOf(image, channel, nullptr)) {
        sum += std::abs(sample);
    }
    return sum;
}

} // namespace txs::reference

#include "cli/probe/samples.hpp"

#include <cmath>
#include <numbers>

namespace txs::cli {
namespace {

/// A 64-bit linear congruential generator, of which the top 24 bits are used.
class Noise {
public:
    double next() {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        return static_cast<double>(state_ >> 40) * 0x1p-24;
    }

private:
    std::uint64_t state_ = 1;
};

template <typename Radius>
Region radialRegion(Size frame, int points, FillRule rule, Radius radiusAt) {
    const double scale = std::min(frame.width, frame.height) / 3160.0;
    Ring ring;
    for (int point = 0; point < points; ++point) {
        const double angle = 2 * std::numbers::pi * point / points;
        const double radius = radiusAt(point) * scale;
        ring.push_back({frame.width / 2.0 + radius * std::cos(angle),
                        frame.height / 2.0 + radius * std::sin(angle)});
    }
    return Region::polygon(std::move(ring), rule);
}

} // namespace

Image noiseImage(const ImageFormat& format) {
    Image image(format);
    Noise noise;
    withSampleType(format.type, [&]<typename Sample>(Sample) {
        const double range = fullScale(format.type) + (std::is_integral_v<Sample> ? 1 : 0);
        for (Sample& sample : image.samples<Sample>()) {
            sample = static_cast<Sample>(noise.next() * range);
        }
    });
    return image;
}

Region starRegion(Size frame, FillRule rule) {
    return radialRegion(frame, 64, rule, [](int point) { return point % 2 == 0 ? 1500.0 : 700.0; });
}

Region outlineRegion(Size frame, FillRule rule) {
    Noise noise;
    return radialRegion(frame, 10'000, rule, [&](int) { return 1160 + 80 * noise.next(); });
}

std::vector<Region> crowdOfRegions(Size frame) {
    Noise noise;
    std::vector<Region> regions;
    for (int index = 0; index < 5600; ++index) {
        const bool large = index % 28 < 3;
        const double tall = index % 56 == 0 ? 0.35 * frame.height : 20 + 60 * noise.next();
        const Point reach = large ? Point{(0.3 + 0.1 * noise.next()) * frame.width, tall}
                                  : Point{2 + 30 * noise.next(), 2 + 30 * noise.next()};
        const Point centre{frame.width * (large ? 0.4 + 0.2 * noise.next() : noise.next()),
                           frame.height * noise.next()};
        const int points = 2 * (2 + index % 9);
        Ring ring;
        for (int point = 0; point < points; ++point) {
            const double angle = 2 * std::numbers::pi * point / points;
            const double share = point % (points / 2) == 0 ? 1 : 0.4 + 0.6 * noise.next();
            ring.push_back({centre.x + share * reach.x * std::cos(angle),
                            centre.y + share * reach.y * std::sin(angle)});
        }
        regions.push_back(Region::polygon(std::move(ring), everyFillRule[index % 3]));
    }
    return regions;
}

std::vector<Region> instanceRegions(Size frame, int count) {
    Noise noise;
    std::vector<Region> regions;
    for (int index = 0; index < count; ++index) {
        const Point centre{frame.width * noise.next(), frame.height * noise.next()};
        const double radius = frame.width * (0.03 + 0.17 * noise.next());
        Ring ring;
        for (int point = 0; point < 32; ++point) {
            const double angle = std::numbers::pi * point / 16;
            const double reach = radius * (0.7 + 0.3 * noise.next());
            ring.push_back(
                {centre.x + reach * std::cos(angle), centre.y + reach * std::sin(angle)});
        }
        regions.push_back(Region::polygon(std::move(ring)));
    }
    return regions;
}

Region boxRegion(const Rect& box) {
    const double left = box.x;
    const double top = box.y;
    const double right = box.right();
    const double bottom = box.bottom();
    return Region::polygon({{left, top}, {right, top}, {right, bottom}, {left, bottom}},
                           FillRule::Center);
}

} // namespace txs::cli

#include "workloads.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>

namespace bench {
namespace {

class Noise {
public:
    explicit Noise(std::uint64_t seed) : state_(seed * 0x9E3779B97F4A7C15) {}
    int below(int count) {
        state_ = state_ * 6364136223846793005 + 1442695040888963407;
        return static_cast<int>((state_ >> 32) * count >> 32);
    }

private:
    std::uint64_t state_;
};

Polygon around(Corner centre, int points, const std::function<double(int)>& radiusOf) {
    Polygon polygon;
    for (int point = 0; point < points; ++point) {
        const double angle = 2 * std::numbers::pi * point / points;
        const double radius = radiusOf(point);
        polygon.push_back({centre.x + static_cast<int>(std::lround(radius * std::cos(angle))),
                           centre.y + static_cast<int>(std::lround(radius * std::sin(angle)))});
    }
    return polygon;
}

constexpr Corner photoCentre{photoWidth / 2, photoHeight / 2};

} // namespace

void drawPhoto(std::uint8_t* samples) {
    std::vector<int> wave(4096);
    for (std::size_t i = 0; i < wave.size(); ++i) {
        wave[i] =
            static_cast<int>(256 * std::sin(std::numbers::pi * static_cast<double>(i) / 2048));
    }
    const auto at = [&](int phase) { return wave[phase & 4095]; };
    Noise noise(1);
    for (int y = 0; y < photoHeight; ++y) {
        for (int x = 0; x < photoWidth; ++x) {
            const int texture = at(90 * x + 6 * at(31 * y)) * at(70 * y + 5 * at(23 * x)) / 3000;
            const int grain = noise.below(7) - 3;
            for (int channel = 0; channel < 3; ++channel) {
                const int shape = at(2 * x + y + 500 * channel + 3 * at(3 * y - x)) / 3;
                *samples++ = std::clamp(126 + shape + texture + grain + noise.below(5), 0, 255);
            }
        }
    }
}

void drawStack(std::span<std::uint16_t> samples) {
    Noise noise(2);
    for (std::uint16_t& sample : samples) {
        sample = noise.below(4096);
    }
}

void drawSparse(std::span<std::uint8_t> samples, unsigned seed) {
    Noise noise(seed);
    for (std::uint8_t& sample : samples) {
        const int draw = noise.below(2550);
        sample = draw < 255 ? draw + 1 : 0;
    }
}

void drawNuclei(std::span<std::uint16_t> samples, int count) {
    std::minstd_rand random(5);
    for (std::uint16_t& sample : samples) {
        sample = static_cast<std::uint16_t>(200 + random() % 128);
    }
    const int across = static_cast<int>(std::ceil(std::sqrt(count)));
    const int cell = nucleiSide / across;
    const auto upTo = [&](int most) { return static_cast<int>(random() % (most + 1U)); };
    for (int disc = 0; disc < count; ++disc) {
        const int radius = cell / 7 + upTo(cell / 8);
        const int slack = cell - 2 * radius - 3;
        const int centreX = disc % across * cell + 1 + radius + upTo(slack);
        const int centreY = disc / across * cell + 1 + radius + upTo(slack);
        const int brightness = 1800 + upTo(600);
        for (int y = -radius; y <= radius; ++y) {
            for (int x = -radius; x <= radius; ++x) {
                if (x * x + y * y <= radius * radius) {
                    samples[(centreY + y) * nucleiSide + centreX + x] += brightness;
                }
            }
        }
    }
}

void drawTouchingDiscs(std::span<std::uint16_t> samples) {
    std::minstd_rand random(6);
    for (std::uint16_t& sample : samples) {
        sample = static_cast<std::uint16_t>(200 + random() % 128);
    }
    constexpr int across = 50;
    constexpr int cell = nucleiSide / across;
    for (int pair = 0; pair < across * across; ++pair) {
        const double turn = static_cast<double>(random() % 628) / 100;
        for (const int side : {-1, 1}) {
            const int radius = 12 + static_cast<int>(random() % 5);
            const int centreX =
                pair % across * cell + cell / 2 +
                static_cast<int>(std::lround(side * 0.85 * radius * std::cos(turn)));
            const int centreY =
                pair / across * cell + cell / 2 +
                static_cast<int>(std::lround(side * 0.85 * radius * std::sin(turn)));
            for (int y = -radius; y <= radius; ++y) {
                for (int x = -radius; x <= radius; ++x) {
                    if (x * x + y * y <= radius * radius) {
                        samples[(centreY + y) * nucleiSide + centreX + x] =
                            static_cast<std::uint16_t>(2000 + random() % 128);
                    }
                }
            }
        }
    }
}

void drawField(std::span<std::uint16_t> samples) {
    std::minstd_rand random(7);
    const auto share = [&] { return static_cast<double>(random() % 1000) / 1000; };
    std::vector<double> light(samples.size(), 150);
    constexpr int across = 14;
    constexpr int down = nucleiInField / across;
    for (int nucleus = 0; nucleus < nucleiInField; ++nucleus) {
        const int column = nucleus % across;
        const bool touches = column % 6 == 1;
        const double centreX = (column + 0.5) * fieldWidth / across - (touches ? 25 : 0);
        const int row = nucleus / across;
        const double centreY = (row + 0.5) * fieldHeight / down + 4 * share();
        const double length = 14 + 4 * share();
        const double brightness = 350 + 300 * share();
        for (int y = static_cast<int>(centreY) - 24; y < centreY + 24; ++y) {
            for (int x = static_cast<int>(centreX) - 22; x < centreX + 22; ++x) {
                const double out = std::hypot((x - centreX) / 13.5, (y - centreY) / length) - 1;
                const double mottle = 1 + 0.1 * std::sin(x * 0.7 + nucleus) * std::sin(y * 0.6);
                double& own = light[y * fieldWidth + x];
                own = std::max(own, 150 + brightness * mottle / (1 + std::exp(20 * out)));
            }
        }
    }
    for (std::size_t at = 0; at < samples.size(); ++at) {
        const double noise = share() + share() + share() - 1.5;
        samples[at] = static_cast<std::uint16_t>(light[at] + noise * std::sqrt(light[at]));
    }
}

Polygon star() {
    return around(photoCentre, 64, [](int point) { return point % 2 == 0 ? 1500 : 700; });
}

Polygon outline() {
    Noise noise(3);
    return around(photoCentre, 10000, [&](int) { return 1160 + noise.below(8001) / 100.0; });
}

std::vector<Polygon> discs(int count) {
    constexpr int radius = 16;
    Noise noise(4);
    std::vector<Polygon> polygons(count);
    for (Polygon& polygon : polygons) {
        const Corner centre{radius + noise.below(stackSide - 2 * radius),
                            radius + noise.below(stackSide - 2 * radius)};
        polygon = around(centre, 64, [](int) { return radius; });
    }
    return polygons;
}

} // namespace bench

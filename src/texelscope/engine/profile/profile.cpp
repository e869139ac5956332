#include "engine/profile/profile.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/core.h>

#include "core/error.hpp"
#include "engine/tiles/windows.hpp"

namespace txs::engine {
namespace {

constexpr double mostProfileSteps = 1 << 22;
constexpr double mostProfileSamples = 1 << 28;
/// In pixels. Rounding must neither drop a last step nor give a NaN beside the line any weight.
constexpr double profileSlack = 1e-9;

/// A frame's samples, of which one window is at hand.
struct SamplesNear {
    ImageFormat format;
    Rect window;
    ImageView pixels;
    /// Replaces the pixels with those of another window.
    std::function<ImageView(const Rect&)> read{};

    void reach(const std::vector<Point>& points) {
        // A window serves many steps.
        constexpr int margin = 48;
        Rect needed;
        for (const Point& at : points) {
            needed = enclose(needed, {static_cast<int>(at.x), static_cast<int>(at.y), 3, 3});
        }
        needed = intersect(needed, Rect::of(format.size()));
        if (intersect(needed, window) != needed) {
            window = intersect(needed.grown(margin), Rect::of(format.size()));
            pixels = read(window);
        }
    }
};

double interpolated(const SamplesNear& image, Point at, int channel) {
    const double x = std::clamp(at.x, 0.0, image.format.width - 1.0);
    const double y = std::clamp(at.y, 0.0, image.format.height - 1.0);
    const auto left = static_cast<int>(x + profileSlack);
    const auto top = static_cast<int>(y + profileSlack);
    const auto blend = [](double share, int first, const auto& value) {
        return share > profileSlack ? (1 - share) * value(first) + share * value(first + 1)
                                    : value(first);
    };
    return blend(y - top, top, [&](int row) {
        return blend(x - left, left, [&](int column) {
            return sampleAt(image.pixels, column - image.window.x, row - image.window.y, channel);
        });
    });
}

/// `along` has a length of 1.
void addProfileStep(SamplesNear& image, Point middle, Point along, int width, Profile& profile) {
    std::vector<Point> inside;
    for (int index = 0; index < width; ++index) {
        const double offset = index - (width - 1) / 2.0;
        const Point at{middle.x - along.y * offset, middle.y + along.x * offset};
        if (at.x >= -0.5 && at.x <= image.format.width - 0.5 && at.y >= -0.5 &&
            at.y <= image.format.height - 0.5) {
            inside.push_back(at);
        }
    }
    profile.stepsOff += std::ssize(inside) < width ? 1U : 0U;
    if (image.read) {
        image.reach(inside);
    }
    int channel = 0;
    for (std::vector<double>& values : profile.channels) {
        double sum = 0;
        int count = 0;
        for (const Point& at : inside) {
            if (const double value = interpolated(image, at, channel); !std::isnan(value)) {
                sum += value;
                ++count;
            }
        }
        values.push_back(count > 0 ? sum / count : std::nan(""));
        ++channel;
    }
}

Profile profileThrough(SamplesNear image, const Mark& line, const PixelSize& pixel) {
    const Ring& points = line.points;
    const auto lengthTo = [&](std::size_t end) {
        return std::hypot(points[end].x - points[end - 1].x, points[end].y - points[end - 1].y);
    };
    double total = 0;
    for (std::size_t end = 1; end < points.size(); ++end) {
        total += lengthTo(end);
    }
    const double across = std::max(std::round(line.width), 1.0);
    if (total > mostProfileSteps || (total + 1) * across > mostProfileSamples) {
        throw Error(
            fmt::format("a line {:.0f} pixels long and {} wide is past the limit of {} steps or {} "
                        "samples; shorten or narrow it",
                        total, across, mostProfileSteps, mostProfileSamples));
    }
    const auto width = static_cast<int>(across);
    Profile profile;
    profile.channels.resize(static_cast<std::size_t>(image.format.channels));
    // Where the segment starts, in pixels and in the unit.
    double walked = 0;
    double distance = 0;
    for (std::size_t end = 1; end < points.size(); ++end) {
        const double length = lengthTo(end);
        if (length == 0) {
            continue;
        }
        const Point from = points[end - 1];
        const Point along{(points[end].x - from.x) / length, (points[end].y - from.y) / length};
        const double scale =
            pixel.x == pixel.y ? pixel.x : std::hypot(along.x * pixel.x, along.y * pixel.y);
        const auto next = [&] { return static_cast<double>(profile.distances.size()) - walked; };
        while (next() <= length + profileSlack) {
            const double part = next();
            addProfileStep(image, {from.x + along.x * part, from.y + along.y * part}, along, width,
                           profile);
            profile.distances.push_back(pixel.x == pixel.y
                                            ? static_cast<double>(profile.distances.size()) * scale
                                            : distance + part * scale);
        }
        walked += length;
        distance += length * scale;
    }
    if (total == 0 && !points.empty()) {
        addProfileStep(image, points[0], {1, 0}, width, profile);
        profile.distances.push_back(0);
    }
    return profile;
}

} // namespace

Profile profileAlong(ImageView image, const Mark& line, const PixelSize& pixel) {
    return profileThrough({image.format, Rect::of(image.format.size()), image}, line, pixel);
}

ImageView valuesOf(const Picture& picture, Image& scratch) {
    const std::optional<Calibration>& calibration = picture.metadata().calibration;
    if (!calibration || !calibration->suits(picture.pixels.format.type)) {
        return picture.withNanForMissing(scratch);
    }
    scratch = calibration->applied(picture.pixels);
    picture.missing.paint(scratch.view(), NAN);
    return scratch.view();
}

Profile profileInWindows(const Picture& picture, const Mark& line, const PixelSize& pixel) {
    Image stored;
    Image scratch;
    const auto read = [&](const Rect& window) {
        return valuesOf(windowOf(picture, window, stored), scratch);
    };
    return profileThrough({picture.pixels.format, {}, {}, read}, line, pixel);
}

} // namespace txs::engine

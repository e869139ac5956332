#include "engine/objects/finder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "core/components.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/rasterize.hpp"
#include "core/span_algebra.hpp"
#include "engine/objects/levels.hpp"
#include "engine/picture/channels.hpp"
#include "filters/catalogue.hpp"
#include "io/regions/outline.hpp"

namespace txs::engine {
namespace {

Image channelAlone(ImageView image, int channel) {
    Image alone({image.format.width, image.format.height, 1, image.format.type});
    withSampleBits(image.format.type, [&]<typename Sample>(Sample) {
        for (int y = 0; y < image.format.height; ++y) {
            const Sample* from = image.row<Sample>(y) + channel;
            Sample* to = alone.view().row<Sample>(y);
            for (int x = 0; x < image.format.width; ++x) {
                to[x] = from[x * image.format.channels];
            }
        }
    });
    return alone;
}

/// The connected sets of a mask, and which of them a spec keeps.
class Candidates {
public:
    Candidates(const SpanMask& mask, Size frame)
        : mask_(mask), parts_(connectedComponents(mask, Joined::ByCorners)),
          tallies_(parts_.count) {
        for (std::size_t at = 0; at < mask.spans.size(); ++at) {
            const Span& span = mask.spans[at];
            Tally& tally = tallies_[parts_.labels[at]];
            tally.pixels += static_cast<std::uint64_t>(span.end - span.begin);
            ++tally.spans;
            tally.onBorder = tally.onBorder || touchesBorder(span, frame);
            tally.inLastRow = span.y == mask.spans.back().y;
        }
    }

    /// With `partial` the mask goes on below, so those in its last row may yet join.
    void checkCount(const ObjectSpec& spec, bool partial) const {
        const auto kept = static_cast<std::size_t>(
            std::count_if(tallies_.begin(), tallies_.end(), [&](const Tally& tally) {
                return tally.keptBy(spec) && !(partial && tally.inLastRow);
            }));
        if (kept > limits::objectsInFrame) {
            throw Error(fmt::format("{}{} objects are past the limit of {} in a frame; drop the "
                                    "specks with min, as in min={}, or blur with sigma",
                                    partial ? "over " : "", kept, limits::objectsInFrame,
                                    std::max<std::uint64_t>(10, 2 * spec.min)));
        }
    }

    [[nodiscard]] std::vector<Region> regions(const ObjectSpec& spec) const {
        std::vector<Region> found;
        std::vector<SpanMask*> homes(tallies_.size());
        for (std::size_t label = 0; label < tallies_.size(); ++label) {
            if (tallies_[label].keptBy(spec)) {
                auto pixels = std::make_shared<SpanMask>();
                pixels->spans.reserve(tallies_[label].spans);
                homes[label] = pixels.get();
                Region& region = found.emplace_back();
                region.name = std::to_string(found.size());
                region.rule = FillRule::Center;
                region.parts.emplace_back().bitmap = std::move(pixels);
            }
        }
        for (std::size_t at = 0; at < mask_.spans.size(); ++at) {
            if (SpanMask* home = homes[parts_.labels[at]]) {
                home->spans.push_back(mask_.spans[at]);
            }
        }
        return found;
    }

private:
    struct Tally {
        std::uint64_t pixels = 0;
        std::uint32_t spans = 0;
        bool onBorder = false;
        bool inLastRow = false;

        [[nodiscard]] bool keptBy(const ObjectSpec& spec) const {
            return pixels >= spec.min && pixels <= spec.max.value_or(pixels) &&
                   (spec.keepEdges || !onBorder);
        }
    };

    const SpanMask& mask_;
    Components parts_;
    std::vector<Tally> tallies_;
};

} // namespace

int channelOf(const ObjectSpec& spec, const Picture& frame) {
    return channelNamed(spec.channel, frame.pixels.format.channels, frame.metadata().channels,
                        "to find objects in");
}

ObjectFinder::ObjectFinder(const Picture& frame, const ObjectSpec& spec, device::Device& device)
    : host_(device.host()), prepared_(spec), plane_{frame.pixels, channelOf(spec, frame)} {
    const Size size = frame.pixels.format.size();
    SpanMask gaps = frame.missing.empty()
                        ? SpanMask{}
                        : frame.missing.channels.at(static_cast<std::size_t>(plane_.channel));
    if (spec.sigma > 0) {
        const bool alone = frame.pixels.format.channels == 1;
        const Image copy = alone ? Image() : channelAlone(frame.pixels, plane_.channel);
        const ImageView sharp = alone ? frame.pixels : copy.view();
        const auto blur = filters::plan({{"gaussian", {{"sigma", spec.sigma}}}}, sharp.format);
        blurred_ = host_.filter(host_.import(sharp), blur, Stage::Compute);
        plane_ = {host_.pixels(blurred_, floats_)};
        gaps = widened(gaps, blur.back().reach, size);
    } else if (!isKernelType(frame.pixels.format.type)) {
        floats_ = Image::copyOf(channelAlone(frame.pixels, plane_.channel).view(), SampleType::F32);
        plane_ = {floats_.view()};
    }
    plane_.present = gaps.complement(size);
}

bool ObjectFinder::suits(const ObjectSpec& spec) const {
    return spec.channel == prepared_.channel && spec.sigma == prepared_.sigma;
}

const LevelHistogram& ObjectFinder::histogram() {
    if (!histogram_) {
        histogram_ = plane_.histogram(host_.pool());
    }
    return *histogram_;
}

double ObjectFinder::level(const ObjectSpec& spec) {
    if (spec.method == LevelMethod::Level) {
        return spec.value;
    }
    const LevelHistogram& bins = histogram();
    if (bins.counts.empty()) {
        return 0;
    }
    const std::size_t bin = (spec.method == LevelMethod::Otsu ? otsuBin : triangleBin)(bins.counts);
    return bins.first + static_cast<double>(bin) * bins.step;
}

/// In bands, so that the noise of a vast frame is refused before all of its runs are held.
SpanMask ObjectFinder::foreground(const ObjectSpec& spec, bool limited) {
    constexpr int pixelsInBand = 1 << 24;
    constexpr std::size_t mostRuns = std::numeric_limits<std::int32_t>::max();
    const Size size = plane_.image.format.size();
    const double cut = level(spec);
    const int rows = pixelsInBand / size.width + 1;
    SpanMask mask;
    std::size_t runsAtNextCheck = limits::objectsInFrame;
    for (std::span<const Span> rest = plane_.present.spans; !rest.empty();) {
        const auto end = std::partition_point(rest.begin(), rest.end(), [&](const Span& span) {
            return span.y - rest.front().y < rows;
        });
        plane_.threshold({rest.begin(), end}, cut, spec.dark, mask, host_.pool());
        rest = {end, rest.end()};
        if (mask.spans.size() > mostRuns) {
            throw Error(fmt::format("its objects are past the limit of {} runs of pixels; blur it "
                                    "with sigma, or crop it",
                                    mostRuns));
        }
        // Filling a hole takes in the objects that lie in it, so that count has to wait.
        if (limited && spec.keepHoles && !rest.empty() && mask.spans.size() > runsAtNextCheck) {
            Candidates(mask, size).checkCount(spec, true);
            runsAtNextCheck = 3 * mask.spans.size();
        }
    }
    return spec.keepHoles ? std::move(mask) : withHolesFilled(mask, size);
}

std::vector<Region> ObjectFinder::find(const ObjectSpec& spec) {
    const SpanMask mask = foreground(spec, true);
    const Candidates candidates(mask, plane_.image.format.size());
    candidates.checkCount(spec, false);
    return candidates.regions(spec);
}

std::optional<Region> ObjectFinder::pick(const ObjectSpec& spec, int x, int y) {
    const SpanMask mask = foreground(spec, false);
    const std::vector<Span>& spans = mask.spans;
    const auto under = std::partition_point(spans.begin(), spans.end(), [&](const Span& span) {
        return span.y != y ? span.y < y : span.end <= x;
    });
    if (under == spans.end() || under->y != y || under->begin > x) {
        return std::nullopt;
    }
    const std::vector<std::uint32_t> labels = connectedComponents(mask, Joined::ByCorners).labels;
    const std::uint32_t wanted = labels[static_cast<std::size_t>(under - spans.begin())];
    auto pixels = std::make_shared<SpanMask>();
    for (std::size_t at = 0; at < spans.size(); ++at) {
        if (labels[at] == wanted) {
            pixels->spans.push_back(spans[at]);
        }
    }
    return Region{.rule = FillRule::Center, .parts = {{.bitmap = std::move(pixels)}}};
}

Region outlined(const Region& object) {
    Region result = object;
    result.rule = FillRule::Center;
    result.parts = io::region_io::traceForCenter(rasterize(object, pixelBounds(object)));
    return result;
}

} // namespace txs::engine

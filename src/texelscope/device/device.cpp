#include "device/device.hpp"

#include <array>

#include <fmt/core.h>

#include "device/trip.hpp"

namespace txs::device {
namespace {

struct NamedAbility {
    bool Abilities::*has;
    std::string_view words;
};

constexpr std::array abilityNames{
    NamedAbility{&Abilities::filters, "filters"},
    NamedAbility{&Abilities::shaders, "shaders"},
    NamedAbility{&Abilities::sumMethods, "choice of sum method"},
    NamedAbility{&Abilities::tallies, "percentiles or nonzero"},
    NamedAbility{&Abilities::moments, "areas, centroids or axes"},
    NamedAbility{&Abilities::comparisons, "comparison"},
};

std::string_view wordsFor(const Abilities& ability) {
    return Abilities().lacking(ability);
}

} // namespace

std::string_view Abilities::lacking(const Abilities& needed) const {
    for (const NamedAbility& ability : abilityNames) {
        if (needed.*ability.has && !(this->*ability.has)) {
            return ability.words;
        }
    }
    return {};
}

void refuse(std::string_view kind, std::string_view what, std::string_view better) {
    throw UsageError(fmt::format("the {} device has no {}; use --device {}", kind, what, better));
}

Device& Device::host() {
    if (!options_.host && !info().onHost) {
        throw Error(fmt::format("the {} device was opened with no host", info().kind));
    }
    return options_.host ? *options_.host : *this;
}

Device& Device::fallBack(std::string_view what) {
    if (options_.leaving) {
        options_.leaving(what);
    }
    if (!options_.host || (options_.byName && !options_.fellBack)) {
        refuse(info().kind, what, "auto");
    }
    if (options_.fellBack) {
        options_.fellBack(what);
    }
    return *options_.host;
}

Device& Device::able(const Abilities& needed) {
    const std::string_view lacked = info().can.lacking(needed);
    return lacked.empty() ? *this : fallBack(lacked).able(needed);
}

ImageView Device::pixels(const Frame& frame, Image& scratch) {
    scratch.reset(frame.format());
    download(frame, scratch.view());
    return scratch.view();
}

Pending<std::vector<SpanMask>> Device::runs(std::span<const Frame> masks, const RunQuery& query) {
    Device& other = fallBack("kernel for runs");
    std::vector<Frame> there;
    there.reserve(masks.size());
    for (const Frame& mask : masks) {
        there.push_back(transfer(*this, mask, other));
    }
    return other.runs(there, query);
}

Frame Device::drawInto(Frame target, const Masks& masks, const Drawing& drawing) {
    if (!drawing.onZeros) {
        target = fill(std::move(target), masks, {.outside = true});
    }
    if (drawing.of != Drawing::Of::Labels) {
        return fill(std::move(target), masks, {{drawing.value}});
    }
    for (std::size_t index = 0; index < masks.each().size(); ++index) {
        const Number label = drawing.numbers.empty() ? index + 1 : drawing.numbers[index];
        target = fill(std::move(target), {masks.frame(), {masks.each()[index]}}, {{label}});
    }
    return target;
}

Pending<Statistics> Device::measureUnder(const Frame& frame, const Frame& mask, Detail /*detail*/) {
    return measure(frame, maskFrom(mask)).then([](std::vector<Statistics> regions) {
        return std::move(regions.front());
    });
}

LabelTotals Device::measureByLabels(const Frame& frame, const Frame& labels, Detail detail) {
    Device& other = fallBack("kernel for labels");
    return other.measureByLabels(transfer(*this, frame, other), transfer(*this, labels, other),
                                 detail);
}

Frame Device::filter(const Frame& frame, std::span<const FilterPlan> steps, Stage stage,
                     const Frame& into) {
    // A device that wraps a caller's memory does the copy into it.
    if (into && steps.empty()) {
        refuse(info().kind, wordsFor({.filters = true}), "cpu");
    }
    Device& other = fallBack(wordsFor({.filters = true}));
    const Frame result =
        transfer(other, other.filter(transfer(*this, frame, other), steps, stage), *this);
    return into ? filter(result, {}, stage, into) : result;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): those that override it keep the frame.
Frame Device::replaceInside(Frame frame, const Frame& filtered, const Masks& masks) {
    Device& other = fallBack(wordsFor({.filters = true}));
    const Masks inside = other.maskFrom(transfer(*this, draw(masks, false), other));
    return transfer(other,
                    other.replaceInside(transfer(*this, frame, other),
                                        transfer(*this, filtered, other), inside),
                    *this);
}

Frame Device::filterInside(Frame frame, std::span<const FilterPlan> steps, Stage stage,
                           const Masks& masks) {
    const Frame filtered = filter(frame, steps, stage);
    return replaceInside(std::move(frame), filtered, masks);
}

Pending<Histogram> Device::histogram(const Frame& frame, const HistogramQuery& query) {
    Device& other = fallBack("histogram");
    HistogramQuery there = query;
    if (query.mask) {
        there.mask = transfer(*this, Masks(frame.format().size(), {query.mask}), other).each()[0];
    }
    return other.histogram(transfer(*this, frame, other), there);
}

Pending<std::vector<Tallies>> Device::tally(const Frame& frame, const Masks* masks,
                                            std::span<const double> fractions) {
    Device& other = fallBack(wordsFor({.tallies = true}));
    const Masks there = masks != nullptr ? transfer(*this, *masks, other) : Masks();
    return other.tally(transfer(*this, frame, other), masks != nullptr ? &there : nullptr,
                       fractions);
}

std::vector<Tallies> Device::countValues(const Frame& frame, const Masks* masks,
                                         std::span<const double> fractions) {
    Device& other = host();
    const Masks there = masks != nullptr ? transfer(*this, *masks, other) : Masks();
    return other.countValues(transfer(*this, frame, other), masks != nullptr ? &there : nullptr,
                             fractions);
}

Pending<std::vector<Moments>> Device::moments(const Masks& masks) {
    Device& other = fallBack(wordsFor({.moments = true}));
    return other.moments(transfer(*this, masks, other));
}

std::vector<ErrorTotals> Device::compare(const Frame& a, const Frame& b,
                                         const ComparisonQuery& query) {
    Device& other = fallBack(wordsFor({.comparisons = true}));
    ComparisonQuery there = query;
    if (query.mask) {
        there.mask = transfer(*this, Masks(a.format().size(), {query.mask}), other).each()[0];
    }
    return other.compare(transfer(*this, a, other), transfer(*this, b, other), there);
}

std::unique_ptr<Projection> Device::makeProjection(const ProjectionQuery& query) {
    return fallBack("projection").makeProjection(query);
}

Pending<std::vector<ChannelSum>> Device::sum(const Frame& frame, const SumOptions& options) {
    if (options.method != SumMethod::Reduce) {
        refuse(info().kind, fmt::format("{} method", toString(options.method)), "gl");
    }
    return measure(frame, Detail::SumOnly).then(exactSums);
}

double coreSeconds(const Workload& workload) {
    constexpr double secondsPerSample = 0.2e-9;
    constexpr double secondsPerTap = 0.06e-9;
    const double samples =
        static_cast<double>(workload.format.size().area()) * workload.format.channels;
    double seconds = 0;
    for (const FilterPlan& step : workload.steps) {
        seconds += samples * (secondsPerSample + 4.0 * step.reach * secondsPerTap);
    }
    return seconds;
}

} // namespace txs::device

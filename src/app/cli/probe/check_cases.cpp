#include "cli/probe/check_cases.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include <fmt/core.h>

#include "cli/probe/samples.hpp"
#include "device/trip.hpp"
#include "engine/devices.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "measures/findings.hpp"

namespace txs::cli {
namespace {

using Cases = std::vector<CheckCase>;
using FrameCheck =
    std::function<CheckOutcome(device::Device&, const device::Frame&, const device::Masks&)>;

constexpr std::array everyType{SampleType::U8, SampleType::U16, SampleType::F32};

/// Odd sizes, which no work group divides. The channels vary from case to case.
ImageFormat nextFormat(const Cases& cases, SampleType type, Size size = {133, 71}) {
    return {size.width, size.height, static_cast<int>((cases.size() + cases.size() / 4) % 4) + 1,
            type};
}

/// Concave, holed, self-crossing, thin, overlapping and partly off the frame.
std::vector<Region> awkwardRegions(Size frame, FillRule rule) {
    const double right = frame.width;
    const double bottom = frame.height;
    Region holed = starRegion(frame, rule);
    holed.parts[0].rings.push_back({{right / 2 - 6.5, bottom / 2 - 4},
                                    {right / 2 + 7, bottom / 2},
                                    {right / 2, bottom / 2 + 8}});
    return {holed,
            outlineRegion(frame, rule),
            Region::polygon({{-40.5, -9}, {right / 2, bottom + 30}, {right / 3, 2.5}, {3, bottom}},
                            rule),
            Region::polygon({{1, 1}, {right - 2, bottom - 3}, {right - 2, bottom - 2.25}}, rule),
            Region::polygon({{right - 20, 5}, {right + 90000, 9}, {right - 9.5, 30.5}}, rule),
            Region::polygon({{7, 7}}, rule),
            boxRegion({-30, -30, 10, 10})};
}

CheckCase::Run onNoise(const ImageFormat& format, const FrameCheck& work,
                       const std::function<std::vector<Region>(Size)>& regions = {}) {
    return [=](device::Device& device) {
        const Image image = noiseImage(format);
        return work(device, device.import(image.view()),
                    device.rasterize(regions ? regions(format.size()) : std::vector<Region>(),
                                     format.size()));
    };
}

/// With a rule, it has the awkward regions.
CheckCase& addFrameCase(Cases& cases, const std::string& name, const ImageFormat& format,
                        const FrameCheck& work, std::optional<FillRule> rule = {}) {
    const auto regions = [rule](Size size) {
        return rule ? awkwardRegions(size, *rule) : std::vector<Region>();
    };
    return cases.emplace_back(
        CheckCase{fmt::format("{}, {}", name, describe(format)), onNoise(format, work, regions)});
}

CheckOutcome pixelsOf(device::Device& device, const device::Frame& frame) {
    CheckOutcome outcome{Image(frame.format())};
    device.download(frame, outcome.pixels.view());
    return outcome;
}

CheckCase& addRecipeCase(Cases& cases, const std::string& name, const ImageFormat& format,
                         const Recipe& recipe, std::optional<FillRule> rule = {}) {
    const auto work = [recipe](device::Device& device, const device::Frame& frame,
                               const device::Masks& masks) {
        return pixelsOf(device, device::apply(device, frame, masks,
                                              filters::planRecipe(recipe, frame.format())));
    };
    CheckCase& test = addFrameCase(cases, name, format, work, rule);
    test.needs = engine::abilitiesFor(recipe.chain);
    test.needs.shaders = recipe.stage == Stage::Fragment;
    return test;
}

/// Many defaults change nothing, so with no example the first parameter moves off its own.
FilterStep tellingStep(const filters::Definition& filter, SampleType type) {
    FilterStep step = filters::exampleOf(filter);
    if (filter.example.empty() && !filter.parameters.empty()) {
        const filters::Parameter& first = filter.parameters.front();
        const double value = first.sampleUnits ? first.defaultValue * fullScale(type)
                             : first.whole && type == SampleType::U8
                                 ? first.sliderMax
                                 : std::min(first.defaultValue * 1.25, first.sliderMax);
        step.values[first.name] = first.whole ? std::floor(value) : value;
    }
    return step;
}

void addFilterCases(Cases& cases) {
    for (const filters::Definition& filter : filters::catalogue()) {
        for (const SampleType type : everyType) {
            for (const Stage stage : {Stage::Fragment, Stage::Compute}) {
                const FilterStep step = tellingStep(filter, type);
                if (engine::hasShader({step})) {
                    continue;
                }
                // A step that reads the chain's input needs something else to set against it.
                FilterChain chain(step.images.size(), filters::parse("invert"));
                chain.push_back(step);
                ImageFormat format = nextFormat(cases, type);
                format.channels +=
                    filter.group == filters::Group::Color && format.channels < 3 ? 2 : 0;
                addRecipeCase(cases,
                              fmt::format("filter {} {}", filters::toString(step), toString(stage)),
                              format, {chain, stage})
                    .tolerance = filter.tolerance;
            }
        }
    }
    // They share one pass, in which each must still round.
    const FilterChain row{filters::parse("scale:factor=0.3"), filters::parse("gray"),
                          filters::parse("invert"), filters::parse("scale:factor=1.1")};
    for (const SampleType type : everyType) {
        addRecipeCase(cases, "filter 4 pointwise steps", nextFormat(cases, type), {row});
    }
}

ChannelStatistics sumAlone(const ChannelStatistics& all) {
    return {.integral = all.integral,
            .count = all.count,
            .integerSum = all.integerSum,
            .floatSum = all.floatSum};
}

FrameCheck summing(SumMethod method) {
    return [method](device::Device& device, const device::Frame& frame, const device::Masks&) {
        CheckOutcome outcome;
        for (const ChannelSum& sum : device.sum(frame, {.method = method}).get()) {
            if (isExact(method)) {
                outcome.statistics.push_back(sumAlone(sum.total));
            } else {
                outcome.estimates.push_back(sum);
            }
        }
        return outcome;
    };
}

CheckOutcome measuringFrame(device::Device& device, const device::Frame& frame,
                            const device::Masks&) {
    return {.statistics = device.measure(frame, Detail::Full).get()};
}

CheckOutcome measuringRegions(device::Device& device, const device::Frame& frame,
                              const device::Masks& masks) {
    CheckOutcome outcome;
    for (const Statistics& region : device.measure(frame, masks).get()) {
        outcome.statistics.insert(outcome.statistics.end(), region.begin(), region.end());
    }
    return outcome;
}

void addSumCase(Cases& cases, const std::string& name, const ImageFormat& format,
                SumMethod method) {
    CheckCase& test =
        addFrameCase(cases, fmt::format("{} {}", name, toString(method)), format, summing(method));
    test.sum.method = method;
    test.needs.sumMethods = method != SumMethod::Reduce;
    test.reference = onNoise(format, isExact(method) ? summing(SumMethod::Reduce) : measuringFrame);
}

void addSumCases(Cases& cases) {
    // Large enough that a u16 sum passes 32 bits.
    constexpr Size size{1021, 769};
    for (const SampleType type : everyType) {
        for (int index = 0; index < sumMethodCount; ++index) {
            const auto method = static_cast<SumMethod>(index);
            if (method != SumMethod::Atomic || type != SampleType::F32) {
                addSumCase(cases, "sum", nextFormat(cases, type, size), method);
            }
        }
        addFrameCase(cases, "statistics", nextFormat(cases, type, size), measuringFrame);
        addFrameCase(cases, "statistics", nextFormat(cases, type, {1, 1}), measuringFrame);
    }
}

void addNonFiniteCase(Cases& cases) {
    const auto run = [](device::Device& device) {
        Image image = noiseImage({33, 31, 2, SampleType::F32});
        image.samples<float>()[10] = std::numeric_limits<float>::quiet_NaN();
        image.samples<float>()[701] = std::numeric_limits<float>::infinity();
        return measuringFrame(device, device.import(image.view()), {});
    };
    cases.push_back({.name = "statistics with NaN and infinity", .run = run});
}

void addRegionCases(Cases& cases) {
    for (const FillRule rule : everyFillRule) {
        const auto named = [&](std::string_view name) {
            return fmt::format("{} {}", name, toString(rule));
        };
        for (const bool labels : {false, true}) {
            addFrameCase(
                cases, named(labels ? "mask labels" : "mask"), nextFormat(cases, SampleType::U8),
                [labels](device::Device& device, const device::Frame&, const device::Masks& masks) {
                    return pixelsOf(device, device.draw(masks, labels));
                },
                rule);
        }
        for (const SampleType type : everyType) {
            const bool outside = rule == FillRule::Center;
            addFrameCase(cases, named("statistics in regions"), nextFormat(cases, type),
                         measuringRegions, rule);
            addRecipeCase(cases, named(outside ? "fill outside" : "fill inside"),
                          nextFormat(cases, type), {.fill = Fill{{1}, outside}}, rule);
        }
        // On a grey frame `gray` changes nothing.
        addRecipeCase(cases, named("filter in regions"),
                      {133, 71, rule == FillRule::OpenCv ? 3 : 4},
                      {.chain = {{.name = "gray"}}, .limitToRegions = true}, rule);
    }
}

/// The columns that come from a tally or from moments. Those of the totals may differ for floats.
void addColumnCases(Cases& cases) {
    std::vector<std::string> names;
    for (const measures::Definition& column : measures::catalogue()) {
        const measures::Columns alone = measures::Columns::parse(column.usableName());
        if (alone.needsTally() || alone.needs(measures::Need::Moments)) {
            names.emplace_back(column.usableName());
        }
    }
    const measures::Columns columns(names);
    const auto work = [columns](device::Device& device, const device::Frame& frame,
                                const device::Masks& masks) {
        const measures::Findings found =
            measures::measure(device, frame, masks.each().empty() ? nullptr : &masks, columns)
                .get();
        CheckOutcome outcome;
        for (std::size_t row = 0; row < found.regionCount * found.channelCount(); ++row) {
            for (const measures::Column& column : columns.each()) {
                outcome.cells.push_back(measures::toNumber(column.cell(
                    found.reading(row / found.channelCount(), row % found.channelCount()))));
            }
        }
        return outcome;
    };
    for (const SampleType type : everyType) {
        addFrameCase(cases, "columns", nextFormat(cases, type, {331, 257}), work).needs =
            measures::abilitiesFor(columns);
        addFrameCase(cases, "columns in regions", nextFormat(cases, type), work, FillRule::Center)
            .needs = measures::abilitiesFor(columns);
    }
}

/// Many passes in a row, each with buffers of its own, which a driver may let overtake each other.
void addStressCases(Cases& cases) {
    constexpr ImageFormat format{2100, 1500, 1, SampleType::U16};
    const auto labelled = [](device::Device& device, const device::Frame& frame,
                             const device::Masks& masks) {
        CheckOutcome outcome = measuringRegions(device, frame, masks);
        outcome.pixels = pixelsOf(device, device.draw(masks, true)).pixels;
        return outcome;
    };
    cases.push_back({.name = "stress of 5,600 regions",
                     .run = onNoise(format, labelled, crowdOfRegions),
                     .runs = 3});
}

void addTileCases(Cases& cases) {
    const std::size_t first = cases.size();
    constexpr ImageFormat format{133, 101, 3, SampleType::U8};
    addRecipeCase(cases, "tiles: filter median", format, {{filters::parse("median:radius=2")}});
    addRecipeCase(cases, "tiles: filter gaussian", format, {{filters::parse("gaussian:sigma=2")}})
        .tolerance = 1;
    addFrameCase(cases, "tiles: statistics", format, measuringFrame);
    addSumCase(cases, "tiles: sum", format, SumMethod::Pyramid);
    addFrameCase(cases, "tiles: statistics in regions", format, measuringRegions, FillRule::OpenCv);
    addRecipeCase(cases, "tiles: fill", format, {.fill = Fill{{1, 2, 3}}}, FillRule::Center);
    for (std::size_t index = first; index < cases.size(); ++index) {
        cases[index].tiled = true;
    }
}

void addBatchCases(Cases& cases) {
    constexpr int frames = 11;
    for (const SampleType type : everyType) {
        for (const Detail detail : {Detail::SumOnly, Detail::Full}) {
            const ImageFormat format = nextFormat(cases, type, {33, 31});
            const auto run = [=](device::Device& device) {
                const Image all =
                    noiseImage(format.resized({format.width, format.height * frames}));
                const auto meter = device.makeBatch();
                std::memcpy(meter->memory(), all.view().data, all.format().bytes());
                CheckOutcome outcome;
                for (const ChannelStatistics& channel : meter->measure(format, frames, detail)) {
                    outcome.statistics.push_back(detail == Detail::Full ? channel
                                                                        : sumAlone(channel));
                }
                return outcome;
            };
            cases.push_back({.name = fmt::format("batch {}, {} frames of {}",
                                                 detail == Detail::Full ? "statistics" : "sum",
                                                 frames, describe(format)),
                             .run = run});
        }
    }
}

} // namespace

std::vector<CheckCase> checkCases() {
    Cases cases;
    for (const SampleType type : everyType) {
        for (int channels = 1; channels <= 4; ++channels) {
            addRecipeCase(cases, "upload and download", {33, 31, channels, type}, {});
        }
    }
    addFilterCases(cases);
    addSumCases(cases);
    addNonFiniteCase(cases);
    addRegionCases(cases);
    addTileCases(cases);
    addBatchCases(cases);
    addColumnCases(cases);
    addStressCases(cases);
    return cases;
}

} // namespace txs::cli

#include "cli/probe/check_cases.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include <fmt/core.h>

#include "cli/probe/samples.hpp"
#include "engine/frame_meter.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"

namespace txs::cli {
namespace {

using Cases = std::vector<CheckCase>;
using FrameWork = std::function<void(engine::Processor&, bool onGl, CheckOutcome&)>;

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

void addFrameCase(Cases& cases, const std::string& name, const ImageFormat& format, FrameWork work,
                  FillRule rule = FillRule::OpenCv, bool withRegions = false) {
    const auto run = [=, work = std::move(work)](engine::Backend& backend) {
        const Image image = noiseImage(format);
        CheckOutcome outcome;
        backend.withProcessor([&](engine::Processor& processor) {
            if (withRegions) {
                processor.setRegions(awkwardRegions(format.size(), rule), format.size());
            }
            processor.load(image.view());
            work(processor, backend.gl() != nullptr, outcome);
        });
        return outcome;
    };
    cases.push_back({.name = fmt::format("{}, {}", name, describe(format)), .run = run});
}

FrameWork applying(const Recipe& recipe) {
    return [recipe](engine::Processor& processor, bool, CheckOutcome& outcome) {
        processor.apply(recipe);
        outcome.pixels = Image::copyOf(processor.pixels());
    };
}

/// Many defaults change nothing, so the first parameter moves off its own.
FilterStep tellingStep(const filters::Definition& filter, SampleType type) {
    FilterStep step{.name = filter.name};
    if (!filter.parameters.empty()) {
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
                addFrameCase(cases,
                             fmt::format("filter {} {}", filters::toString(step), toString(stage)),
                             nextFormat(cases, type), applying({.chain = {step}, .stage = stage}));
                cases.back().tolerance = filter.tolerance;
            }
        }
    }
}

ChannelStatistics sumAlone(const ChannelStatistics& all) {
    return {.integral = all.integral,
            .count = all.count,
            .integerSum = all.integerSum,
            .floatSum = all.floatSum};
}

FrameWork summing(SumMethod method) {
    return [method](engine::Processor& processor, bool onGl, CheckOutcome& outcome) {
        for (const ChannelSum& sum : processor.sum({.method = onGl ? method : SumMethod::Reduce})) {
            if (isExact(method)) {
                outcome.statistics.push_back(sumAlone(sum.total));
            } else {
                outcome.estimates.push_back(sum);
            }
        }
    };
}

void measuringFrame(engine::Processor& processor, bool, CheckOutcome& outcome) {
    outcome.statistics = processor.measureFrame(Detail::Full);
}

void measuringRegions(engine::Processor& processor, bool, CheckOutcome& outcome) {
    for (const Statistics& region : processor.measureRegions()) {
        outcome.statistics.insert(outcome.statistics.end(), region.begin(), region.end());
    }
}

void addSumCases(Cases& cases) {
    // Large enough that a u16 sum passes 32 bits.
    constexpr Size size{1021, 769};
    for (const SampleType type : everyType) {
        for (int index = 0; index < sumMethodCount; ++index) {
            const auto method = static_cast<SumMethod>(index);
            if (method != SumMethod::Atomic || type != SampleType::F32) {
                addFrameCase(cases, fmt::format("sum {}", toString(method)),
                             nextFormat(cases, type, size), summing(method));
            }
        }
        addFrameCase(cases, "statistics", nextFormat(cases, type, size), measuringFrame);
        addFrameCase(cases, "statistics", nextFormat(cases, type, {1, 1}), measuringFrame);
    }
}

void addNonFiniteCase(Cases& cases) {
    const auto run = [](engine::Backend& backend) {
        Image image = noiseImage({33, 31, 2, SampleType::F32});
        image.samples<float>()[10] = std::numeric_limits<float>::quiet_NaN();
        image.samples<float>()[701] = std::numeric_limits<float>::infinity();
        CheckOutcome outcome;
        backend.withProcessor([&](engine::Processor& processor) {
            processor.load(image.view());
            outcome.statistics = processor.measureFrame(Detail::Full);
        });
        return outcome;
    };
    cases.push_back({.name = "statistics with NaN and infinity", .run = run});
}

void addRegionCases(Cases& cases) {
    for (const FillRule rule : {FillRule::OpenCv, FillRule::Center}) {
        const auto add = [&](std::string_view name, SampleType type, const FrameWork& work) {
            addFrameCase(cases, fmt::format("{} {}", name, toString(rule)), nextFormat(cases, type),
                         work, rule, true);
        };
        for (const bool labels : {false, true}) {
            add(labels ? "mask labels" : "mask", SampleType::U8,
                [labels](engine::Processor& processor, bool, CheckOutcome& outcome) {
                    outcome.pixels = Image::copyOf(processor.mask(labels));
                });
        }
        for (const SampleType type : everyType) {
            const bool outside = rule == FillRule::Center;
            add("statistics in regions", type, measuringRegions);
            add(outside ? "fill outside" : "fill inside", type,
                applying({.fill = Fill{{1}, outside}}));
        }
        add("filter in regions", SampleType::U8,
            applying({.chain = {{.name = "gray"}}, .limitToRegions = true}));
    }
}

void addTileCases(Cases& cases) {
    const std::size_t first = cases.size();
    constexpr ImageFormat format{133, 101, 3, SampleType::U8};
    const FilterStep median{.name = "median", .values = {{"radius", 2}}};
    addFrameCase(cases, "tiles: filter median", format, applying({.chain = {median}}));
    addFrameCase(cases, "tiles: statistics", format, measuringFrame);
    addFrameCase(cases, "tiles: sum pyramid", format, summing(SumMethod::Pyramid));
    addFrameCase(cases, "tiles: statistics in regions", format, measuringRegions, FillRule::OpenCv,
                 true);
    addFrameCase(cases, "tiles: fill", format, applying({.fill = Fill{{1, 2, 3}}}),
                 FillRule::Center, true);
    for (std::size_t index = first; index < cases.size(); ++index) {
        cases[index].tiled = true;
    }
}

void addBatchCases(Cases& cases) {
    constexpr int frames = 11;
    for (const SampleType type : everyType) {
        for (const Detail detail : {Detail::SumOnly, Detail::Full}) {
            const ImageFormat format = nextFormat(cases, type, {33, 31});
            const auto run = [=](engine::Backend& backend) {
                const Image all =
                    noiseImage(format.resized({format.width, format.height * frames}));
                const auto meter = engine::FrameMeter::make(backend);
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
            addFrameCase(cases, "upload and download", {33, 31, channels, type},
                         applying({.chain = {{.name = "scale"}}}));
        }
    }
    addFilterCases(cases);
    addSumCases(cases);
    addNonFiniteCase(cases);
    addRegionCases(cases);
    addTileCases(cases);
    addBatchCases(cases);
    return cases;
}

} // namespace txs::cli

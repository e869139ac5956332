#include "engine/picture/gaps.hpp"

#include <algorithm>
#include <cmath>

#include "core/span_algebra.hpp"

namespace txs::engine {
namespace {

/// The pixels of a step's output that read any of these pixels of its first input.
SpanMask readersOf(const SpanMask& pixels, const FilterPlan& step) {
    if (step.readers) {
        return step.readers(pixels);
    }
    const Size size = step.output.size();
    if (!step.moves) {
        return widened(pixels, step.reach, size);
    }
    std::vector<Span> spans;
    for (const Span& span : pixels.spans) {
        const Rect read = Rect{span.begin, span.y, span.end - span.begin, 1}.grown(step.reach);
        const Rect box = step.moves->boxAround(read, 0, Rect::of(size));
        for (int y = box.y; y < box.bottom(); ++y) {
            spans.push_back({y, box.x, box.right()});
        }
    }
    return SpanMask::fromSpans(std::move(spans));
}

/// Of one input, for each channel of the output.
MissingSamples gapsThrough(const FilterPlan& step, std::size_t input,
                           std::span<const SpanMask> before) {
    const ImageFormat& format = step.inputs[input].format;
    // Only a user's shader has no CPU code, and it may read and write any channel.
    const bool anyChannel = !step.cpu;
    const bool withAlpha = anyChannel || !step.keepsAlpha;
    const auto read =
        static_cast<std::size_t>(withAlpha ? format.channels : format.colorChannels());
    const auto written =
        static_cast<std::size_t>(withAlpha ? step.output.channels : step.output.colorChannels());
    const auto follow = [&](const SpanMask& gaps) {
        // A shader's further inputs may have any size, and be read anywhere.
        if (step.shader && input > 0 && !gaps.spans.empty()) {
            const Size size = step.output.size();
            return widened(SpanMask::fromSpans({{0, 0, 1}}), std::max(size.width, size.height),
                           size);
        }
        return input == 0 ? readersOf(gaps, step) : gaps;
    };
    std::vector<SpanMask> after;
    if (!step.sources.empty()) {
        for (const int source : step.sources) {
            after.push_back(source < 0 ? unite(before.first(read))
                                       : before[static_cast<std::size_t>(source)]);
        }
    } else if (anyChannel || read != written) {
        after.assign(written, follow(unite(before.first(read))));
    }
    for (std::size_t c = after.size(); c < written; ++c) {
        after.push_back(c > 0 && before[c] == before[c - 1] ? after.back() : follow(before[c]));
    }
    after.resize(static_cast<std::size_t>(step.output.channels),
                 input == 0 ? before.back() : SpanMask());
    return {std::move(after)};
}

} // namespace

MissingSamples gapsBefore(const Picture& picture, const RecipePlan& recipe) {
    const SampleType type = picture.pixels.format.type;
    // A step could turn a marked NaN into a number, and an integer holds no NaN at all.
    const bool losesNan =
        !recipe.limitToRegions && std::ranges::any_of(recipe.steps, [](const FilterPlan& step) {
            return !isFloating(step.output.type);
        });
    return (picture.info().marksMissing && type == SampleType::F32 && !recipe.steps.empty()) ||
                   (losesNan && isFloating(type))
               ? MissingSamples::equalTo(picture.pixels, NAN)
               : picture.missing;
}

MissingSamples gapsAfter(std::span<const FilterPlan> steps, const MissingSamples& before) {
    std::vector<MissingSamples> results{before};
    for (const FilterPlan& step : steps) {
        MissingSamples all;
        for (std::size_t index = 0; index < step.inputs.size(); ++index) {
            const StepInput& input = step.inputs[index];
            const MissingSamples& gaps =
                input.image ? input.image->held().missing : results[input.result];
            if (!gaps.empty()) {
                all.add(gapsThrough(step, index, gaps.channels),
                        static_cast<std::size_t>(step.output.channels));
            }
        }
        const bool none = std::ranges::all_of(
            all.channels, [](const SpanMask& gaps) { return gaps.spans.empty(); });
        results.push_back(none ? MissingSamples() : std::move(all));
    }
    return std::move(results.back());
}

RecipePlan leavingOut(RecipePlan recipe, const MissingSamples& before) {
    for (FilterPlan& step : recipe.steps) {
        if (!step.fit) {
            continue;
        }
        const StepInput& input = step.inputs.front();
        MissingSamples gaps = input.image
                                  ? input.image->held().missing
                                  : gapsAfter(std::span(recipe.steps).first(input.result), before);
        if (!gaps.empty()) {
            step.leaveOut(std::make_shared<MissingSamples>(std::move(gaps)));
        }
    }
    return recipe;
}

} // namespace txs::engine

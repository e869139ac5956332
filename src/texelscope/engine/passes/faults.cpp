#include "engine/passes/faults.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "core/user_shader.hpp"
#include "engine/passes/passes.hpp"
#include "engine/passes/pixel_change.hpp"
#include "filters/unwritten.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

/// A race need not show in every run.
constexpr int runsToCompare = 3;

struct OddPixels {
    SpanMask notANumber{};
    SpanMask infinite{};
    /// Of all pixels, for the two together.
    double share = 0;
};

OddPixels oddPixelsOf(ImageView image) {
    const ImageFormat& format = image.format;
    OddPixels odd;
    if (format.type != SampleType::F32) {
        return isFloating(format.type) ? oddPixelsOf(Image::copyOf(image, SampleType::F32).view())
                                       : odd;
    }
    for (int y = 0; y < format.height; ++y) {
        const float* row = image.row<float>(y);
        for (int at = 0; at < format.width * format.channels; ++at) {
            if (const float value = row[at]; !std::isfinite(value)) {
                appendPixel(std::isnan(value) ? odd.notANumber : odd.infinite, at / format.channels,
                            y);
            }
        }
    }
    odd.share = static_cast<double>(unite(std::array{odd.notANumber, odd.infinite}).count()) /
                static_cast<double>(format.size().area());
    return odd;
}

/// The greatest share of NaN and infinity in what the plan reads.
double oddShareOfInputs(const ReadyPlans& one) {
    Image scratch;
    double share = isFloating(one.input.format().type)
                       ? oddPixelsOf(one.device->pixels(one.input, scratch)).share
                       : 0;
    for (const StepInput& input : one.plans.front().inputs) {
        share = std::max(share, input.image ? oddPixelsOf(input.image->held().pixels).share : 0);
    }
    return share;
}

bool mayBeFaulty(const FilterPlan& plan) {
    return plan.shader || plan.output.type == SampleType::F32;
}

/// Checks one plan.
struct FaultFinder {
    const ReadyPlans& one;
    std::vector<Fault>& faults;
    const FilterPlan& plan = one.plans.front();

    void note(Fault::Kind kind, const std::string& pass, SpanMask where, Size target,
              double largest = 0) const {
        if (!where.spans.empty()) {
            faults.push_back({kind, pass, std::make_shared<SpanMask>(std::move(where)), target,
                              plan.output.size(), largest});
        }
    }

    void noteValues(const std::string& pass, OddPixels odd, Size target) const {
        note(Fault::Kind::NotANumber, pass, std::move(odd.notANumber), target);
        note(Fault::Kind::Infinite, pass, std::move(odd.infinite), target);
    }

    void checkBuiltIn() const {
        if (oddShareOfInputs(one) == 0) {
            noteValues(plan.name, oddPixelsOf(one.result().view()), plan.output.size());
        }
    }

    void checkPasses() const {
        const double allowed = oddShareOfInputs(one);
        const float mark = filters::unwrittenMark(plan);
        watchPasses(one, mark, [&](std::size_t pass, const Image& unrounded) {
            OddPixels odd = oddPixelsOf(unrounded.view());
            const std::string name = shaderPassName(plan, pass);
            note(Fault::Kind::Unwritten, name, filters::unwrittenPixels(unrounded.view(), mark),
                 unrounded.format().size());
            if (odd.share > allowed) {
                noteValues(name, std::move(odd), unrounded.format().size());
            }
        });
    }

    void compareResults() const {
        const Image first = one.result();
        const auto differs = [&](Fault::Kind kind, const ReadyPlans& again, Tolerance tolerance) {
            giveWay(*one.device);
            PixelChange change = pixelChange(first.view(), again.result().view(), tolerance);
            const bool any = change.any();
            note(kind, plan.name, std::move(change.where), plan.output.size(), change.largest);
            return any;
        };
        for (int run = 0; run < runsToCompare; ++run) {
            if (differs(Fault::Kind::Unsteady, one, Tolerance::None)) {
                return;
            }
        }
        if (plan.shader->code->stage) {
            return;
        }
        ReadyPlans other = one;
        other.stage = one.stage == Stage::Compute ? Stage::Fragment : Stage::Compute;
        try {
            differs(Fault::Kind::StageDependent, other, Tolerance::Rounding);
        } catch (const ShaderError&) {
            // It uses what only its own stage has, so there is nothing to compare.
            return;
        }
    }
};

} // namespace

SpanMask Fault::onFrame() const {
    // The first pixel of the frame whose centre is at or past that edge of the target.
    const auto edge = [](int place, int from, int to) {
        return static_cast<int>((2 * std::int64_t{place} * to + from - 1) /
                                (2 * std::int64_t{from}));
    };
    const auto stretch = [&](int begin, int end, int from, int to) {
        const int first = std::min(edge(begin, from, to), to - 1);
        return std::array{first, std::max(edge(end, from, to), first + 1)};
    };
    std::vector<Span> spans;
    for (const Span& span : where->spans) {
        const auto [left, right] = stretch(span.begin, span.end, target.width, frame.width);
        const auto [top, bottom] = stretch(span.y, span.y + 1, target.height, frame.height);
        for (int y = top; y < bottom; ++y) {
            spans.push_back({y, left, right});
        }
    }
    return SpanMask::fromSpans(std::move(spans));
}

std::string Fault::describe() const {
    if (kind == Kind::Unwritten) {
        return filters::describeUnwritten(pass, *where);
    }
    const std::string pixels = io::counted(where->count(), "pixel");
    const std::string what =
        kind == Kind::NotANumber ? "NaN in " + pixels
        : kind == Kind::Infinite
            ? "infinity in " + pixels
            : fmt::format("a change between {} in {}, of up to {:.5g}",
                          kind == Kind::Unsteady ? "two runs" : "the fragment and compute stages",
                          pixels, largest);
    const Span& first = where->spans.front();
    return fmt::format("{}: {}; the first is at x {}, y {}{}", pass, what, first.begin, first.y,
                       target == frame ? ""
                                       : fmt::format(" of {}x{}", target.width, target.height));
}

bool mayHaveFaults(std::span<const FilterPlan> plans) {
    return std::ranges::any_of(plans, mayBeFaulty);
}

std::vector<Fault> findFaults(const ReadyPlans& chain) {
    std::vector<Fault> faults;
    for (std::size_t plan = 0; plan < chain.plans.size(); ++plan) {
        if (!mayBeFaulty(chain.plans[plan])) {
            continue;
        }
        giveWay(*chain.device);
        const ReadyPlans one = chain.part(plan, plan + 1);
        if (const FaultFinder finder{one, faults}; finder.plan.shader) {
            finder.checkPasses();
            finder.compareResults();
        } else {
            finder.checkBuiltIn();
        }
    }
    return faults;
}

} // namespace txs::engine

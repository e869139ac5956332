#include "engine/passes/faults.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "core/user_shader.hpp"
#include "engine/passes/passes.hpp"
#include "engine/passes/pixel_change.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

/// A race need not show in every run.
constexpr int runsToCompare = 3;

struct OddPixels {
    SpanMask unwritten{};
    SpanMask notANumber{};
    SpanMask infinite{};
    /// Of all pixels, for the last two together.
    double share = 0;
};

/// `mark` stands for an unwritten sample, unless it is 0.
OddPixels oddPixelsOf(ImageView image, float mark = 0) {
    // It may have been through an integer.
    const float slack = std::abs(mark) * 1e-6F;
    const ImageFormat& format = image.format;
    OddPixels odd;
    if (format.type != SampleType::F32) {
        return isFloating(format.type) ? oddPixelsOf(Image::copyOf(image, SampleType::F32).view())
                                       : odd;
    }
    for (int y = 0; y < format.height; ++y) {
        const float* row = image.row<float>(y);
        for (int at = 0; at < format.width * format.channels; ++at) {
            if (const float value = row[at];
                std::abs(value - mark) < slack || !std::isfinite(value)) {
                appendPixel(std::isnan(value)   ? odd.notANumber
                            : std::isinf(value) ? odd.infinite
                                                : odd.unwritten,
                            at / format.channels, y);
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

/// A fragment shader leaves a pixel only by saying `discard`, and one that loads from its result
/// builds on what is there.
bool owesEveryPixel(const FilterPlan& plan) {
    return plan.shader && plan.shader->code->dialect == Dialect::Compute &&
           !plan.shader->code->readsResult;
}

/// A value that no shader stores, and its image can hold. A driver may change a NaN's bits.
float unwrittenMark(const FilterPlan& plan) {
    if (!owesEveryPixel(plan)) {
        return 0;
    }
    return plan.shader->result.kind == ShaderValue::Kind::Float
               ? -1.2345678e37F
               : static_cast<float>(987'654'321 / fullScale(plan.output.type));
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
        watchPasses(one, unwrittenMark(plan), [&](std::size_t pass, const Image& unrounded) {
            OddPixels odd = oddPixelsOf(unrounded.view(), unwrittenMark(plan));
            const std::string name = shaderPassName(plan, pass);
            note(Fault::Kind::Unwritten, name, std::move(odd.unwritten), unrounded.format().size());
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
    const std::string pixels = io::counted(where->count(), "pixel");
    const std::string what =
        kind == Kind::Unwritten    ? pixels + " never written, and left at 0"
        : kind == Kind::NotANumber ? "NaN in " + pixels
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

void UnwrittenWatch::attach(std::span<FilterPlan> plans, const std::string& path,
                            Notices& notices) {
    constexpr std::size_t mostSizes = 8;
    // The watch holds three copies of the frame in floats.
    constexpr std::int64_t mostPixels = std::int64_t{1} << 25;
    const auto first = std::ranges::find_if(plans, owesEveryPixel);
    if (first == plans.end()) {
        return;
    }
    const std::lock_guard lock(mutex_);
    if (watched_.size() == mostSizes || std::ranges::count(watched_, first->output.size()) > 0) {
        return;
    }
    watched_.push_back(first->output.size());
    for (FilterPlan& plan : plans) {
        const Size size = plan.output.size();
        if (!owesEveryPixel(plan) || size.area() > mostPixels) {
            continue;
        }
        const float mark = unwrittenMark(plan);
        const auto look = [&notices, path, size, mark, name = plan.name](std::size_t /*pass*/,
                                                                         const Image& unrounded) {
            const auto left =
                std::make_shared<SpanMask>(oddPixelsOf(unrounded.view(), mark).unwritten);
            if (!left->spans.empty()) {
                notices.once(path,
                             Fault{Fault::Kind::Unwritten, name, left, size, size}.describe());
            }
        };
        changeShader(plan, [&](UserShader& own) { own.watch = {look, mark}; });
    }
}

} // namespace txs::engine

#include "filters/unwritten.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/user_shader.hpp"

namespace txs::filters {
namespace {

/// A fragment shader leaves a pixel only by saying `discard`, and one that loads from its result
/// builds on what is there.
bool owesEveryPixel(const FilterPlan& plan) {
    return plan.shader && plan.shader->code->dialect == Dialect::Compute &&
           !plan.shader->code->readsResult;
}

} // namespace

// A value that no shader stores, and its image can hold. A driver may change a NaN's bits.
float unwrittenMark(const FilterPlan& plan) {
    if (!owesEveryPixel(plan)) {
        return 0;
    }
    return plan.shader->result.kind == ShaderValue::Kind::Float
               ? -1.2345678e37F
               : static_cast<float>(987'654'321 / fullScale(plan.output.type));
}

SpanMask unwrittenPixels(ImageView unrounded, float mark) {
    // It may have been through an integer.
    const float slack = std::abs(mark) * 1e-6F;
    const auto isMark = [&](float value) { return std::abs(value - mark) < slack; };
    const int channels = unrounded.format.channels;
    std::vector<Span> spans;
    for (int y = 0; mark != 0 && y < unrounded.format.height; ++y) {
        const float* pixel = unrounded.row<float>(y);
        for (int x = 0; x < unrounded.format.width; ++x, pixel += channels) {
            if (std::none_of(pixel, pixel + channels, isMark)) {
                continue;
            }
            if (spans.empty() || spans.back().y != y || spans.back().end != x) {
                spans.push_back({y, x, x});
            }
            ++spans.back().end;
        }
    }
    return {std::move(spans)};
}

std::string describeUnwritten(const std::string& pass, const SpanMask& where) {
    return fmt::format("{}: {} pixel{} never written, and left at 0; the first is at x {}, y {}",
                       pass, where.count(), where.count() == 1 ? "" : "s",
                       where.spans.front().begin, where.spans.front().y);
}

void UnwrittenWatch::attach(std::span<FilterPlan> plans,
                            const std::function<void(const std::string&)>& notice) {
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
        if (!owesEveryPixel(plan) || plan.output.size().area() > mostPixels) {
            continue;
        }
        const float mark = unwrittenMark(plan);
        const auto look = [notice, mark, name = plan.name](std::size_t /*pass*/,
                                                           const Image& unrounded) {
            if (const SpanMask left = unwrittenPixels(unrounded.view(), mark);
                !left.spans.empty()) {
                notice(describeUnwritten(name, left));
            }
        };
        const auto watched = std::make_shared<UserShader>(*plan.shader);
        watched->watch = {look, mark};
        plan.shader = watched;
    }
}

} // namespace txs::filters

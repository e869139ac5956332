#include "document/coarse_chain.hpp"

#include <algorithm>
#include <cmath>

#include "document/levels.hpp"
#include "filters/catalogue.hpp"

namespace txs::document {
namespace {

void shortenLengths(FilterStep& step, double scale) {
    for (const filters::Parameter& key : filters::find(step.name).parameters) {
        if (key.name == "sigma" || key.name == "radius" || key.name == "size") {
            const double length =
                (step.values.contains(key.name) ? step.values.at(key.name) : key.defaultValue) /
                scale;
            step.values[key.name] = std::max(key.whole ? std::round(length) : length, key.min);
        }
    }
}

bool readsFurtherPicture(const FilterStep& step, Size input) {
    return std::ranges::any_of(step.images, [&](const auto& named) {
        const Operand& operand = named.second;
        return operand.kind == Operand::Kind::Previous ||
               (operand.image && operand.image->pixels.format.size() == input);
    });
}

/// `movementOf` follows a whole chain's results, and these are only one step's plans.
std::optional<Transform> movementOfStep(std::span<const FilterPlan> plans) {
    std::optional<Transform> all;
    for (const FilterPlan& plan : plans) {
        if (plan.moves) {
            all = all.value_or(Transform()).then(*plan.moves);
        }
    }
    return all;
}

Transform enlarging(double factor) {
    return {{factor, 0, 0, 0, factor, 0, 0, 0, 1}};
}

/// `size` and `scale` are of its input, and become those of its result.
FilterStep coarseMove(const FilterStep& step, std::span<const FilterPlan> plans, Size& size,
                      double& scale) {
    const Transform movement = *movementOfStep(plans);
    const Size input = plans.front().inputs.front().format.size();
    const Size output = plans.back().output.size();
    FilterStep coarse{.name = "warp"};
    if (const auto shift = movement.wholeShift()) {
        const Rect cut = Rect::of(output).moved(-(*shift)[0], -(*shift)[1]);
        const Size own = sizeAtScale(output, scale);
        Rect area{static_cast<int>(std::lround(cut.x / scale)),
                  static_cast<int>(std::lround(cut.y / scale)), own.width, own.height};
        // Only a crop that lies inside is read by itself.
        if (intersect(cut, Rect::of(input)) == cut) {
            area.x = std::min(area.x, size.width - 1);
            area.y = std::min(area.y, size.height - 1);
            area = intersect(area, Rect::of(size));
        }
        coarse = {"crop", {{"x", area.x}, {"y", area.y}}};
        size = area.size();
    } else {
        // A step that shrinks the picture has done some of the level's work.
        const auto& m = movement.matrix;
        const double growth = std::sqrt(std::abs((m[0] * m[4] - m[1] * m[3]) / (m[8] * m[8])));
        const double after = std::max(1.0, scale * (growth < 1 ? growth : 1));
        const Transform onLevels = enlarging(scale).then(movement).then(enlarging(1 / after));
        coarse.lists["matrix"].assign(onLevels.matrix.begin(), onLevels.matrix.end());
        scale = after;
        size = sizeAtScale(output, scale);
    }
    coarse.values["width"] = size.width;
    coarse.values["height"] = size.height;
    if (step.lists.contains("value")) {
        coarse.lists["value"] = step.lists.at("value");
    } else if (step.values.contains("value")) {
        coarse.values["value"] = step.values.at("value");
    }
    return coarse;
}

} // namespace

CoarseChain chainAtScale(const FilterChain& chain, std::span<const FilterPlan> plans, double scale,
                         Size level) {
    CoarseChain coarse{chain, scale};
    while (scale > 1 && !plans.empty()) {
        const std::size_t index = plans.front().step;
        const auto own = plans.first(
            static_cast<std::size_t>(std::ranges::count(plans, index, &FilterPlan::step)));
        plans = plans.subspan(own.size());
        FilterStep& step = coarse.chain[index];
        if (movementOfStep(own)) {
            step = coarseMove(step, own, level, coarse.scale);
        } else if (readsFurtherPicture(step, own.front().inputs.front().format.size())) {
            step.enabled = false;
            coarse.leftOut.push_back(step.name);
        } else {
            shortenLengths(step, coarse.scale);
        }
    }
    return coarse;
}

} // namespace txs::document

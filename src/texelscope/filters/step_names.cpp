#include "filters/step_names.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

namespace txs::filters {
namespace {

std::string plainName(const FilterStep& step) {
    std::string name = step.file.empty() ? step.name : step.file.substr(step.file.rfind('/') + 1);
    std::ranges::replace(name, '+', '_');
    return name;
}

/// The number of `place` among those that are the `same`, from 1, or 0 if it is the only one.
template <typename Same>
std::size_t numberAmong(std::size_t place, std::size_t places, const Same& same) {
    std::size_t before = 0;
    std::size_t others = 0;
    for (std::size_t other = 0; other < places; ++other) {
        if (other != place && same(other)) {
            ++others;
            before += other < place ? 1 : 0;
        }
    }
    return others == 0 ? 0 : before + 1;
}

} // namespace

std::string stepName(std::span<const FilterStep> chain, std::size_t step) {
    std::string name = plainName(chain[step]);
    const std::size_t number = numberAmong(step, chain.size(), [&](std::size_t other) {
        return chain[other].enabled && plainName(chain[other]) == name;
    });
    return number == 0 ? std::move(name) : fmt::format("{} ({})", name, number);
}

void nameApart(std::span<const FilterStep> chain, std::span<FilterPlan> plans) {
    std::vector<std::string> names;
    names.reserve(plans.size());
    for (const FilterPlan& plan : plans) {
        const bool own = plan.shader || plan.name == chain[plan.step].name;
        names.push_back(stepName(chain, plan.step) + (own ? "" : ": " + plan.name));
    }
    for (std::size_t plan = 0; plan < plans.size(); ++plan) {
        const std::size_t number = numberAmong(
            plan, plans.size(), [&](std::size_t other) { return names[other] == names[plan]; });
        plans[plan].name =
            number == 0 ? names[plan] : fmt::format("{} part {}", names[plan], number);
    }
}

} // namespace txs::filters

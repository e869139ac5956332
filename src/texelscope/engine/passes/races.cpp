#include "engine/passes/races.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/user_shader.hpp"
#include "filters/step_names.hpp"

namespace txs::engine {
namespace {

StepTable::Row timeOnRoutes(const ReadyPlans& work, std::span<const Route> routes,
                            const Budget& budget) {
    std::vector<Contender> contenders;
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < routes.size(); ++column) {
        if (const Route& route = routes[column]; route.takes(work)) {
            const device::Frame input = device::transfer(*work.device, work.input, *route.device);
            contenders.push_back(
                ReadyPlans{route.device, input, work.plans, route.stage}.contender());
            columns.push_back(column);
        }
    }
    StepTable::Row row{.runs = std::vector<std::optional<Runs>>(routes.size())};
    std::vector<Runs> runs = repeatInTurns(contenders, budget);
    for (std::size_t index = 0; index < runs.size(); ++index) {
        row.runs[columns[index]] = std::move(runs[index]);
    }
    return row;
}

Outcome outcomeOf(const Runs& before, const Runs& after, PixelChange pixels) {
    return {before, after, speedChange(before.totals(), after.totals()), std::move(pixels)};
}

bool runsAsCompute(const FilterPlan& plan, Stage stage) {
    return plan.shader && plan.shader->code->stage.value_or(stage) == Stage::Compute;
}

/// Besides its own. None is past the 1024 invocations that every driver allows.
std::vector<Size> groupsToTry(const ShaderCode& code) {
    std::vector<Size> sizes;
    if (code.freedom == GroupFreedom::Square) {
        sizes = {{4, 4}, {8, 8}, {16, 16}, {32, 32}};
    } else if (code.group.height == 1) {
        sizes = {{16, 1}, {32, 1}, {64, 1}, {128, 1}, {256, 1}, {512, 1}, {8, 8}, {16, 16}};
    } else {
        sizes = {{4, 4}, {8, 4}, {8, 8}, {16, 8}, {16, 16}, {32, 8}, {64, 4}, {32, 16}, {32, 32}};
    }
    std::erase(sizes, code.group);
    return sizes;
}

GroupSweep sweepOne(const ReadyPlans& written, const Budget& budget) {
    const UserShader& shader = *written.plans.front().shader;
    GroupSweep sweep{written.plans.front().name};
    if (shader.code->dialect == Dialect::Compute && shader.code->freedom == GroupFreedom::Fixed) {
        return sweep;
    }
    const Image expected = written.result();
    std::vector<Contender> contenders{written.contender()};
    sweep.rows.push_back({.outcome = Outcome()});
    for (const Size group : groupsToTry(*shader.code)) {
        giveWay(*written.device);
        ReadyPlans other = written;
        changeShader(other.plans.front(), [&](UserShader& own) { own.watch.group = group; });
        GroupSweep::Row& row = sweep.rows.emplace_back(GroupSweep::Row{group});
        try {
            row.outcome = {.pixels = pixelChange(expected.view(), other.result().view())};
            contenders.push_back(other.contender());
        } catch (const ShaderError& error) {
            row.error = error.what();
        }
    }
    const std::vector<Runs> runs = repeatInTurns(contenders, budget);
    auto next = runs.begin();
    for (GroupSweep::Row& row : sweep.rows) {
        if (row.outcome) {
            row.outcome = outcomeOf(runs.front(), *next++, std::move(row.outcome->pixels));
        }
    }
    return sweep;
}

} // namespace

std::string Outcome::describe() const {
    return speed.describe() + "; " + pixels.describe();
}

Outcome compareVersions(const Specimen& before, const Specimen& after, const Budget& budget) {
    const std::array results{before.run().frame, after.run().frame};
    std::array<Image, 2> scratch;
    PixelChange pixels = pixelChange(before.device().pixels(results[0], scratch[0]),
                                     after.device().pixels(results[1], scratch[1]));
    const std::vector<Runs> runs =
        repeatInTurns(std::array{before.contender(), after.contender()}, budget);
    return outcomeOf(runs[0], runs[1], std::move(pixels));
}

std::string Route::name() const {
    const device::Info info = device->info();
    return info.can.shaders ? std::string(toString(stage)) : info.kind;
}

bool Route::takes(const ReadyPlans& work) const {
    const device::Info info = device->info();
    if (!info.onHost && !isKernelType(work.input.format().type)) {
        return false;
    }
    if (!info.can.shaders) {
        return std::ranges::none_of(work.plans, [](auto& plan) { return plan.shader != nullptr; });
    }
    return std::ranges::any_of(work.plans, [&](const FilterPlan& plan) {
        return !plan.shader || plan.shader->code->stage.value_or(stage) == stage;
    });
}

std::vector<Route> routesOf(device::Device& device) {
    const device::Abilities can = device.info().can;
    if (can.shaders) {
        return {{&device, Stage::Fragment}, {&device, Stage::Compute}};
    }
    return can.filters ? std::vector<Route>{{&device}} : std::vector<Route>();
}

std::optional<std::size_t> StepTable::Row::fastest() const {
    for (const std::optional<Runs>& own : runs) {
        std::size_t rivals = 0;
        std::size_t beaten = 0;
        for (const std::optional<Runs>& other : runs) {
            if (own && other && &other != &own) {
                ++rivals;
                const SpeedChange change = speedChange(other->totals(), own->totals());
                beaten += change.verdict == SpeedChange::Verdict::Faster ? 1 : 0;
            }
        }
        if (rivals > 0 && beaten == rivals) {
            return static_cast<std::size_t>(&own - runs.data());
        }
    }
    return std::nullopt;
}

StepTable timeSteps(const Specimen& specimen, std::span<const Route> routes, const Budget& budget) {
    StepTable table;
    for (const Route& route : routes) {
        table.routes.push_back(route.name());
        if (&route == routes.data() || route.device != (&route - 1)->device) {
            table.note += (table.note.empty() ? "" : " ") + describeTimer(*route.device);
        }
    }
    specimen.chain().forEachStep([&](const ReadyPlans& step) {
        StepTable::Row& row = table.rows.emplace_back(timeOnRoutes(step, routes, budget));
        row.step = step.plans.front().step;
        row.name = filters::stepName(specimen.steps(), *row.step);
    });
    if (table.rows.size() > 1 && routes.size() > 1) {
        table.rows.emplace_back(timeOnRoutes(specimen.chain(), routes, budget)).name = "all steps";
    }
    return table;
}

std::string GroupSweep::Row::name() const {
    return group.area() > 0 ? fmt::format("{}x{}", group.width, group.height) : "as written";
}

std::string GroupSweep::conclusion() const {
    if (rows.empty()) {
        return name + " depends on its work-group size. To have it swept, write what depends on "
                      "that in terms of gl_WorkGroupSize, or of names that local_size is given.";
    }
    const Row* best = nullptr;
    for (const Row& row : rows) {
        if (row.outcome && row.outcome->speed.verdict == SpeedChange::Verdict::Faster &&
            !row.outcome->pixels.any() &&
            (best == nullptr || row.outcome->speed.ratio < best->outcome->speed.ratio)) {
            best = &row;
        }
    }
    if (best != nullptr) {
        return fmt::format("{} is {} at {}, with the same pixels.", name,
                           best->outcome->speed.describe(), best->name());
    }
    return rows.front().outcome->speed.verdict == SpeedChange::Verdict::TooFewRuns
               ? name + " had too few runs to tell which size is faster."
               : "No size that keeps the pixels makes " + name + " faster than the noise.";
}

bool hasComputeShader(std::span<const FilterPlan> plans, Stage stage) {
    return std::ranges::any_of(plans, [&](auto& plan) { return runsAsCompute(plan, stage); });
}

std::vector<GroupSweep> sweepWorkGroups(const ReadyPlans& chain, const Budget& budget) {
    std::vector<GroupSweep> sweeps;
    for (std::size_t plan = 0; plan < chain.plans.size(); ++plan) {
        if (runsAsCompute(chain.plans[plan], chain.stage)) {
            sweeps.push_back(sweepOne(chain.part(plan, plan + 1), budget));
        }
    }
    return sweeps;
}

} // namespace txs::engine

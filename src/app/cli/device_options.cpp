#include "cli/device_options.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/error.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"

namespace txs::cli {
namespace {

/// What the user gave that only GL can do, or empty.
std::string_view glOnlyChoice(const Arguments& arguments, const FilterChain& chain) {
    for (const std::string_view option : {"--method", "--stage"}) {
        if (arguments.has(option)) {
            return option;
        }
    }
    return engine::hasShader(chain) ? "the shader filter" : "";
}

} // namespace

Option stageOption() {
    return offering({"fragment", "compute"},
                    {"--stage", "STAGE", "Filter on GL, in fragment or compute passes"});
}

Options chainOptions() {
    std::vector<std::string> names;
    for (const filters::Definition& filter : filters::catalogue()) {
        names.push_back(filter.name);
    }
    return {{"--filter", "SPEC",
             "NAME[:key=value,...], repeated for a chain; 'texelscope filters' lists them", "-f",
             true, names},
            stageOption()};
}

std::optional<Stage> stageOf(const Arguments& arguments) {
    const std::optional<Stage> stage = parseStage(arguments.text("--stage"));
    if (arguments.has("--stage") && !stage) {
        arguments.reject("--stage", "fragment or compute");
    }
    return stage;
}

Recipe recipeOf(const Arguments& arguments) {
    Recipe recipe;
    recipe.stage = stageOf(arguments).value_or(recipe.stage);
    for (const std::string& text : arguments.all("--filter")) {
        recipe.chain.push_back(filters::parse(text));
    }
    return recipe;
}

int threadsOf(const Arguments& arguments) {
    return std::min(arguments.integer("--threads", 0, 1, 1 << 20),
                    ThreadPool::availableCores() * 16);
}

Options deviceOptions() {
    std::vector<std::string> names{"auto"};
    for (const device::Kind& kind : engine::deviceKinds()) {
        names.push_back(kind.name);
    }
    return {offering(names, {"--device", "DEVICE", "auto (default), " + engine::listDeviceNames()}),
            {"--threads", "N", "Use at most N CPU threads (default: every core)"},
            {"--texture-limit", "N", "On GL, tile frames that are wider or taller than N"}};
}

engine::DeviceRequest deviceRequest(const Arguments& arguments, const FilterChain& chain) {
    engine::DeviceRequest request{
        .options = {.threads = threadsOf(arguments),
                    .textureLimit = arguments.integer("--texture-limit", 0, 16, 1 << 20)}};
    if (const std::string name = arguments.text("--device"); !name.empty() && name != "auto") {
        const std::size_t colon = name.find(':');
        request.kind = engine::findDeviceKind(name.substr(0, colon));
        const auto number = parseWhole(name.substr(colon + 1));
        if (request.kind == nullptr || (colon != std::string::npos &&
                                        !(request.kind->numbered && number && *number < 1 << 20))) {
            arguments.reject("--device", "auto, " + engine::listDeviceNames());
        }
        request.number = number ? std::optional(static_cast<int>(*number)) : std::nullopt;
    }

    if (const std::string_view choice = glOnlyChoice(arguments, chain); !choice.empty()) {
        constexpr device::Abilities needed{.shaders = true, .sumMethods = true};
        if (request.kind == nullptr) {
            request.kind = &engine::firstKindThatCan(needed);
            request.reason = fmt::format("auto: {} selects GL", choice);
        } else if (!request.kind->can.covers(needed)) {
            throw UsageError(
                fmt::format("{} needs GL; drop it or --device {}", choice, request.kind->name));
        }
    }
    return request;
}

} // namespace txs::cli

#include "gl/filter_programs.hpp"

#include <fmt/core.h>

namespace txs::gl {
namespace {

constexpr std::size_t mostFused = 16;
/// shaders/filter/separable.glsl keeps this many rows of 32 columns, in the least shared memory
/// that GL allows, and writes runs of 8.
constexpr int keptRows = 60;
constexpr int largestSeparableReach = 14;

bool fusesAsPoint(const FilterPlan& step) {
    const ShaderPass& pass = step.passes.front();
    return step.reach == 0 && step.passes.size() == 1 && pass.userText.empty() &&
           pass.defines.empty() && step.keepsAlpha && !step.moves && step.inputs.size() == 1 &&
           step.output.type == step.inputs.front().format.type;
}

std::string redefine(std::string_view name, std::string_view value) {
    return fmt::format("#undef {}\n#define {} {}\n", name.substr(0, name.find('(')), name, value);
}

/// Adds a filter's file, with its `filterPixel` named `function` and its parameters moved along.
void append(FusedStep::Pass& into, const ShaderPass& pass, const std::string& function) {
    into.text += function.empty() ? "#undef filterPixel\n" : redefine("filterPixel", function);
    into.text +=
        redefine("parameter(i)", fmt::format("txsParameter({} + (i))", into.parameters.size()));
    into.text += pass.defines + quoteShader(pass.file);
    into.parameters.insert(into.parameters.end(), pass.parameters.begin(), pass.parameters.end());
}

/// Each step reads the rounded result of the one before, which never leaves the registers.
FusedStep fusePoints(std::span<const FilterPlan> steps) {
    const ImageFormat& input = steps.front().inputs.front().format;
    FusedStep fused{.plans = steps};
    FusedStep::Pass& pass = fused.passes.emplace_back();
    pass.origin = steps.front().passes.data();
    for (const FilterPlan& step : steps.first(steps.size() - 1)) {
        const std::string number = std::to_string(&step - steps.data());
        append(pass, step.passes.front(), "txsStep" + number);
        if (step.output.channels != input.channels) {
            pass.text += redefine("CHANNELS", std::to_string(step.output.channels)) +
                         redefine("COLOR_CHANNELS", std::to_string(step.output.colorChannels()));
        }
        pass.text += fmt::format(
            "vec4 txsAfter{0}(ivec2 p) {{ return txsStored(txsStep{0}(p), p, CHANNELS); }}\n",
            number);
        pass.text += redefine("source", "txsAfter" + number);
        fused.name += step.name + "+";
    }
    append(pass, steps.back().passes.front(), {});
    fused.name += steps.back().name;
    return fused;
}

std::string furtherInputs(const FilterPlan& plan) {
    std::string defines;
    for (std::size_t input = 1; input < plan.inputs.size(); ++input) {
        const ImageFormat& format = plan.inputs[input].format;
        defines += fmt::format("#define Txs{0} {1}\n#define Txs{0}Channels {2}\n",
                               input == 1 ? "Second" : "Third",
                               format.type == SampleType::F32 ? "sampler2D" : "usampler2D",
                               format.colorChannels() == 1 ? "xxxx" : "xyzw");
    }
    return defines;
}

} // namespace

FusedStep fuseFrom(const Resources& resources, std::span<const FilterPlan> steps, std::size_t first,
                   Stage stage) {
    const FilterPlan& plan = steps[first];
    std::size_t count = 1;
    while (fusesAsPoint(plan) && count < mostFused && feedsOnlyNext(steps, first + count) &&
           fusesAsPoint(steps[first + count])) {
        ++count;
    }
    if (count > 1) {
        return fusePoints(steps.subspan(first, count));
    }
    const ImageFormat& input = plan.inputs.front().format;
    FusedStep step{plan.name, steps.subspan(first, 1)};
    // Its one reflection at the border must be enough.
    if (plan.separable && resources.tuning.card && stage == Stage::Compute &&
        plan.reach <= largestSeparableReach && plan.reach < std::min(input.width, input.height)) {
        step.separableTile = {32, (keptRows - 2 * plan.reach) / 8 * 8};
        FusedStep::Pass& both = step.passes.emplace_back();
        both.origin = plan.passes.data();
        append(both, plan.passes.at(0), "txsAlong");
        append(both, plan.passes.at(1), "txsAcross");
        return step;
    }
    for (const ShaderPass& pass : plan.passes) {
        step.passes.push_back({quoteShader(pass.file), pass.parameters, &pass});
    }
    return step;
}

GLuint filterProgram(Resources& resources, const FusedStep& step, std::size_t pass, Stage stage,
                     const ImageTile& from, const ImageTile& to) {
    const FilterPlan& plan = step.plans.front();
    const ImageFormat& input = plan.inputs.front().format;
    const auto outputBits = static_cast<int>(8 * bytesPerSample(step.plans.back().output.type));
    const ShaderPass& origin = *step.passes[pass].origin;
    const Tuning& tuning = resources.tuning;
    const bool separable = step.separableTile.area() > 0;
    ProgramSource source{.vertex = {"common/cover.vert"},
                         .ending = step.passes[pass].text,
                         .userText = origin.userText};
    source.defines =
        sampleDefines(input.type, from.channels) +
        define("COLOR_CHANNELS", from.channels - (input.hasAlpha() ? 1 : 0)) +
        define("OUTPUT_CHANNELS", to.channels) + define("FIRST_CHANNEL", from.firstChannel) +
        define("POINTWISE", plan.reach == 0) + define("FIRST_PASS", pass == 0) +
        define("LAST_PASS", pass + 1 == step.passes.size()) +
        define("COMPUTE", stage == Stage::Compute) + define("SEPARABLE", separable) +
        define("ROWS", plan.reach == 0 ? tuning.pointwiseRows : 1) +
        define("GROUP_WIDTH", tuning.filterGroup.width) +
        define("GROUP_HEIGHT", tuning.filterGroup.height) + define("TxsOutputBits", outputBits) +
        define("TxsKeepsAlpha", plan.keepsAlpha) + furtherInputs(plan) + origin.defines;
    std::vector<std::string>& files = stage == Stage::Compute ? source.compute : source.fragment;
    files = {"common/samples.glsl", "filter/common.glsl", "filter/main.glsl"};
    if (separable) {
        source.defines +=
            define("RADIUS", plan.reach) + define("TILE_ROWS", step.separableTile.height);
        files.emplace_back("filter/separable.glsl");
    }
    try {
        return resources.program(source);
    } catch (const CompileError& error) {
        if (origin.userText.empty()) {
            throw;
        }
        throw ShaderError(origin.userFile, static_cast<std::size_t>(error.userLine), error.what());
    }
}

} // namespace txs::gl

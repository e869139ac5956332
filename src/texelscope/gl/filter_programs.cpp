#include "gl/filter_programs.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace txs::gl {
namespace {

using Kind = ShaderPass::Kind;

/// shaders/filter/separable.glsl keeps this many rows of 32 columns, in the least shared memory
/// that GL allows, and writes runs of 8.
constexpr int keptRows = 60;
constexpr int largestSeparableReach = 14;

template <typename Value> std::string redefine(std::string_view name, const Value& value) {
    return fmt::format("#undef {}\n#define {} {}\n", name.substr(0, name.find('(')), name, value);
}

/// A function that reads a texel as floats. With no type there is no texture.
std::string texelReader(std::size_t unit, std::optional<SampleType> type) {
    if (!type) {
        return fmt::format("vec4 txsTexel{}(ivec2 t) {{ return vec4(0.0); }}\n", unit);
    }
    return fmt::format(
        "layout(binding = {0}) uniform {1}sampler2D txsTexture{0};\n"
        "vec4 txsTexel{0}(ivec2 t) {{ return {2}(texelFetch(txsTexture{0}, t, 0)); }}\n",
        unit, type == SampleType::F32 ? "" : "u",
        type == SampleType::U32 ? "uintBitsToFloat" : "vec4");
}

/// The functions and constants that a filter's file defines. Each starts a line with its type.
std::vector<std::string_view> definedNames(std::string_view text) {
    constexpr std::string_view letters =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    std::vector<std::string_view> names;
    while (!text.empty()) {
        std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        line.remove_prefix(line.starts_with("const ") ? line.find(' ') + 1 : 0);
        const std::size_t space = line.find_first_not_of(letters);
        if (space > 0 && space != std::string_view::npos && line[space] == ' ') {
            line.remove_prefix(space + 1);
            names.push_back(line.substr(0, line.find_first_not_of(letters)));
        }
    }
    return names;
}

/// Writes the files of a pass's steps, each among the macros that describe it, and `txsFinish`.
class StepWriter {
public:
    explicit StepWriter(const PassOnTile& pass) : pass_(pass) {}

    std::string text() {
        const JoinedSteps& steps = pass_.steps;
        const bool last = steps.isLast(pass_.index);
        describe(steps.head(), pass_.own(), last);
        text_ += quoteShader(pass_.own().file);
        if (last) {
            finish(steps.head(), "value", "txsInput(p)");
            for (const FilterPlan& plan : steps.plans.subspan(1)) {
                join(plan);
            }
        } else {
            body_ = fmt::format("value = txsShifted(value, value, ivec2(0), 1.0, {:.1f}, true);\n",
                                whiteOf(pass_.own().type));
        }
        return text_ + "vec4 txsFinish(vec4 value, ivec2 p) {\n" + body_ + "return value;\n}\n";
    }

private:
    static double whiteOf(SampleType type) {
        return type == SampleType::U8 || type == SampleType::U16 ? fullScale(type) : 0;
    }

    [[nodiscard]] int channelsOf(const ImageFormat& format) const {
        return channelsFrom(format, pass_.firstChannel);
    }

    void describe(const FilterPlan& plan, const ShaderPass& pass, bool withFurtherInputs) {
        const ImageFormat& input = plan.inputs.front().format;
        const auto scale = [](SampleType type) { return fmt::format("{:.1f}", fullScale(type)); };
        const auto& [first, second, third, fourth] = pass.constants;
        text_ += redefine("CHANNELS", channelsOf(input)) +
                 redefine("COLOR_CHANNELS", channelsOf(input) - (input.hasAlpha() ? 1 : 0)) +
                 redefine("FIRST_CHANNEL", pass_.firstChannel) +
                 redefine("FULL_SCALE", scale(input.type)) +
                 redefine("OUTPUT_CHANNELS", channelsOf(plan.output));
        text_ += redefine("INTEGER_SAMPLES", input.type != SampleType::F32) +
                 redefine("OUTPUT_SCALE", scale(plan.output.type)) +
                 redefine("parameter(i)", fmt::format("txsParameter({} + (i))", parameters_)) +
                 redefine("constant(i)",
                          fmt::format("ivec4({}, {}, {}, {})[i]", first, second, third, fourth));
        parameters_ += pass.parameters.size();
        for (std::size_t further = 1; further < mostStepInputs; ++further) {
            std::string read = "vec4(0.0)";
            if (withFurtherInputs && further < plan.inputs.size()) {
                const ImageFormat& format = plan.inputs[further].format;
                text_ += texelReader(unit_, format.type);
                read = fmt::format("txsTexel{}((p) - txsPass.targetOrigin).{}", unit_++,
                                   format.colorChannels() == 1 ? "xxxx" : "xyzw");
            }
            text_ += redefine(further == 1 ? "secondInput(p)" : "thirdInput(p)", read);
        }
    }

    /// Rounds a step's value, and gives it the alpha of its samples.
    void finish(const FilterPlan& plan, std::string_view value, std::string_view samples) {
        const ImageFormat& input = plan.inputs.front().format;
        const bool alpha = passesAlpha(plan);
        const bool floats = std::ranges::any_of(
            plan.inputs, [](const StepInput& any) { return any.format.type == SampleType::F32; });
        white_ = whiteOf(plan.output.type);
        body_ += fmt::format("value = txsShifted({}, {}, ivec2({}, {}), {:.9e}, {:.1f}, {});\n",
                             value, samples, alpha ? input.channels - 1 : 0,
                             alpha ? plan.output.channels - 1 : 0,
                             fullScale(plan.output.type) / fullScale(input.type), white_, floats);
    }

    /// A file may be in a program twice, so its names get a prefix.
    void join(const FilterPlan& plan) {
        const ShaderPass& pass = plan.passes.front();
        const std::string prefix = fmt::format("txs{}_", &plan - pass_.steps.plans.data());
        const std::string file = quoteShader(pass.file);
        describe(plan, pass, true);
        std::string undone;
        for (const std::string_view name : definedNames(file)) {
            text_ += redefine(name, prefix + std::string(name));
            undone += fmt::format("#undef {}\n", name);
        }
        text_ += file + undone;
        body_ += fmt::format("value = txsUnshifted(value, {:.1f});\n", white_);
        finish(plan, prefix + pass.entry + "(value, p)", "value");
    }

    const PassOnTile& pass_;
    std::string text_;
    std::string body_;
    std::size_t parameters_ = 0;
    std::size_t unit_ = passReads;
    /// Of the latest step's output.
    double white_ = 0;
};

std::string resultDefines(const PassOnTile& pass) {
    const ImageFormat result = pass.steps.formatOf(pass.index);
    const int channels = pass.steps.isLast(pass.index) || pass.own().channels == 0
                             ? result.channels - pass.firstChannel
                             : result.channels;
    return define("TxsFloatResult", result.type == SampleType::F32) +
           define("TxsResultChannels", channels) +
           redefine("TxsResultBits", result.type == SampleType::U32 ? "0xffffffffu" : "0xffffu");
}

std::string picksDefine(const PassOnTile& pass) {
    const auto pick = [&](int component) {
        const auto channel =
            static_cast<std::size_t>(pass.firstChannel) + static_cast<std::size_t>(component);
        return channel < pass.own().picks.size() ? pass.own().picks[channel] % 4 : 0;
    };
    return fmt::format("#define TxsPicks ivec4({}, {}, {}, {})\n", pick(0), pick(1), pick(2),
                       pick(3));
}

} // namespace

std::vector<float> PassOnTile::parameters() const {
    std::vector<float> all = own().parameters;
    if (steps.isLast(index)) {
        for (const FilterPlan& plan : steps.plans.subspan(1)) {
            const std::vector<float>& more = plan.passes.front().parameters;
            all.insert(all.end(), more.begin(), more.end());
        }
    }
    return all;
}

Size PassOnTile::group(const Tuning& tuning) const {
    // A row of the image has few blocks.
    return own().kind() == Kind::Run && own().run.width > 1 ? Size{4, 16} : tuning.filterGroup;
}

int PassOnTile::rows(const Tuning& tuning) const {
    // Enough to pay for gathering a group's counts in shared memory.
    if (own().kind() == Kind::Count && tuning.card && stage == Stage::Compute) {
        return 32;
    }
    return own().kind() < Kind::Run && steps.head().reach == 0 ? tuning.pointwiseRows : 1;
}

Size separableTileFor(const Resources& resources, const FilterPlan& plan, Stage stage) {
    const ImageFormat& input = plan.inputs.front().format;
    // Its one reflection at the border must be enough.
    return plan.separable && resources.tuning.card && stage == Stage::Compute &&
                   plan.reach <= largestSeparableReach &&
                   plan.reach < std::min(input.width, input.height)
               ? Size{32, (keptRows - 2 * plan.reach) / 8 * 8}
               : Size{};
}

GLuint filterProgram(Resources& resources, const PassOnTile& pass) {
    const FilterPlan& plan = pass.steps.head();
    const ShaderPass& own = pass.own();
    const Size group = pass.group(resources.tuning);
    const bool separable = pass.separableTile.area() > 0;
    ProgramSource source{.vertex = {"common/cover.vert"}, .ending = StepWriter(pass).text()};
    source.defines =
        "#define TxsPoint 0\n#define TxsPixel 1\n#define TxsRun 2\n#define TxsCount 3\n" +
        define("TxsKind", static_cast<int>(own.kind())) + redefine("TxsEntry", own.entry) +
        sampleDefines(pass.steps.input().type, 4) +
        define("TxsCompute", pass.stage == Stage::Compute) + define("TxsSeparable", separable) +
        redefine("TxsReach", separable ? std::to_string(plan.reach) : "txsPass.reach") +
        define("TxsManyParameters", pass.parameters().size() > mostUniformParameters) +
        define("TxsHasTable", plan.tableWords > 0) + define("ROWS", pass.rows(resources.tuning)) +
        define("GROUP_WIDTH", group.width) + define("GROUP_HEIGHT", group.height) +
        resultDefines(pass) + picksDefine(pass);
    for (std::size_t unit = 0; unit < passReads; ++unit) {
        source.defines += texelReader(unit, pass.reads.at(unit));
    }
    std::vector<std::string>& files =
        pass.stage == Stage::Compute ? source.compute : source.fragment;
    files = {"common/samples.glsl", "filter/common.glsl", "filter/main.glsl"};
    if (separable) {
        source.defines += redefine("TxsAlong", plan.passes.front().entry) +
                          define("TxsTileRows", pass.separableTile.height);
        files.emplace_back("filter/separable.glsl");
    }
    return resources.program(source);
}

} // namespace txs::gl

#include "filters/user_shader.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include <fmt/core.h>

#include "dialects/description.hpp"
#include "dialects/expression.hpp"
#include "filters/planning.hpp"

namespace txs::filters {
namespace {

class ShaderPlanner {
public:
    explicit ShaderPlanner(Planning& planning)
        : planning_(planning), step_(planning.step()), input_(planning.input()),
          described_(dialects::describe(step_.source)) {
        settleShader(step_);
        plan_.inputs = {planning.latest()};
        shader_.file = step_.file;
        shader_.code = {described_, &described_->code};
        shader_.resultName = described_->resultName;
        shader_.result = described_->result;
    }

    FilterPlan plan() {
        addValues();
        addTextures();
        addPasses();
        const Dialect dialect = described_->code.dialect;
        plan_.name = std::filesystem::path(step_.file).filename().string();
        plan_.output = output();
        plan_.reach = described_->reach.value_or(std::max(input_.width, input_.height));
        plan_.keepsAlpha =
            dialect == Dialect::Own || dialect == Dialect::Shadertoy || shader_.result.channels < 4;
        plan_.shader = std::make_shared<UserShader>(std::move(shader_));
        return std::move(plan_);
    }

private:
    [[nodiscard]] std::vector<double> valuesOf(const dialects::Input& input) const {
        std::vector<double> values = input.defaults;
        for (std::size_t component = 0; component < values.size(); ++component) {
            if (const auto set = step_.values.find(input.key(component));
                set != step_.values.end()) {
                values[component] = set->second;
            }
        }
        return values;
    }

    void addValues() {
        shader_.values = described_->provided;
        for (const dialects::Input& input : described_->inputs) {
            const std::vector<double> values = valuesOf(input);
            if (!input.uniform.empty()) {
                shader_.values.push_back({input.uniform, input.kind, values});
            } else if (&input == described_->time()) {
                for (ShaderValue& value : shader_.values) {
                    value.values.back() +=
                        value.source == ShaderValue::Source::Time ? values[0] : 0;
                }
            } else if (input.name == dialects::groupsInput) {
                shader_.groups = {static_cast<int>(values[0]), static_cast<int>(values[1])};
            } else if (input.name == dialects::alphaInput) {
                addsAlpha_ = values[0] != 0;
            }
        }
    }

    /// A shader that is not ours writes colours, also where it read grey.
    [[nodiscard]] ImageFormat output() const {
        const bool grey = shader_.result.channels == 1;
        if (described_->code.dialect == Dialect::Own || input_.channels > 4 ||
            (input_.dataChannels && (input_.channels == 1) == grey)) {
            return input_;
        }
        return {input_.width, input_.height,
                (grey ? 1 : 3) + (input_.hasAlpha() || addsAlpha_ ? 1 : 0), input_.type};
    }

    StepInput imageOf(const std::string& key, const Operand& operand) {
        // An import is not in the step as it was given, unless it has been read.
        return planning_.has(key) ? planning_.image(key)
                                  : throw FileError(operand.path, "the shader needs it read first");
    }

    /// Returns its size.
    Size connect(ShaderTexture& texture, const StepInput& source) {
        if (source.image) {
            texture.from = ShaderTexture::From::File;
            texture.file =
                isKernelType(source.format.type) ? source.image : inFloats(*source.image);
        } else if (!isKernelType(source.format.type)) {
            throw DeviceError(
                fmt::format("a shader cannot read {} samples; convert the input to f32 first",
                            toString(source.format.type)));
        } else if (plan_.inputs[0].image || source.result != plan_.inputs[0].result) {
            texture.index = plan_.inputs.size();
            plan_.inputs.push_back(source);
        }
        return source.format.size();
    }

    template <typename Choice>
    void choose(Choice& choice, const std::string& key,
                const std::array<std::string_view, 3>& words) const {
        if (const auto set = step_.choices.find(key);
            set != step_.choices.end() && set->second != "auto") {
            choice = static_cast<Choice>(std::ranges::find(words, set->second) - words.begin());
        }
    }

    void addTextures() {
        const bool shadertoy = described_->code.dialect == Dialect::Shadertoy;
        std::map<std::string, Size> sizes{{"iChannel0", input_.size()}};
        for (const dialects::Sampler& sampler : described_->samplers) {
            ShaderTexture texture = sampler.texture;
            if (const auto given = step_.images.find(sampler.name); given != step_.images.end()) {
                sizes[sampler.name] = connect(texture, imageOf(given->first, given->second));
                // As Shadertoy's own textures do.
                if (shadertoy && given->second.kind == Operand::Kind::File) {
                    texture.wrap = ShaderTexture::Wrap::Repeat;
                }
            }
            choose(texture.filter, sampler.name + ".filter", {"linear", "nearest", "mipmap"});
            choose(texture.wrap, sampler.name + ".wrap", {"clamp", "repeat", "mirror"});
            shader_.textures.push_back(std::move(texture));
        }
        for (ShaderTexture texture : described_->hidden) {
            if (texture.name == dialects::chainInputSampler) {
                connect(texture, planning_.chainInput());
            }
            shader_.textures.push_back(std::move(texture));
        }
        for (int channel = 0; shadertoy && channel < 4; ++channel) {
            const Size size = sizes[fmt::format("iChannel{}", channel)];
            shader_.values.push_back({fmt::format("iChannelResolution[{}]", channel),
                                      ShaderValue::Kind::Float,
                                      {1.0 * size.width, 1.0 * size.height, 1}});
        }
    }

    [[nodiscard]] double sideOf(const dialects::PassEntry& pass, const std::string& expression,
                                int frame) const {
        const auto named = [this](std::string_view name) -> std::optional<double> {
            if (name == "WIDTH" || name == "HEIGHT") {
                return name == "WIDTH" ? input_.width : input_.height;
            }
            const auto input = std::ranges::find(described_->inputs, name, &dialects::Input::name);
            return input != described_->inputs.end() ? std::optional(valuesOf(*input)[0])
                                                     : std::nullopt;
        };
        const std::optional<double> side =
            expression.empty() ? frame : dialects::evaluate(expression, named);
        if (!side || std::isnan(*side)) {
            throw ShaderError(
                step_.file, pass.line,
                fmt::format("the size of {} is not understood; write, say, floor($WIDTH / 2)",
                            pass.target));
        }
        return std::max(std::floor(*side), 1.0);
    }

    [[nodiscard]] Size sizeOf(const dialects::PassEntry& pass) const {
        constexpr int longest = 16384;
        constexpr double mostPixels = 8192.0 * 8192;
        const double width = sideOf(pass, pass.width, input_.width);
        const double height = sideOf(pass, pass.height, input_.height);
        if (std::max(width, height) > std::max({longest, input_.width, input_.height}) ||
            width * height > std::max(mostPixels, static_cast<double>(input_.size().area()))) {
            throw ShaderError(
                step_.file, pass.line,
                fmt::format("the target {} would be {}x{}, past the limit of {} a side "
                            "and 8192x8192 pixels in all; make it smaller",
                            pass.target, width, height, longest));
        }
        return {static_cast<int>(width), static_cast<int>(height)};
    }

    void addPasses() {
        constexpr std::size_t mostPasses = 64;
        constexpr std::uint64_t mostBytes = std::uint64_t{4} << 30;
        const std::vector<dialects::PassEntry>& entries = described_->passes;
        std::uint64_t bytes = 0;
        for (const dialects::PassEntry& entry : entries) {
            UserPass& pass = shader_.passes.emplace_back(UserPass{.size = input_.size()});
            if (entries.size() > 1) {
                pass.name = fmt::format(" {}/{}{}{}", shader_.passes.size(), entries.size(),
                                        entry.target.empty() ? "" : " ", entry.target);
            }
            if (!entry.target.empty()) {
                pass.size = sizeOf(entry);
                pass.target = targetOf(entry, pass.size);
                bytes += static_cast<std::uint64_t>(pass.size.area()) * 4 *
                         bytesPerSample(shader_.targets[*pass.target].type);
            }
            if (shader_.passes.size() > mostPasses || bytes > mostBytes) {
                throw ShaderError(step_.file, entry.line,
                                  "it is past the limit of 64 passes and 4 GiB of targets");
            }
        }
        if (entries.empty()) {
            shader_.passes = {{.size = input_.size()}};
        }
    }

    std::size_t targetOf(const dialects::PassEntry& entry, Size size) {
        std::vector<ShaderTarget>& targets = shader_.targets;
        const auto index = static_cast<std::size_t>(
            std::ranges::find(targets, entry.target, &ShaderTarget::name) - targets.begin());
        if (index == targets.size()) {
            targets.push_back({entry.target, size, input_.type});
        }
        targets[index].type = entry.floats ? SampleType::F32 : targets[index].type;
        targets[index].persistent |= entry.persistent;
        return index;
    }

    Planning& planning_;
    FilterStep step_;
    ImageFormat input_;
    std::shared_ptr<const dialects::Description> described_;
    FilterPlan plan_;
    UserShader shader_;
    bool addsAlpha_ = false;
};

/// Calls `change` with a copy of each shader, and whether it works on the previous frame.
template <typename Change> void changeShaders(std::span<FilterPlan> plans, const Change& change) {
    for (FilterPlan& plan : plans) {
        if (plan.shader) {
            const StepInput* root = &plan.inputs.front();
            while (!root->image && root->result > 0) {
                root = &plans[root->result - 1].inputs.front();
            }
            const auto copy = std::make_shared<UserShader>(*plan.shader);
            change(*copy, root->image != nullptr);
            plan.shader = copy;
        }
    }
}

} // namespace

Definition shaderFilter() {
    return {.name = "shader",
            .summary = "Runs your own GLSL, whose inputs are the other parameters (GL only)",
            .group = Group::Own,
            .words = "glsl custom shadertoy isf compute",
            .parameters = {{.name = "file", .help = "its source", .kind = Parameter::Kind::File}},
            .example = "file=PATH",
            .plan = [](Planning& step) { step.add(ShaderPlanner(step).plan()); }};
}

void setMoment(std::span<FilterPlan> plans, const Moment& now, const Moment& before) {
    changeShaders(
        plans, [&](UserShader& shader, bool previous) { shader.moment = previous ? before : now; });
}

ChainMemory carryMemory(std::span<FilterPlan> plans, const ChainMemory& before) {
    ChainMemory after;
    std::array<std::size_t, 2> counts{};
    changeShaders(plans, [&](UserShader& shader, bool previous) {
        if (std::ranges::none_of(shader.targets, &ShaderTarget::persistent)) {
            return;
        }
        const std::pair key(previous, counts.at(previous ? 1 : 0)++);
        const auto kept = before.find(key);
        shader.before = kept != before.end() ? kept->second : nullptr;
        after[key] = shader.after = std::make_shared<ShaderMemory>();
    });
    return after;
}

} // namespace txs::filters

#include "dialects/interface.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "dialects/declarations.hpp"
#include "dialects/stages.hpp"
#include "dialects/translation.hpp"

namespace txs::dialects {
namespace {

using Source = ShaderValue::Source;
using Kind = ShaderValue::Kind;

/// What hosts commonly put in a uniform of that name, such as u_time, uTime or iTime.
Source sourceByName(std::string_view written, std::size_t size) {
    std::string name = lowerCase(written);
    std::erase(name, '_');
    const auto is = [&](std::initializer_list<std::string_view> words) {
        return isOneOf(name, words) ||
               ((name.starts_with('u') || name.starts_with('i')) && isOneOf(name.substr(1), words));
    };
    if (size == 1) {
        return is({"time", "globaltime"})                  ? Source::Time
               : is({"timedelta", "deltatime", "delta"})   ? Source::TimeStep
               : is({"framerate"})                         ? Source::FrameRate
               : is({"frame", "frameindex", "framecount"}) ? Source::FrameNumber
                                                           : Source::Given;
    }
    return is({"resolution", "rendersize", "screensize", "imagesize", "texturesize", "texsize",
               "inputsize", "outputsize"})
               ? Source::TargetSize
           : is({"texelsize", "texel"}) ? Source::TexelSize
                                        : Source::Given;
}

Kind kindOfTexture(std::string_view type) {
    return type.starts_with('u')                              ? Kind::Unsigned
           : type.starts_with("ii") || type.starts_with("is") ? Kind::Signed
                                                              : Kind::Float;
}

/// From a format such as rgba16f, r8 or rg32ui.
TexelLayout layoutOf(const Declaration& image) {
    TexelLayout layout{.kind = kindOfTexture(image.type)};
    for (const Token& token : image.qualifiers) {
        const std::size_t digit = token.text.find_first_of("0123456789");
        if (digit != std::string_view::npos &&
            isOneOf(token.text.substr(0, digit), {"r", "rg", "rgba"})) {
            std::from_chars(token.text.data() + digit, token.text.data() + token.text.size(),
                            layout.bits);
            layout.bits = layout.bits <= 8 ? 8 : layout.bits <= 16 ? 16 : 32;
            layout.channels = static_cast<int>(digit);
            layout.floating = token.text.ends_with('f') || token.text.ends_with("snorm");
        }
    }
    return layout;
}

class InterfaceReader {
public:
    InterfaceReader(Tokens& tokens, Description& shader)
        : tokens_(tokens), shader_(shader), dialect_(shader.code.dialect),
          declarations_(takeDeclarations(tokens)) {
        constexpr std::size_t most = 1024;
        if (declarations_.size() + shader.inputs.size() + shader.samplers.size() > most) {
            throw Mistake{0, "it is past the limit of 1024 uniforms, inputs and outputs"};
        }
    }

    void read() {
        if (dialect_ == Dialect::Isf) {
            declareIsf();
        } else if (dialect_ == Dialect::Shadertoy) {
            declareShadertoy();
        } else if (dialect_ == Dialect::Own) {
            declareOwn();
        }
        for (const Declaration& declaration : declarations_) {
            if (declaration.storage == "uniform") {
                uniform(declaration);
            }
        }
        if (dialect_ == Dialect::Compute) {
            chooseResult();
            shader_.inputs.push_back({.name = groupsInput,
                                      .help = "work groups to run; 0 is enough to cover the frame",
                                      .kind = Kind::Unsigned,
                                      .defaults = {0, 0}});
        } else if (dialect_ != Dialect::Own) {
            connectStages(tokens_, declarations_, shader_);
        }
        if ((dialect_ == Dialect::Fragment || dialect_ == Dialect::Compute) &&
            !shader_.samplers.empty()) {
            shader_.samplers.front().readsFrame = !frameUnread_ || dialect_ == Dialect::Compute;
        }
        finishSamplers();
    }

private:
    [[nodiscard]] const Declaration* declared(std::string_view name) const {
        const auto found = std::ranges::find_if(
            declarations_, [&](const Declaration& each) { return each.name == name; });
        return found != declarations_.end() ? &*found : nullptr;
    }

    /// Unless the author has.
    void declare(std::string_view type, std::string_view name, std::string_view length = "") {
        if (declared(name) == nullptr) {
            shader_.code.main.prelude +=
                fmt::format("uniform {} {}{};\n", type, nameInProgram(name), length);
        }
    }

    void addTime(std::string_view name) {
        if (shader_.time() == nullptr) {
            shader_.inputs.push_back({.name = std::string(name),
                                      .help = "seconds, added to the frame's own time",
                                      .control = Input::Control::Time});
        }
    }

    void provide(std::string_view type, const std::string& name, Source source,
                 std::vector<double> values = {}) {
        const NumberType number = numberType(type).value();
        values.resize(number.size);
        shader_.provided.push_back({name, number.kind, std::move(values), source});
    }

    void offer(std::string_view type, const std::string& name, Source source,
               std::vector<double> values = {}) {
        if (declared(name) == nullptr) {
            declare(type, name);
        }
        provide(declared(name) != nullptr && numberType(declared(name)->type) ? declared(name)->type
                                                                              : type,
                name, source, std::move(values));
    }

    void declareOwn() {
        const auto wants = [&](std::string_view name) {
            const bool wanted =
                tokens_.count(name) > 0 && !declares(tokens_, name) && declared(name) == nullptr;
            shader_.code.directives += wanted ? fmt::format("#define TxsHas_{}\n", name) : "";
            return wanted;
        };
        wants("pixelAt");
        if (wants("frameTime")) {
            provide("float", "txsTime", Source::Time);
            addTime("frameTime");
        }
        if (wants("frameNumber")) {
            provide("int", "txsFrameNumber", Source::FrameNumber);
        }
        if (wants("inputPixel")) {
            shader_.hidden.push_back(
                {.name = chainInputSampler, .filter = ShaderTexture::Filter::Nearest});
        }
        if (tokens_.hasAny({"dFdx", "dFdy", "fwidth", "dFdxFine", "dFdyFine", "fwidthFine",
                            "dFdxCoarse", "dFdyCoarse", "fwidthCoarse", "gl_FragCoord",
                            "discard"})) {
            shader_.code.stage = Stage::Fragment;
        }
    }

    void declareShadertoy() {
        offer("vec3", "iResolution", Source::TargetSize);
        offer("float", "iTimeDelta", Source::TimeStep);
        offer("float", "iFrameRate", Source::FrameRate);
        offer("int", "iFrame", Source::FrameNumber);
        offer("float", "iSampleRate", Source::Given, {44100});
        offer("float", "iTime", Source::Time);
        if (!declares(tokens_, "iGlobalTime") || declared("iGlobalTime") != nullptr) {
            offer("float", "iGlobalTime", Source::Time);
        }
        // The same job gives the same result on any day.
        offer("vec4", "iDate", Source::Time, {2000, 0, 1});
        declare("float", "iChannelTime", "[4]");
        declare("vec3", "iChannelResolution", "[4]");
        declare("vec4", "iMouse");
        if (tokens_.hasAny({"iTime", "iGlobalTime", "iDate", "iChannelTime"})) {
            addTime("iTime");
        }
        if (tokens_.count("iMouse") > 0) {
            shader_.inputs.push_back({.name = "iMouse",
                                      .help = "the pointer, and where it was pressed, in pixels",
                                      .control = Input::Control::Point,
                                      .defaults = {0, 0, 0, 0},
                                      .uniform = "iMouse"});
        }
        for (int channel = 0; channel < 4; ++channel) {
            const std::string name = fmt::format("iChannel{}", channel);
            provide("float", fmt::format("iChannelTime[{}]", channel), Source::Time);
            declare("sampler2D", name);
            if (tokens_.count(name) > (declared(name) != nullptr ? 1 : 0)) {
                shader_.samplers.push_back(
                    {.name = name, .readsFrame = channel == 0, .line = firstLineOf(name)});
            }
        }
        shader_.hidden.push_back({.name = "txsFrame"});
    }

    void declareIsf() {
        offer("vec2", "RENDERSIZE", Source::TargetSize);
        offer("float", "TIME", Source::Time);
        offer("float", "TIMEDELTA", Source::TimeStep);
        offer("int", "FRAMEINDEX", Source::FrameNumber);
        offer("int", "PASSINDEX", Source::PassNumber);
        offer("vec4", "DATE", Source::Time, {2000, 1, 1});
        for (Input& input : shader_.inputs) {
            input.uniform = nameInProgram(input.name);
            const std::size_t size = input.defaults.size();
            declare(input.control == Input::Control::Switch ? "bool"
                    : input.kind == Kind::Signed            ? "int"
                    : size == 1                             ? "float"
                                                            : fmt::format("vec{}", size),
                    input.name);
        }
        if (tokens_.hasAny({"TIME", "DATE"})) {
            addTime("TIME");
        }
        const auto declareImage = [&](const std::string& name) {
            declare("sampler2D", name);
            shader_.code.main.prelude +=
                fmt::format("#define _{0}_imgRect vec4(0.0, 0.0, 1.0, 1.0)\n"
                            "#define _{0}_imgSize IMG_SIZE({1})\n#define _{0}_flip false\n",
                            name, nameInProgram(name));
            shader_.code.asksSizes |= tokens_.count(fmt::format("_{}_imgSize", name)) > 0;
        };
        shader_.code.asksSizes = tokens_.hasAny({"IMG_SIZE", "textureSize"});
        for (const Sampler& sampler : shader_.samplers) {
            declareImage(sampler.name);
        }
        for (const PassEntry& pass : shader_.passes) {
            const std::string name = nameInProgram(pass.target);
            if (!name.empty() &&
                std::ranges::count(shader_.hidden, name, &ShaderTexture::name) == 0) {
                declareImage(pass.target);
                shader_.hidden.push_back(
                    {name, ShaderTexture::From::Target, shader_.hidden.size()});
            }
        }
    }

    [[nodiscard]] std::size_t firstLineOf(std::string_view word) const {
        const auto found = std::ranges::find(tokens_.all(), word, &Token::text);
        return found != tokens_.all().end() ? found->line : 0;
    }

    void uniform(const Declaration& uniform) {
        const std::string name(uniform.name.text);
        const std::string inProgram = fmt::format(
            "{}{}{}", uniform.instance, uniform.instance.empty() ? "" : ".", nameInProgram(name));
        const auto isTarget = [&](const PassEntry& pass) { return pass.target == name; };
        if (std::ranges::count(shader_.provided, inProgram, &ShaderValue::name) > 0 ||
            std::ranges::count(shader_.inputs, name, &Input::name) > 0 ||
            std::ranges::count(shader_.samplers, name, &Sampler::name) > 0 ||
            std::ranges::any_of(shader_.passes, isTarget)) {
            return;
        }
        if (uniform.type.find("sampler") != std::string_view::npos ||
            uniform.type.find("image") != std::string_view::npos) {
            texture(uniform);
            return;
        }
        std::optional<Input> input = inputOf(uniform);
        if (!input) {
            return;
        }
        const Source source = dialect_ != Dialect::Own && uniform.initialiser.empty()
                                  ? sourceByName(name, input->defaults.size())
                                  : Source::Given;
        if (source == Source::Given) {
            input->uniform = inProgram;
            shader_.inputs.push_back(std::move(*input));
            return;
        }
        provide(uniform.type, inProgram, source);
        if (source == Source::Time) {
            addTime(name);
        }
    }

    void texture(const Declaration& uniform) {
        const std::string name(uniform.name.text);
        const bool image = uniform.type.ends_with("image2D");
        if (image) {
            // Its own layout is gone, and the runner names a format that loses nothing.
            const Token& first = uniform.qualifiers.front();
            tokens_.replace(first.text.substr(0, 0),
                            fmt::format("layout(txsFormat_{}) ", nameInProgram(name)));
        }
        if (tokens_.count(name) < 2 && !image) {
            frameUnread_ = frameUnread_ || shader_.samplers.empty();
            return;
        }
        const bool plain =
            uniform.type.ends_with("sampler2D") || uniform.type == "samplerExternalOES";
        if (uniform.array || (image ? dialect_ != Dialect::Compute : !plain)) {
            throw Mistake{uniform.name.line,
                          fmt::format("nothing can be given to {}; make it one sampler2D or, in a "
                                      "compute shader, one image2D",
                                      name)};
        }
        shader_.samplers.push_back({.name = name,
                                    .texture = {.image = image, .layout = layoutOf(uniform)},
                                    .line = uniform.name.line});
    }

    /// The image that is stored to. If that is hidden in a macro, the last that may be.
    void chooseResult() {
        std::vector<Sampler>& samplers = shader_.samplers;
        const auto passedTo = [&](std::string_view call, const Sampler& image) {
            const std::span<const Token> all = tokens_.all();
            for (std::size_t index = 0; index + 2 < all.size(); ++index) {
                if (all[index].text.starts_with(call) && all[index + 2] == image.name) {
                    return true;
                }
            }
            return false;
        };
        auto result = samplers.end();
        bool stored = false;
        for (auto image = samplers.begin(); image != samplers.end(); ++image) {
            if (!image->texture.image || declared(image->name)->has("readonly")) {
                continue;
            }
            const bool stores = declared(image->name)->has("writeonly") ||
                                passedTo("imageStore", *image) || passedTo("imageAtomic", *image);
            if (stores && stored) {
                throw Mistake{image->line, fmt::format("it writes to both {} and {}, and a shader "
                                                       "has one result",
                                                       result->name, image->name)};
            }
            result = stores || !stored ? image : result;
            stored = stored || stores;
        }
        if (result == samplers.end()) {
            throw Mistake{0, "a compute shader needs an image2D to store its result to"};
        }
        shader_.resultName = nameInProgram(result->name);
        shader_.result = result->texture.layout;
        shader_.code.readsResult = passedTo("imageLoad", *result);
        samplers.erase(result);
    }

    void finishSamplers() {
        constexpr std::size_t most = 32;
        if (shader_.samplers.size() + shader_.hidden.size() > most) {
            throw Mistake{0, "it is past the limit of 32 images and targets"};
        }
        const bool mipmaps = readsMipmaps(tokens_);
        for (Sampler& sampler : shader_.samplers) {
            ShaderTexture& texture = sampler.texture;
            texture.name = nameInProgram(sampler.name);
            if (texture.image || texture.layout.kind != Kind::Float) {
                texture.filter = ShaderTexture::Filter::Nearest;
            } else if (mipmaps) {
                texture.filter = ShaderTexture::Filter::Mipmap;
            }
        }
    }

    Tokens& tokens_;
    Description& shader_;
    Dialect dialect_;
    std::vector<Declaration> declarations_;
    /// The first sampler is not used, which does not give the frame to the second.
    bool frameUnread_ = false;
};

} // namespace

void readInterface(Tokens& tokens, Description& shader) {
    InterfaceReader(tokens, shader).read();
}

} // namespace txs::dialects

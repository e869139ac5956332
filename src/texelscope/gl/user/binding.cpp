#include "gl/user/binding.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "gl/operations.hpp"
#include "gl/plumbing/state_guard.hpp"

namespace txs::gl {
namespace {

/// In the author's words, and with no place in our own text.
std::string authorsWords(std::string complaint) {
    for (const auto& [ours, theirs] : {std::pair<std::string_view, std::string_view>{"txsUp_", ""},
                                       {"txs_", ""},
                                       {"txsColor", "gl_FragColor"},
                                       {"txsMain", "main"}}) {
        for (std::size_t at = 0; (at = complaint.find(ours, at)) != std::string::npos;) {
            complaint.replace(at, ours.size(), theirs);
        }
    }
    const std::size_t cause = complaint.find(": ");
    return complaint.starts_with('0') && cause != std::string::npos ? complaint.substr(cause + 2)
                                                                    : complaint;
}

std::vector<double> valuesNow(const ShaderValue& value, const Moment& moment, std::size_t pass,
                              Size target) {
    using Source = ShaderValue::Source;
    std::vector<double> values = value.values;
    const auto width = static_cast<double>(target.width);
    const auto height = static_cast<double>(target.height);
    switch (value.source) {
    case Source::Given:
        return values;
    case Source::Time:
        values.back() += moment.seconds;
        return values;
    case Source::TimeStep:
        values = {moment.step};
        break;
    case Source::FrameRate:
        values = {1 / moment.step};
        break;
    case Source::FrameNumber:
        values = {static_cast<double>(moment.frame)};
        break;
    case Source::PassNumber:
        values = {static_cast<double>(pass)};
        break;
    case Source::TargetSize:
        values = {width, height};
        break;
    case Source::TexelSize:
        values = {1 / width, 1 / height, width, height};
        break;
    }
    // A third component of a size is the shape of a pixel.
    values.resize(value.values.size(), 1);
    return values;
}

} // namespace

GLuint userProgram(const ShaderJob& job, ProgramSource source) {
    const ShaderCode& code = job.code();
    source.defines = code.directives + source.defines;
    source.ending = code.main.prelude;
    source.userText = code.main.text;
    if (!code.vertex.prelude.empty()) {
        source.userVertex = fmt::format("{}#line 1\n{}", code.vertex.prelude, code.vertex.text);
    }
    try {
        return job.resources.program(source);
    } catch (const CompileError& error) {
        throw code.errorAt(job.shader().file, static_cast<std::size_t>(error.userLine),
                           authorsWords(error.what()));
    }
}

Surface storedSurface(const ShaderJob& job, const ShaderTexture& texture, int firstChannel) {
    const GpuImage image =
        texture.file ? uploadOnce(job.resources, texture.file) : job.inputs[texture.index];
    return Surface::of(
        tileOver(job.resources, image, firstChannel, Rect::of(image.format.size()), job.plan.name),
        image.format);
}

Surface declaredSurface(const ShaderJob& job, const ShaderTexture& texture, const Surface& stored) {
    const SampleType type =
        (texture.file ? texture.file->pixels.format : job.inputs[texture.index].format).type;
    const bool fractions = texture.layout.kind == ShaderValue::Kind::Float;
    const bool mipmaps = texture.filter == ShaderTexture::Filter::Mipmap && fractions;
    // No swizzle applies to an image.
    const bool asItIs =
        texture.image ? SurfaceFormat::of(texture.layout, type).name == stored.format.name &&
                            (texture.layout.channels == 1 || stored.swizzle == Surface().swizzle)
                      : fractions && !mipmaps;
    if (asItIs) {
        return stored;
    }
    Surface copy = Surface::make(job.resources, stored.size(), texture.layout, type, mipmaps);
    convert(job.resources, stored, copy, {.name = job.plan.name + " in"});
    if (mipmaps) {
        job.resources.timer.time(StageKind::Filter, job.plan.name + " mipmaps", 0, [&] {
            job.resources.passes.prepare({copying(*copy.texture)});
            glGenerateTextureMipmap(copy.texture->name());
        });
    }
    return copy;
}

ShaderBinding::ShaderBinding(const ShaderJob& job, GLuint program, std::size_t pass, Size target)
    : job_(job), program_(program), pass_(pass) {
    glUseProgram(program);
    for (ShaderValue value : job.shader().values) {
        value.values = valuesNow(value, job.shader().moment, pass, target);
        set(value);
    }
    set({"txsTargetSize", ShaderValue::Kind::Float, {1.0 * target.width, 1.0 * target.height}});
}

void ShaderBinding::set(const ShaderValue& value) const {
    // The compiler drops a uniform that has no effect, and GL ignores its location.
    const GLint location = glGetUniformLocation(program_, value.name.c_str());
    std::array<GLfloat, 4> floats{};
    std::array<GLint, 4> integers{};
    std::array<GLuint, 4> naturals{};
    for (std::size_t index = 0; index < value.values.size(); ++index) {
        floats.at(index) = static_cast<GLfloat>(value.values[index]);
        if (value.kind != ShaderValue::Kind::Float) {
            const long long whole = std::llround(value.values[index]);
            integers.at(index) = static_cast<GLint>(whole);
            naturals.at(index) = static_cast<GLuint>(whole);
        }
    }
    const auto give = [&](const auto& setters, const auto& values) {
        setters.at(value.values.size() - 1)(location, 1, values.data());
    };
    if (value.kind == ShaderValue::Kind::Float) {
        give(std::array{glUniform1fv, glUniform2fv, glUniform3fv, glUniform4fv}, floats);
    } else if (value.kind == ShaderValue::Kind::Unsigned) {
        give(std::array{glUniform1uiv, glUniform2uiv, glUniform3uiv, glUniform4uiv}, naturals);
    } else {
        give(std::array{glUniform1iv, glUniform2iv, glUniform3iv, glUniform4iv}, integers);
    }
}

void ShaderBinding::sample(const std::string& name, TextureName texture) {
    if (const GLint location = glGetUniformLocation(program_, name.c_str()); location >= 0) {
        if (samplers_ == guardedTextureUnits) {
            throw ShaderError(job_.shader().file, 0,
                              fmt::format("it is past the limit of {} samplers", samplers_));
        }
        glUniform1i(location, static_cast<GLint>(samplers_));
        uses_.push_back(fetching(samplers_++, texture));
    }
}

void ShaderBinding::read(const ShaderTexture& texture, const Surface& surface) {
    if (texture.image) {
        store(texture.name, surface.plainView());
    } else {
        sample(texture.name,
               views_.emplace_back(surface.sampledView(texture.filter, texture.wrap)));
    }
}

void ShaderBinding::store(const std::string& name, Texture view) {
    if (const GLint location = glGetUniformLocation(program_, name.c_str()); location >= 0) {
        if (images_ == guardedImageUnits) {
            throw ShaderError(job_.shader().file, 0,
                              fmt::format("it is past the limit of {} images", images_));
        }
        glUniform1i(location, static_cast<GLint>(images_));
        uses_.push_back({Access::Store, images_++, views_.emplace_back(std::move(view))});
    }
}

PassCost ShaderBinding::cost() const {
    PassCost cost{.program = program_, .pass = pass_};
    for (const ShaderValue& value : job_.shader().values) {
        // A running time would start the trial again for each frame.
        if (value.source == ShaderValue::Source::Given) {
            cost.settings.insert(cost.settings.end(), value.values.begin(), value.values.end());
        }
    }
    return cost;
}

} // namespace txs::gl

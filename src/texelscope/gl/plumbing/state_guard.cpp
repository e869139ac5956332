#include "gl/plumbing/state_guard.hpp"

#include <array>

#include "gl/plumbing/errors.hpp"

namespace txs::gl {
namespace {

/// Passes use no draw buffer or storage binding past these.
constexpr GLuint slotsUsed = 3;

GLint signedState(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

GLuint unsignedState(GLenum name) {
    return static_cast<GLuint>(signedState(name));
}

GLint64 indexedState(GLenum name, GLuint index) {
    GLint64 value = 0;
    glGetInteger64i_v(name, index, &value);
    return value;
}

std::function<void()> restorerOfRange(GLenum target, GLuint index, GLenum binding, GLenum start,
                                      GLenum size) {
    return [=, buffer = static_cast<GLuint>(indexedState(binding, index)),
            offset = indexedState(start, index), bytes = indexedState(size, index)] {
        if (bytes == 0) {
            glBindBufferBase(target, index, buffer);
        } else {
            glBindBufferRange(target, index, buffer, offset, bytes);
        }
    };
}

} // namespace

StateGuard::StateGuard() {
    discardErrors();
    // The caller may have written the texture from a shader.
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    restorers_.reserve(160);
    if (signedState(GL_TRANSFORM_FEEDBACK_ACTIVE) != 0 &&
        signedState(GL_TRANSFORM_FEEDBACK_PAUSED) == 0) {
        glPauseTransformFeedback();
        restorers_.emplace_back(glResumeTransformFeedback);
    }
    restorers_.emplace_back([program = unsignedState(GL_CURRENT_PROGRAM),
                             vertexArray = unsignedState(GL_VERTEX_ARRAY_BINDING),
                             framebuffer = unsignedState(GL_DRAW_FRAMEBUFFER_BINDING)] {
        // A program that was deleted while in use has gone by now.
        glUseProgram(glIsProgram(program) == GL_TRUE ? program : 0);
        glBindVertexArray(vertexArray);
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    });
    guardSwitches();
    guardRasterizer();
    guardStencil(GL_FRONT);
    guardStencil(GL_BACK);
    guardPixelTransfer();
    guardBuffers();
    guardTextures();
    if ((unsignedState(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_COMPATIBILITY_PROFILE_BIT) != 0) {
        guardLegacyState();
    }
}

StateGuard::~StateGuard() {
    // The caller may use the results in any way.
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    for (auto restore = restorers_.rbegin(); restore != restorers_.rend(); ++restore) {
        (*restore)();
    }
    // A call that threw may have left one, which the caller would take for its own.
    discardErrors();
}

void StateGuard::switchOff(GLenum name) {
    restorers_.emplace_back(
        [name, set = glIsEnabled(name) == GL_TRUE ? glEnable : glDisable] { set(name); });
    glDisable(name);
}

void StateGuard::guardSwitches() {
    std::vector<GLenum> switches{GL_COLOR_LOGIC_OP, GL_CULL_FACE,         GL_DEPTH_TEST,
                                 GL_DITHER,         GL_FRAMEBUFFER_SRGB,  GL_POLYGON_SMOOTH,
                                 GL_STENCIL_TEST,   GL_RASTERIZER_DISCARD};
    for (GLenum plane = 0; plane < unsignedState(GL_MAX_CLIP_DISTANCES); ++plane) {
        switches.push_back(GL_CLIP_DISTANCE0 + plane);
    }
    for (const GLenum name : switches) {
        switchOff(name);
    }
    const auto switchOffAt = [this](GLenum name, GLuint index) {
        restorers_.emplace_back([=, set = glIsEnabledi(name, index) == GL_TRUE
                                              ? glEnablei
                                              : glDisablei] { set(name, index); });
        glDisablei(name, index);
    };
    // Passes use the first viewport only, but see mesa-scissor-index.
    for (GLuint index = 0; index < unsignedState(GL_MAX_VIEWPORTS); ++index) {
        switchOffAt(GL_SCISSOR_TEST, index);
    }
    for (GLuint index = 0; index < slotsUsed; ++index) {
        switchOffAt(GL_BLEND, index);
        std::array<GLboolean, 4> mask{};
        glGetBooleani_v(GL_COLOR_WRITEMASK, index, mask.data());
        restorers_.emplace_back([=] { glColorMaski(index, mask[0], mask[1], mask[2], mask[3]); });
        glColorMaski(index, GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    }
}

void StateGuard::guardRasterizer() {
    std::array<GLfloat, 4> viewport{};
    std::array<GLint, 4> scissor{};
    std::array<GLint, 2> modes{};
    glGetFloati_v(GL_VIEWPORT, 0, viewport.data());
    glGetIntegeri_v(GL_SCISSOR_BOX, 0, scissor.data());
    glGetIntegerv(GL_POLYGON_MODE, modes.data());
    restorers_.emplace_back(
        [=, origin = unsignedState(GL_CLIP_ORIGIN), depth = unsignedState(GL_CLIP_DEPTH_MODE)] {
            glViewportIndexedfv(0, viewport.data());
            glScissorIndexedv(0, scissor.data());
            glClipControl(origin, depth);
            glPolygonMode(GL_FRONT_AND_BACK, static_cast<GLenum>(modes[0]));
            // Only the compatibility profile has a mode for each face.
            if (modes[1] != 0 && modes[1] != modes[0]) {
                glPolygonMode(GL_BACK, static_cast<GLenum>(modes[1]));
            }
        });
    glClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
}

void StateGuard::guardStencil(GLenum face) {
    const auto of = [face](GLenum front, GLenum back) {
        return unsignedState(face == GL_FRONT ? front : back);
    };
    restorers_.emplace_back(
        [face, function = of(GL_STENCIL_FUNC, GL_STENCIL_BACK_FUNC),
         reference = static_cast<GLint>(of(GL_STENCIL_REF, GL_STENCIL_BACK_REF)),
         valueMask = of(GL_STENCIL_VALUE_MASK, GL_STENCIL_BACK_VALUE_MASK),
         writeMask = of(GL_STENCIL_WRITEMASK, GL_STENCIL_BACK_WRITEMASK),
         fail = of(GL_STENCIL_FAIL, GL_STENCIL_BACK_FAIL),
         depthFail = of(GL_STENCIL_PASS_DEPTH_FAIL, GL_STENCIL_BACK_PASS_DEPTH_FAIL),
         pass = of(GL_STENCIL_PASS_DEPTH_PASS, GL_STENCIL_BACK_PASS_DEPTH_PASS)] {
            glStencilFuncSeparate(face, function, reference, valueMask);
            glStencilMaskSeparate(face, writeMask);
            glStencilOpSeparate(face, fail, depthFail, pass);
        });
    glStencilMaskSeparate(face, ~0U);
}

void StateGuard::guardPixelTransfer() {
    constexpr std::array<GLenum, 16> names{
        GL_PACK_ALIGNMENT,      GL_PACK_SWAP_BYTES,    GL_PACK_LSB_FIRST,   GL_PACK_ROW_LENGTH,
        GL_PACK_IMAGE_HEIGHT,   GL_PACK_SKIP_PIXELS,   GL_PACK_SKIP_ROWS,   GL_PACK_SKIP_IMAGES,
        GL_UNPACK_ALIGNMENT,    GL_UNPACK_SWAP_BYTES,  GL_UNPACK_LSB_FIRST, GL_UNPACK_ROW_LENGTH,
        GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_IMAGES};
    for (const GLenum name : names) {
        restorers_.emplace_back([name, value = signedState(name)] { glPixelStorei(name, value); });
        glPixelStorei(name, name == GL_PACK_ALIGNMENT || name == GL_UNPACK_ALIGNMENT ? 4 : 0);
    }
}

void StateGuard::guardBuffers() {
    constexpr std::array<std::array<GLenum, 2>, 5> targets{
        {{GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING},
         {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING},
         {GL_QUERY_BUFFER, GL_QUERY_BUFFER_BINDING},
         {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING},
         {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING}}};
    for (const auto& target : targets) {
        restorers_.emplace_back(
            [target, buffer = unsignedState(target[1])] { glBindBuffer(target[0], buffer); });
        glBindBuffer(target[0], 0);
    }
    // Binding by index changes the plain binding too, so these are restored before it.
    restorers_.push_back(restorerOfRange(GL_UNIFORM_BUFFER, 0, GL_UNIFORM_BUFFER_BINDING,
                                         GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE));
    for (GLuint index = 0; index < slotsUsed; ++index) {
        restorers_.push_back(
            restorerOfRange(GL_SHADER_STORAGE_BUFFER, index, GL_SHADER_STORAGE_BUFFER_BINDING,
                            GL_SHADER_STORAGE_BUFFER_START, GL_SHADER_STORAGE_BUFFER_SIZE));
    }
}

void StateGuard::guardTextures() {
    restorers_.emplace_back([unit = unsignedState(GL_ACTIVE_TEXTURE)] { glActiveTexture(unit); });
    for (GLuint unit = 0; unit < guardedTextureUnits; ++unit) {
        glActiveTexture(GL_TEXTURE0 + unit);
        restorers_.emplace_back([unit, texture = unsignedState(GL_TEXTURE_BINDING_2D),
                                 sampler = unsignedState(GL_SAMPLER_BINDING)] {
            glActiveTexture(GL_TEXTURE0 + unit);
            glBindTexture(GL_TEXTURE_2D, texture);
            glBindSampler(unit, sampler);
        });
        glBindSampler(unit, 0);
    }
    for (GLuint unit = 0; unit < guardedImageUnits; ++unit) {
        const auto image = [unit](GLenum name) {
            GLint value = 0;
            glGetIntegeri_v(name, unit, &value);
            return value;
        };
        restorers_.emplace_back([unit, texture = static_cast<GLuint>(image(GL_IMAGE_BINDING_NAME)),
                                 level = image(GL_IMAGE_BINDING_LEVEL),
                                 layered = static_cast<GLboolean>(image(GL_IMAGE_BINDING_LAYERED)),
                                 layer = image(GL_IMAGE_BINDING_LAYER),
                                 access = static_cast<GLenum>(image(GL_IMAGE_BINDING_ACCESS)),
                                 format = static_cast<GLenum>(image(GL_IMAGE_BINDING_FORMAT))] {
            glBindImageTexture(unit, texture, level, layered, layer, access, format);
        });
    }
}

void StateGuard::guardLegacyState() {
    switchOff(GL_ALPHA_TEST);
    switchOff(GL_POLYGON_STIPPLE);
    restorers_.emplace_back([clamp = unsignedState(GL_CLAMP_FRAGMENT_COLOR)] {
        glClampColor(GL_CLAMP_FRAGMENT_COLOR, clamp);
    });
    glClampColor(GL_CLAMP_FRAGMENT_COLOR, GL_FIXED_ONLY);
    const auto setTransfer = [this](GLenum name, GLfloat neutral) {
        GLfloat value = 0;
        glGetFloatv(name, &value);
        restorers_.emplace_back([=] { glPixelTransferf(name, value); });
        glPixelTransferf(name, neutral);
    };
    for (const GLenum name :
         std::array<GLenum, 4>{GL_RED_SCALE, GL_GREEN_SCALE, GL_BLUE_SCALE, GL_ALPHA_SCALE}) {
        setTransfer(name, 1);
    }
    for (const GLenum name : std::array<GLenum, 5>{GL_RED_BIAS, GL_GREEN_BIAS, GL_BLUE_BIAS,
                                                   GL_ALPHA_BIAS, GL_MAP_COLOR}) {
        setTransfer(name, 0);
    }
}

} // namespace txs::gl

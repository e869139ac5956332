#include "gl/plumbing/pass.hpp"

#include <algorithm>
#include <vector>

#include "gl/plumbing/errors.hpp"
#include "gl/plumbing/program.hpp"

namespace txs::gl {

void Passes::prepare(const Uses& uses) {
    if (const GLbitfield bits = barriers_.before(uses)) {
        glMemoryBarrier(bits);
    }
    for (const auto& [access, slot, object] : uses) {
        if (access == Access::Fetch) {
            glBindTextureUnit(slot, object.name);
        } else if (access == Access::Store) {
            glBindImageTexture(slot, object.name, 0, GL_FALSE, 0, GL_READ_WRITE,
                               object.internalFormat);
        } else if (access == Access::Read || access == Access::Write) {
            glBindBufferBase(GL_SHADER_STORAGE_BUFFER, slot, object.name);
        } else if (access == Access::Uniforms) {
            glBindBufferBase(GL_UNIFORM_BUFFER, slot, object.name);
        }
    }
}

void Passes::dispatch(const Uses& uses, Size groups) {
    prepare(uses);
    glDispatchCompute(static_cast<GLuint>(groups.width), static_cast<GLuint>(groups.height), 1);
    releaseImages(uses);
}

void Passes::dispatch(const Uses& uses, std::size_t groups, std::int64_t pixelsInGroup) {
    // GL promises no more than 65,535 groups along one axis, and there is the hang-watchdog.
    constexpr std::int64_t pixelsInSlice = std::int64_t{1} << 26;
    const auto most = static_cast<std::size_t>(
        std::min<std::int64_t>(pixelsInSlice / std::max<std::int64_t>(pixelsInGroup, 1), 65535));
    prepare(uses);
    for (std::size_t first = 0; first < groups; first += most) {
        if (first > 0) {
            glFlush();
        }
        glUniform1ui(0, static_cast<GLuint>(first));
        glDispatchCompute(static_cast<GLuint>(std::min(most, groups - first)), 1, 1);
    }
    releaseImages(uses);
}

// zink-stale-image
void Passes::releaseImages(const Uses& uses) {
    if (std::ranges::count(uses, Access::Store, &Use::access) == 0 || !isZink()) {
        return;
    }
    if (noImage_.name() == 0) {
        noImage_ = buildProgram({.compute = {"common/no_image.comp"}});
    }
    GLint current = 0;
    glGetIntegerv(GL_CURRENT_PROGRAM, &current);
    glUseProgram(noImage_.name());
    glBindImageTexture(0, 0, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R8UI);
    glDispatchCompute(1, 1, 1);
    glUseProgram(static_cast<GLuint>(current));
    glFinish(); // zink-read-after-store
}

void Passes::settle() {
    if (const GLbitfield bits = barriers_.beforeAnything()) {
        glMemoryBarrier(bits);
    }
}

RenderTarget::RenderTarget(Passes& passes, Size size, const std::vector<TextureName>& colors,
                           GLuint stencil)
    : passes_(passes), framebuffer_(createFramebuffer()), noAttributes_(createVertexArray()) {
    const GLuint name = framebuffer_.name();
    std::vector<GLenum> attachments;
    for (const TextureName& texture : colors) {
        const auto attachment = static_cast<GLenum>(GL_COLOR_ATTACHMENT0 + attachments.size());
        if (texture.name != 0) {
            passes.prepare({{Access::Draw, 0, texture}});
            glNamedFramebufferTexture(name, attachment, texture.name, 0);
        }
        attachments.push_back(texture.name != 0 ? attachment : GL_NONE);
    }
    glNamedFramebufferDrawBuffers(name, static_cast<GLsizei>(attachments.size()),
                                  attachments.data());
    if (stencil != 0) {
        glNamedFramebufferTexture(name, GL_STENCIL_ATTACHMENT, stencil, 0);
    }
    glNamedFramebufferParameteri(name, GL_FRAMEBUFFER_DEFAULT_WIDTH, size.width);
    glNamedFramebufferParameteri(name, GL_FRAMEBUFFER_DEFAULT_HEIGHT, size.height);
    if (glCheckNamedFramebufferStatus(name, GL_DRAW_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        checkErrors("making a framebuffer");
        throw Error("the OpenGL driver cannot draw into a texture of this format");
    }
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, name);
    glBindVertexArray(noAttributes_.name());
    glViewportIndexedf(0, 0, 0, static_cast<float>(size.width), static_cast<float>(size.height));
}

RenderTarget::~RenderTarget() {
    glBindVertexArray(0);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
}

void RenderTarget::cover(const Uses& uses, const Rect& area) const {
    passes_.prepare(uses);
    glEnablei(GL_SCISSOR_TEST, 0);
    glScissorIndexed(0, area.x, area.y, area.width, area.height);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glDisablei(GL_SCISSOR_TEST, 0);
}

} // namespace txs::gl

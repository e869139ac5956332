#include "gl/plumbing/pass.hpp"

#include <algorithm>
#include <vector>

#include "gl/plumbing/errors.hpp"

namespace txs::gl {

void storeBarrier() {
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT |
                    GL_SHADER_STORAGE_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT |
                    GL_BUFFER_UPDATE_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT);
}

void dispatch(Size groups) {
    glDispatchCompute(static_cast<GLuint>(groups.width), static_cast<GLuint>(groups.height), 1);
    storeBarrier();
}

void dispatch(std::size_t groups) {
    // GL promises no more than 65,535 groups along one axis.
    constexpr std::size_t mostInRow = 65535;
    for (std::size_t first = 0; first < groups; first += mostInRow) {
        glUniform1ui(0, static_cast<GLuint>(first));
        glDispatchCompute(static_cast<GLuint>(std::min(mostInRow, groups - first)), 1, 1);
    }
    storeBarrier();
}

RenderTarget::RenderTarget(Size size, std::initializer_list<GLuint> colors, GLuint stencil)
    : framebuffer_(createFramebuffer()), noAttributes_(createVertexArray()) {
    const GLuint name = framebuffer_.name();
    std::vector<GLenum> attachments;
    for (const GLuint texture : colors) {
        const auto attachment = static_cast<GLenum>(GL_COLOR_ATTACHMENT0 + attachments.size());
        if (texture != 0) {
            glNamedFramebufferTexture(name, attachment, texture, 0);
        }
        attachments.push_back(texture != 0 ? attachment : GL_NONE);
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

void RenderTarget::cover(const Rect& area) const {
    glEnablei(GL_SCISSOR_TEST, 0);
    glScissorIndexed(0, area.x, area.y, area.width, area.height);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glDisablei(GL_SCISSOR_TEST, 0);
}

} // namespace txs::gl

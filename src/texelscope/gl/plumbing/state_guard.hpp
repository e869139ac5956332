#pragma once

#include <functional>
#include <vector>

#include <glad/gl.h>

namespace txs::gl {

/// No pass uses more. Only a user's shader comes near.
inline constexpr GLuint guardedTextureUnits = 32;
inline constexpr GLuint guardedImageUnits = 8;

/// Lets passes run in someone else's context. It sets all state that affects them to GL's
/// defaults, and at the end of its life puts back that and every binding that they change.
class StateGuard {
public:
    StateGuard();
    ~StateGuard();
    StateGuard(const StateGuard&) = delete;
    StateGuard& operator=(const StateGuard&) = delete;

private:
    void switchOff(GLenum name);
    void guardSwitches();
    void guardRasterizer();
    void guardStencil(GLenum face);
    void guardPixelTransfer();
    void guardBuffers();
    void guardTextures();
    /// What only a compatibility context has.
    void guardLegacyState();

    /// Run in reverse.
    std::vector<std::function<void()>> restorers_;
};

} // namespace txs::gl

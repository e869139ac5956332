#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>

#include "gl/plumbing/objects.hpp"

namespace txs::gl {

/// The ways in which a command reaches a texture, and then a buffer.
enum class Access : std::uint8_t {
    Fetch,
    /// By image stores, and perhaps loads.
    Store,
    Draw,
    /// Outside a shader: a copy, a clear, a transfer or the making of mipmaps.
    TextureCopy,
    /// As a storage block.
    Read,
    Write,
    Uniforms,
    BufferCopy
};

/// One thing that a command reads or writes, and the unit or binding that it goes to.
struct Use {
    Access access;
    GLuint slot;
    TextureName object;
};

inline Use fetching(GLuint unit, TextureName texture) {
    return {Access::Fetch, unit, texture};
}
inline Use storing(TextureName texture) {
    return {Access::Store, 0, texture};
}
inline Use copying(TextureName texture) {
    return {Access::TextureCopy, 0, texture};
}
inline Use buffer(Access access, GLuint name, GLuint binding = 0) {
    return {access, binding, {name, name}};
}

/// Works out the memory barriers between commands. GL orders all else, but not a shader's stores
/// against what comes before or after them.
class Barriers {
public:
    /// The bits that must be issued before a command with these uses.
    GLbitfield before(std::span<const Use> uses);
    /// The bits after which any command, in any context, sees all that has been stored.
    GLbitfield beforeAnything();

private:
    /// The numbers of the last commands that touched an object, and that stored to it.
    struct History {
        std::uint64_t used = 0;
        std::uint64_t stored = 0;
    };

    History& historyOf(const Use& use);

    std::unordered_map<std::uint64_t, History> objects_;
    /// For each Access, the last command before its last barrier.
    std::array<std::uint64_t, 8> covered_{};
    std::uint64_t commands_ = 0;
};

} // namespace txs::gl

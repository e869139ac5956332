#include "gl/plumbing/barriers.hpp"

#include <algorithm>

namespace txs::gl {
namespace {

/// In the order of Access. A driver may make a texture's copy by fetching and drawing.
constexpr std::array<GLbitfield, 8> barrierBits{
    GL_TEXTURE_FETCH_BARRIER_BIT,
    GL_SHADER_IMAGE_ACCESS_BARRIER_BIT,
    GL_FRAMEBUFFER_BARRIER_BIT,
    GL_TEXTURE_UPDATE_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT,
    GL_SHADER_STORAGE_BARRIER_BIT,
    GL_SHADER_STORAGE_BARRIER_BIT,
    GL_UNIFORM_BARRIER_BIT,
    GL_BUFFER_UPDATE_BARRIER_BIT | GL_PIXEL_BUFFER_BARRIER_BIT};

bool stores(const Use& use) {
    return use.access == Access::Store || use.access == Access::Write;
}

} // namespace

Barriers::History& Barriers::historyOf(const Use& use) {
    return objects_[2 * std::uint64_t{use.object.storage} + (use.access >= Access::Read ? 1 : 0)];
}

GLbitfield Barriers::before(std::span<const Use> uses) {
    GLbitfield bits = 0;
    for (const Use& use : uses) {
        const History& history = historyOf(use);
        const auto access = static_cast<std::size_t>(use.access);
        if ((stores(use) ? history.used : history.stored) > covered_.at(access)) {
            bits |= barrierBits.at(access);
        }
    }
    for (std::size_t access = 0; access < covered_.size(); ++access) {
        if ((barrierBits.at(access) & ~bits) == 0) {
            covered_.at(access) = commands_;
        }
    }
    ++commands_;
    for (const Use& use : uses) {
        History& history = historyOf(use);
        history = {commands_, stores(use) ? commands_ : history.stored};
    }
    return bits;
}

GLbitfield Barriers::beforeAnything() {
    const bool stored =
        std::ranges::any_of(objects_, [](const auto& entry) { return entry.second.stored > 0; });
    if (stored) {
        objects_.clear();
    }
    return stored ? GL_ALL_BARRIER_BITS : 0;
}

} // namespace txs::gl

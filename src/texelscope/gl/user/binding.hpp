#pragma once

#include <string_view>
#include <vector>

#include "gl/slices.hpp"
#include "gl/user/run.hpp"
#include "gl/user/surface.hpp"

namespace txs::gl {

/// With the author's text, after those files under shaders/. Throws ShaderError.
GLuint userProgram(const ShaderJob& job, ProgramSource source);

/// What a texture reads, as it is stored. It is not for one that reads a target.
Surface storedSurface(const ShaderJob& job, const ShaderTexture& texture, int firstChannel);
/// The same, or a copy of it with mipmaps or in the format that the shader declares.
Surface declaredSurface(const ShaderJob& job, const ShaderTexture& texture, const Surface& stored);

/// Gives a user's program its uniforms and its textures, for one pass.
class ShaderBinding {
public:
    /// It makes the program current, and sets the shader's values.
    ShaderBinding(const ShaderJob& job, GLuint program, std::size_t pass, Size target);

    void set(const ShaderValue& value) const;
    void sample(const std::string& name, TextureName texture);
    void read(const ShaderTexture& texture, const Surface& surface);
    void store(const std::string& name, Texture view);

    [[nodiscard]] const Uses& uses() const { return uses_; }
    /// For `inSlices`.
    [[nodiscard]] PassCost cost() const;

private:
    const ShaderJob& job_;
    GLuint program_;
    std::size_t pass_;
    Uses uses_;
    std::vector<Texture> views_;
    GLuint samplers_ = 0;
    GLuint images_ = 0;
};

} // namespace txs::gl

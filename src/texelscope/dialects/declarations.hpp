#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dialects/description.hpp"
#include "dialects/tokens.hpp"

namespace txs::dialects {

/// One uniform, input or output of a stage.
struct Declaration {
    /// "uniform", "in" or "out".
    std::string_view storage{};
    std::string_view type{};
    Token name{};
    /// The instance of its block, if that has a name.
    std::string_view instance{};
    /// For an input in a block: the block's name and its braces.
    std::string_view block{};
    /// All that stands before the type.
    std::span<const Token> qualifiers{};
    std::span<const Token> initialiser{};
    bool array = false;
    std::string_view comment{};

    [[nodiscard]] bool has(std::string_view qualifier) const;
};

/// Those outside functions. Nothing binds a buffer, so it turns each uniform block into plain
/// uniforms, and it takes every `layout` off uniforms and inputs. Throws Mistake.
std::vector<Declaration> takeDeclarations(Tokens& tokens);

/// Of a scalar or a vector.
struct NumberType {
    ShaderValue::Kind kind = ShaderValue::Kind::Float;
    std::size_t size = 1;
    bool boolean = false;
};
std::optional<NumberType> numberType(std::string_view type);
/// A scalar, a vector or a matrix.
bool isValueType(std::string_view word);

/// The input that a uniform stands for, with the control that its name and its comment suggest.
/// Nothing for one of another type, or whose initialiser is not made of plain numbers.
std::optional<Input> inputOf(const Declaration& uniform);

} // namespace txs::dialects

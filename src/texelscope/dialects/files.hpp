#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace txs::dialects {

inline constexpr std::size_t mostShaderBytes = std::size_t{4} << 20;

/// Gives a file's text. Throws FileError.
using ReadText = std::function<std::string(const std::string& path)>;

/// All that would run, as one text: the file, with its includes in place, and then an ISF shader's
/// vertex shader. So to agree to it, to compare it or to keep it is to do so for them all.
/// Only the file itself can make it throw: a fault in another is marked, for `describe` to report.
std::string gather(const std::string& path, const ReadText& read);

/// The path of a plain file that a shader names. Throws Error, with the cause alone, if there is
/// none, or if it lies outside the shader's folder, be it by way of a link.
std::string besideShader(const std::string& shader, const std::string& name);

/// By its extension.
bool isShaderPath(std::string_view path);

// The marks in a gathered text, each after `#pragma`. There is also `#line N "file"`.
inline constexpr std::string_view vertexMark = "txs_vertex";
inline constexpr std::string_view faultMark = "txs_fault";

} // namespace txs::dialects

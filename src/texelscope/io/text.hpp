#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace txs::io {

inline constexpr std::string_view utf8Mark = "\xEF\xBB\xBF";

/// A text file's bytes as UTF-8 with no byte-order mark. It accepts UTF-8 and UTF-16.
/// Any other bytes pass through, since a path may hold them.
std::string decodeText(std::string bytes);

/// Whether a file that starts so is UTF-16, with a byte-order mark or without.
bool isUtf16(std::string_view start);

/// The length of the UTF-8 character that starts the text, or 0 if that is not a valid one.
std::size_t utf8Length(std::string_view text);

/// For the reader of a file, so that nothing after it meets other bytes. Valid UTF-8 stays. Any
/// other run of bytes is taken for Windows-1252, as spreadsheets save it, and `tell` gets one line
/// that says so. A piece of a text gives what it would within the whole.
std::string asUnicode(std::string bytes, const std::function<void(const std::string&)>& tell);

/// UTF-16 with no mark. Half a surrogate pair becomes U+FFFD.
std::string fromUtf16(std::string_view bytes, bool bigEndian);
std::u16string toUtf16(std::string_view text);

} // namespace txs::io

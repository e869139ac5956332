#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

namespace txs::io {

/// ASCII only, so that no locale can change it.
constexpr char lowerLetter(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

constexpr bool isDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

/// Without white space at either end, no-break spaces included.
std::string_view trimmed(std::string_view text);
std::string lowerCase(std::string_view text);
std::string upperCase(std::string_view text);
/// In any letter case.
bool sameWord(std::string_view a, std::string_view b);
bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> choices);

/// Removes the first line from `text` and returns it. LF, CRLF and CR each end a line.
std::string_view takeLine(std::string_view& text);

/// How often `separator` comes just before a character that is not white space. It is quick.
std::size_t countWordsAfter(std::string_view text, char separator);

/// Someone's text, quoted, cut short and kept to one line for a message.
std::string excerpt(std::string_view text);
/// "1 shape" or "2 shapes".
std::string counted(std::size_t count, std::string_view noun);

} // namespace txs::io

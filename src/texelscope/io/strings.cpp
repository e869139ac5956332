#include "io/strings.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "io/text.hpp"

namespace txs::io {
namespace {

bool isBlank(char letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

} // namespace

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view noBreakSpace = "\xC2\xA0";
    while (!text.empty() && (isBlank(text.front()) || text.starts_with(noBreakSpace))) {
        text.remove_prefix(isBlank(text.front()) ? 1 : noBreakSpace.size());
    }
    while (!text.empty() && (isBlank(text.back()) || text.ends_with(noBreakSpace))) {
        text.remove_suffix(isBlank(text.back()) ? 1 : noBreakSpace.size());
    }
    return text;
}

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    std::transform(lower.begin(), lower.end(), lower.begin(), lowerLetter);
    return lower;
}

std::string upperCase(std::string_view text) {
    std::string upper(text);
    for (char& letter : upper) {
        letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
    return upper;
}

bool sameWord(std::string_view a, std::string_view b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](char x, char y) { return lowerLetter(x) == lowerLetter(y); });
}

bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> choices) {
    return std::any_of(choices.begin(), choices.end(),
                       [&](std::string_view choice) { return sameWord(word, choice); });
}

std::string_view takeLine(std::string_view& text) {
    const std::string_view line(text.begin(), std::find_if(text.begin(), text.end(), [](char c) {
                                    return c == '\n' || c == '\r';
                                }));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
    return line;
}

std::size_t countWordsAfter(std::string_view text, char separator) {
    std::size_t count = 0;
    for (std::size_t at = 1; at < text.size(); ++at) {
        // No short circuit, so that the loop is vectorised.
        count += static_cast<std::size_t>(text[at - 1] == separator) &
                 static_cast<std::size_t>(static_cast<unsigned char>(text[at]) > ' ');
    }
    return count;
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 40;
    std::string shown;
    while (!text.empty() && shown.size() < longest) {
        const std::size_t length = utf8Length(text);
        const bool printable = length > 1 || (length == 1 && text[0] >= ' ' && text[0] <= '~');
        shown += printable ? text.substr(0, length) : isBlank(text[0]) ? " " : "?";
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return fmt::format("'{}{}'", shown, text.empty() ? "" : "...");
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace txs::io

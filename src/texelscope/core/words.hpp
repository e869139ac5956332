#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace txs {

inline std::string_view withoutSpaces(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// ASCII only, so that no locale can change it.
inline std::string inLowerCase(std::string word) {
    for (char& letter : word) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return word;
}

/// A name as it was typed, in lower case and without the spaces around it.
inline std::string asKeyword(std::string_view text) {
    return inLowerCase(std::string(withoutSpaces(text)));
}

} // namespace txs

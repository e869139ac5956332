#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace txs::io {

/// Reads the words of a text header, passing over white space and comments that start with '#'.
/// Running out of text is a truncated file.
class HeaderWords {
public:
    explicit HeaderWords(std::string_view text, std::size_t offset = 0)
        : text_(text), at_(offset) {}

    std::string_view word();
    std::uint64_t number();
    /// For digits that need no space between them.
    char character();
    /// Just after what was read last.
    [[nodiscard]] std::size_t offset() const { return at_; }

private:
    void skipToWord();

    std::string_view text_;
    std::size_t at_;
};

constexpr bool isHeaderSpace(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

} // namespace txs::io

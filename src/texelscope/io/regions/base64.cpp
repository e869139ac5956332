#include "io/regions/base64.hpp"

#include <cstdint>

namespace txs::io::region_io {
namespace {

constexpr std::string_view base64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

} // namespace

std::string toBase64(std::string_view bytes) {
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::string_view group = bytes.substr(at, 3);
        unsigned bits = 0;
        for (std::size_t index = 0; index < 3; ++index) {
            bits =
                bits << 8 | (index < group.size() ? static_cast<std::uint8_t>(group[index]) : 0U);
        }
        for (std::size_t index = 0; index < 4; ++index) {
            text += index <= group.size() ? base64Digits[bits >> (18 - 6 * index) & 63] : '=';
        }
    }
    return text;
}

std::string fromBase64(std::string_view text) {
    std::string bytes;
    std::size_t bits = 0;
    unsigned held = 0;
    for (const char letter : text) {
        const std::size_t digit = base64Digits.find(letter);
        if (digit == std::string_view::npos) {
            continue;
        }
        bits = bits << 6 | digit;
        if ((held += 6) >= 8) {
            held -= 8;
            bytes += static_cast<char>(bits >> held);
        }
    }
    return bytes;
}

} // namespace txs::io::region_io

#include "io/text.hpp"

#include <algorithm>
#include <cstdint>

namespace txs::io {
namespace {

constexpr std::string_view littleEndianMark = "\xFF\xFE";
constexpr std::string_view bigEndianMark = "\xFE\xFF";

void appendUtf8(std::string& text, char32_t code) {
    if (code < 0x80) {
        text += static_cast<char>(code);
        return;
    }
    unsigned following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>((0xFF80U >> following) | (code >> (6 * following)));
    while (following-- > 0) {
        text += static_cast<char>(0x80U | ((code >> (6 * following)) & 0x3FU));
    }
}

/// Without a mark, UTF-16 shows as four ASCII characters that each have a zero byte.
bool startsWithWideAscii(std::string_view bytes, std::size_t zeroAt) {
    if (bytes.size() < 8) {
        return false;
    }
    for (std::size_t at = 0; at < 8; at += 2) {
        const auto letter = static_cast<std::uint8_t>(bytes[at + 1 - zeroAt]);
        if (bytes[at + zeroAt] != 0 || letter < '\t' || letter > '~') {
            return false;
        }
    }
    return true;
}

} // namespace

bool isUtf16(std::string_view start) {
    return start.starts_with(littleEndianMark) || start.starts_with(bigEndianMark) ||
           startsWithWideAscii(start, 0) || startsWithWideAscii(start, 1);
}

std::string decodeText(std::string bytes) {
    if (isUtf16(bytes)) {
        bytes = fromUtf16(bytes, bytes.starts_with(bigEndianMark) || bytes[0] == 0);
    }
    if (bytes.starts_with(utf8Mark)) {
        bytes.erase(0, utf8Mark.size());
    }
    return bytes;
}

std::size_t utf8Length(std::string_view text) {
    if (text.empty()) {
        return 0;
    }
    const auto lead = static_cast<std::uint8_t>(text[0]);
    if (lead < 0x80) {
        return 1;
    }
    const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < length) {
        return 0;
    }
    // The second byte's range rules out overlong forms, surrogates and codes past U+10FFFF.
    const auto second = static_cast<std::uint8_t>(text[1]);
    const int lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const int highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    const bool continues = std::all_of(text.data() + 1, text.data() + length,
                                       [](char byte) { return (byte & 0xC0) == 0x80; });
    return continues && second >= lowest && second <= highest ? length : 0;
}

std::string repairUtf8(std::string_view text) {
    std::string_view rest = text;
    while (const std::size_t length = utf8Length(rest)) {
        rest.remove_prefix(length);
    }
    if (rest.empty()) {
        return std::string(text);
    }
    // Windows-1252 is Latin-1 but for the 32 codes from 0x80.
    constexpr std::u16string_view windows = u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD"
                                            u"\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
    std::string repaired;
    for (const char byte : text) {
        const unsigned code = static_cast<std::uint8_t>(byte);
        appendUtf8(repaired, code >= 0x80 && code < 0xA0 ? windows[code - 0x80] : code);
    }
    return repaired;
}

std::string fromUtf16(std::string_view bytes, bool bigEndian) {
    const auto unit = [&](std::size_t at) -> char32_t {
        const unsigned first = static_cast<std::uint8_t>(bytes[at]);
        const unsigned second = static_cast<std::uint8_t>(bytes[at + 1]);
        return bigEndian ? first << 8 | second : second << 8 | first;
    };
    std::string text;
    text.reserve(bytes.size() / 2);
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        char32_t code = unit(at);
        if (code >> 10 == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
            at += 2;
            code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
        } else if (code >> 11 == 0x1B) {
            code = 0xFFFD;
        }
        appendUtf8(text, code);
    }
    return text;
}

std::u16string toUtf16(std::string_view text) {
    const std::string valid = repairUtf8(text);
    std::u16string units;
    for (std::string_view rest = valid; !rest.empty();) {
        const std::size_t length = utf8Length(rest);
        unsigned code = static_cast<std::uint8_t>(rest[0]) & (0xFFU >> length);
        for (const char byte : rest.substr(1, length - 1)) {
            code = code << 6 | (static_cast<std::uint8_t>(byte) & 0x3FU);
        }
        if (code >= 0x10000) {
            units += static_cast<char16_t>(0xD800 + ((code - 0x10000) >> 10));
            code = 0xDC00 + (code & 0x3FF);
        }
        units += static_cast<char16_t>(code);
        rest.remove_prefix(length);
    }
    return units;
}

} // namespace txs::io

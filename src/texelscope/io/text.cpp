#include "io/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <memory>

#include <fmt/core.h>
#include <iconv.h>

#include "core/error.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace {

constexpr std::string_view littleEndianMark = "\xFF\xFE";
constexpr std::string_view bigEndianMark = "\xFE\xFF";

/// Each `unit` of bytes that is not valid in the encoding `from` becomes U+FFFD.
std::string convertText(std::string_view bytes, const char* from, const char* to,
                        std::size_t unit) {
    if (bytes.empty()) {
        return {};
    }
    iconv_t opened = iconv_open(to, from);
    if (reinterpret_cast<std::intptr_t>(opened) == -1) {
        throw Error(fmt::format("this system's iconv cannot convert {} to {}; install its modules",
                                from, to));
    }
    const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
    std::string text;
    std::array<char, 4096> block{};
    char* in = const_cast<char*>(bytes.data());
    for (std::size_t left = bytes.size() - bytes.size() % unit; left > 0;) {
        char* out = block.data();
        std::size_t room = block.size();
        const bool invalid =
            iconv(converter.get(), &in, &left, &out, &room) == static_cast<std::size_t>(-1) &&
            errno != E2BIG;
        text.append(block.data(), out);
        if (invalid) {
            text += "\uFFFD";
            in += unit;
            left -= unit;
        }
    }
    return text;
}

std::string fromWindows1252(std::string_view bytes) {
    return convertText(bytes, "WINDOWS-1252", "UTF-8", 1);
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

std::string asUnicode(std::string bytes, const std::function<void(const std::string&)>& tell) {
    const auto isAscii = [](char byte) { return (byte & 0x80) == 0; };
    std::string text;
    auto copied = bytes.begin();
    for (auto end = bytes.begin(); end != bytes.end();) {
        const auto begin = std::find_if_not(end, bytes.end(), isAscii);
        end = std::find_if(begin, bytes.end(), isAscii);
        std::string_view rest(begin, end);
        while (const std::size_t length = utf8Length(rest)) {
            rest.remove_prefix(length);
        }
        if (rest.empty()) {
            continue;
        }
        if (text.empty() && tell) {
            const std::string_view all = bytes;
            const auto at = static_cast<std::size_t>(begin - bytes.begin());
            constexpr std::string_view breaks = " \t\r\n\"',;|<>=:";
            const std::size_t from = all.find_last_of(breaks, at) + 1;
            const std::string_view word = all.substr(from, all.find_first_of(breaks, at) - from);
            tell(
                fmt::format("its text is not Unicode, and is read as Windows-1252, which gives {}; "
                            "if that is wrong, save it as UTF-8",
                            excerpt(fromWindows1252(word.substr(0, 200)))));
        }
        text.append(copied, begin).append(fromWindows1252({begin, end}));
        copied = end;
    }
    return text.empty() ? std::move(bytes) : std::move(text.append(copied, bytes.end()));
}

std::string fromUtf16(std::string_view bytes, bool bigEndian) {
    return convertText(bytes, bigEndian ? "UTF-16BE" : "UTF-16LE", "UTF-8", 2);
}

std::u16string toUtf16(std::string_view text) {
    const char* native = std::endian::native == std::endian::big ? "UTF-16BE" : "UTF-16LE";
    const std::string bytes = convertText(asUnicode(std::string(text), {}), "UTF-8", native, 1);
    std::u16string units(bytes.size() / 2, u'\0');
    std::memcpy(units.data(), bytes.data(), bytes.size());
    return units;
}

} // namespace txs::io

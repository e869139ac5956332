#include "listing.hpp"

#include <algorithm>
#include <charconv>
#include <memory>
#include <optional>

#include <iconv.h>

#include "io/bytes.hpp"

namespace txs::io {
namespace {

/// Fewer at the end of the archive.
std::string bytesAt(const ArchiveBytes& bytes, std::uint64_t offset, std::uint64_t count) {
    std::string part(std::min(count, bytes.size - std::min(offset, bytes.size)), '\0');
    if (!part.empty()) {
        bytes.read(offset, part.size(), part.data());
    }
    return part;
}

/// 0 past the end.
std::uint64_t zipField(std::string_view record, std::size_t at, std::size_t size) {
    return at + size <= record.size() ? loadUnsigned(&record[at], size, std::endian::little) : 0;
}

std::string_view extraField(std::string_view extras, std::uint64_t tag) {
    while (extras.size() >= 4) {
        const std::string_view data = extras.substr(4, zipField(extras, 2, 2));
        if (zipField(extras, 0, 2) == tag) {
            return data;
        }
        extras.remove_prefix(4 + data.size());
    }
    return {};
}

/// Nothing if the bytes are not of that encoding.
std::optional<std::string> toUtf8(std::string text, const char* encoding) {
    iconv_t converter = ::iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
        return std::nullopt;
    }
    std::string result(3 * text.size(), '\0');
    char* in = text.data();
    char* out = result.data();
    std::size_t inLeft = text.size();
    std::size_t outLeft = result.size();
    ::iconv(converter, &in, &inLeft, &out, &outLeft);
    ::iconv_close(converter);
    return inLeft == 0 ? std::optional(result.substr(0, result.size() - outLeft)) : std::nullopt;
}

ZipListing listingOf(std::string_view record, std::string_view stored, std::string_view extras) {
    constexpr std::uint64_t inZip64 = 0xFFFFFFFF;
    ZipListing member{std::string(stored), {}, zipField(record, 42, 4)};
    if (member.offset == inZip64) {
        const std::size_t before = (zipField(record, 20, 4) == inZip64 ? 8U : 0U) +
                                   (zipField(record, 24, 4) == inZip64 ? 8U : 0U);
        member.offset = zipField(extraField(extras, 1), before, 8);
    }
    const bool claimsUtf8 = (zipField(record, 8, 2) & 0x800) != 0;
    const bool ascii = std::ranges::all_of(stored, [](unsigned char byte) { return byte < 0x80; });
    if (const std::string_view unicode = extraField(extras, 0x7075); unicode.size() > 5) {
        member.name = unicode.substr(5);
    } else if (!ascii && !claimsUtf8 && !toUtf8(member.name, "UTF-8")) {
        // The format's default. Tools on Linux and macOS write UTF-8 without saying so.
        member.name = toUtf8(member.name, "CP437").value_or(member.name);
    }
    if (const bool fromDos = record[5] == 0;
        fromDos && stored.find('/') == std::string_view::npos) {
        std::ranges::replace(member.name, '\\', '/');
    }
    member.stored = member.name == stored ? "" : stored;
    return member;
}

std::size_t hashOfName(std::string_view name) {
    while (name.starts_with('/') || name.starts_with("./")) {
        name.remove_prefix(1);
    }
    return std::hash<std::string_view>{}(name);
}

bool anyTwice(std::vector<std::size_t> hashes) {
    std::ranges::sort(hashes);
    return std::ranges::adjacent_find(hashes) != hashes.end();
}

std::string_view untilZero(std::string_view field) {
    return field.substr(0, field.find('\0'));
}

} // namespace

std::vector<ZipListing> listZip(const ArchiveBytes& bytes) {
    constexpr std::size_t longestEnd = 20 + 22 + 0xFFFF;
    const std::string tail =
        bytesAt(bytes, bytes.size - std::min(bytes.size, longestEnd), longestEnd);
    const std::size_t end = tail.rfind("PK\5\6");
    if (end == std::string::npos) {
        return {};
    }
    std::uint64_t size = zipField(tail, end + 12, 4);
    std::uint64_t start = zipField(tail, end + 16, 4);
    if (end >= 20 && tail.compare(end - 20, 4, "PK\6\7") == 0) {
        const std::string wide = bytesAt(bytes, zipField(tail, end - 12, 8), 56);
        size = zipField(wide, 40, 8);
        start = zipField(wide, 48, 8);
    }
    if (bytesAt(bytes, start, 4) != "PK\1\2") {
        return {};
    }
    constexpr std::size_t fixedPart = 46;
    std::vector<ZipListing> members;
    const std::string directory = bytesAt(bytes, start, size);
    for (std::string_view rest = directory; rest.starts_with("PK\1\2");) {
        const std::size_t name = zipField(rest, 28, 2);
        const std::size_t extras = zipField(rest, 30, 2);
        const std::size_t length = fixedPart + name + extras + zipField(rest, 32, 2);
        if (length > rest.size()) {
            return {};
        }
        members.push_back(
            listingOf(rest, rest.substr(fixedPart, name), rest.substr(fixedPart + name, extras)));
        rest.remove_prefix(length);
    }
    std::ranges::stable_sort(members, {}, &ZipListing::offset);
    return members;
}

bool headerAgrees(const ArchiveBytes& bytes, const ZipListing& member) {
    constexpr std::size_t fixedPart = 30;
    const std::string& stored = member.stored.empty() ? member.name : member.stored;
    const std::string header = bytesAt(bytes, member.offset, fixedPart + stored.size());
    return zipField(header, 26, 2) == stored.size() && header.ends_with(stored);
}

bool namesMayRepeat(const std::vector<ZipListing>& zip) {
    std::vector<std::size_t> hashes(zip.size());
    std::ranges::transform(zip, hashes.begin(),
                           [](const ZipListing& member) { return hashOfName(member.name); });
    return anyTwice(std::move(hashes));
}

bool tarNamesMayRepeat(const ArchiveBytes& bytes) {
    constexpr std::uint64_t block = 512;
    constexpr std::uint64_t mostAtOnce = 64 << 10;
    std::vector<std::size_t> hashes;
    std::string window;
    std::uint64_t windowStart = 0;
    std::string name;
    for (std::uint64_t at = 0, size = 0; at + block <= bytes.size;
         at += block + (size + block - 1) / block * block) {
        if (at + block > windowStart + window.size()) {
            // Among small members, one read holds many headers.
            window = bytesAt(bytes, at, size < mostAtOnce / 8 ? mostAtOnce : block);
            windowStart = at;
        }
        const std::string_view header = std::string_view(window).substr(at - windowStart, block);
        size = 0;
        if (header[0] == '\0') {
            continue;
        }
        const std::size_t digits = std::min<std::size_t>(header.find_first_not_of(' ', 124), 136);
        if (std::from_chars(&header[digits], &header[136], size, 8).ec != std::errc{}) {
            return true;
        }
        const char type = header[156];
        if (type == 'L' || type == 'x') {
            const std::string more = at + block + size <= windowStart + window.size()
                                         ? window.substr(at + block - windowStart, size)
                                         : bytesAt(bytes, at + block, std::min(size, mostAtOnce));
            const std::size_t path = more.find(" path=");
            if (type == 'x' && more.find(" size=") != std::string::npos) {
                return true;
            }
            name = type == 'L' ? std::string(untilZero(more))
                   : path != std::string::npos
                       ? more.substr(path + 6, more.find('\n', path) - path - 6)
                       : name;
            continue;
        }
        if (name.empty()) {
            const bool prefixed = header[262] == '\0' && header[345] != '\0';
            name.append(prefixed ? untilZero(header.substr(345, 155)) : "")
                .append(prefixed ? "/" : "");
            name.append(untilZero(header.substr(0, 100)));
        }
        if (type != '5') {
            hashes.push_back(hashOfName(name));
        }
        name.clear();
    }
    return anyTwice(std::move(hashes));
}

} // namespace txs::io

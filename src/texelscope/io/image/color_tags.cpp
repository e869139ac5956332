#include "io/image/color_tags.hpp"

#include <algorithm>
#include <cstring>

#include "io/image/deflated.hpp"

namespace txs::io {
namespace {

constexpr std::string_view resolutionTag = "resolution";
/// A JPEG holds little more.
constexpr std::size_t mostProfileBytes = 16'000'000;

/// A PNG's stays packed until it is wanted. Empty if it is damaged.
std::string unpackedProfile(std::string_view chunk) {
    const std::size_t nameEnd = chunk.find('\0');
    if (nameEnd == std::string_view::npos || nameEnd + 2 > chunk.size()) {
        return {};
    }
    chunk.remove_prefix(nameEnd + 2);
    Buffer room(std::min(mostProfileBytes, 1032 * chunk.size()));
    const std::size_t size = inflateInto(chunk, room.data(), room.size()).value_or(0);
    return std::string(room.view().substr(0, size));
}

} // namespace

std::string_view findColorTag(const Metadata& metadata, std::string_view name) {
    const auto found = std::ranges::find(metadata.colorTags, name, &ColorTag::name);
    return found != metadata.colorTags.end() ? std::string_view(found->bytes) : "";
}

std::string colorProfileFor(const ImageFormat& format, const Metadata& metadata) {
    constexpr std::size_t spaceAt = 16;
    std::string profile(findColorTag(metadata, "icc"));
    if (profile.empty()) {
        profile = unpackedProfile(findColorTag(metadata, "png:iCCP"));
    }
    const bool suits = profile.size() > spaceAt && profile.size() <= mostProfileBytes &&
                       profile.compare(spaceAt, 4, format.channels < 3 ? "GRAY" : "RGB ") == 0;
    return suits ? profile : "";
}

std::optional<Point> dotsPerInch(const Metadata& metadata) {
    const std::string_view bytes = findColorTag(metadata, resolutionTag);
    std::array<double, 2> dots{};
    if (bytes.size() != sizeof dots) {
        return std::nullopt;
    }
    std::memcpy(dots.data(), bytes.data(), sizeof dots);
    return Point{dots[0], dots[1]};
}

void setDotsPerInch(Metadata& metadata, Point dots) {
    std::erase_if(metadata.colorTags,
                  [](const ColorTag& tag) { return tag.name == resolutionTag; });
    const std::array both{dots.x, dots.y};
    if (std::ranges::all_of(both, [](double each) { return each >= 1 && each < 1e7; })) {
        metadata.colorTags.push_back({std::string(resolutionTag),
                                      {reinterpret_cast<const char*>(both.data()), sizeof both}});
    }
}

} // namespace txs::io

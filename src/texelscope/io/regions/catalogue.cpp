#include <algorithm>

#include "io/paths.hpp"
#include "io/regions/format.hpp"
#include "io/strings.hpp"

// Declares and calls the function that a format's folder defines, so that listing it takes one
// line.
#define REGION_FORMAT(function)                                                                    \
    [] {                                                                                           \
        extern const RegionFormat& function();                                                     \
        return &function();                                                                        \
    }()

namespace txs::io {
namespace region_io {

std::span<const RegionFormat* const> listedFormats() {
    // clang-format off
    static const std::vector<const RegionFormat*> formats{
        REGION_FORMAT(projectFormat),
        REGION_FORMAT(labelStudioFormat),
        // Before COCO, as several of them have "annotations" too.
        REGION_FORMAT(foreignFormat),
        REGION_FORMAT(cocoFormat),
        REGION_FORMAT(cocoResultsFormat),
        REGION_FORMAT(labelMeFormat),
        REGION_FORMAT(yoloFormat),
        REGION_FORMAT(geoJsonFormat),
        REGION_FORMAT(imageJFormat),
        REGION_FORMAT(viaFormat),
        REGION_FORMAT(viaTableFormat),
        REGION_FORMAT(motFormat),
        // These two take whatever JSON or text is left.
        REGION_FORMAT(pointListFormat),
        REGION_FORMAT(tableFormat),
        REGION_FORMAT(cvatFormat),
        REGION_FORMAT(vocFormat),
        REGION_FORMAT(labelImageFormat),
    };
    // clang-format on
    return formats;
}

namespace {

std::string asChoices(const std::vector<std::string_view>& words) {
    std::string text;
    for (const std::string_view& word : words) {
        text.append(text.empty() ? "" : &word == &words.back() ? " or " : ", ").append(word);
    }
    return text;
}

template <typename Test> const RegionFormat* convertedFormat(Test&& test) {
    const auto found = std::ranges::find_if(regionFormats(), [&](const RegionFormat* format) {
        return format->converts && test(*format);
    });
    return found == regionFormats().end() ? nullptr : *found;
}

} // namespace
} // namespace region_io

std::span<const RegionFormat* const> regionFormats() {
    return region_io::listedFormats();
}

const RegionFormat* parseRegionFormat(std::string_view name) {
    return region_io::convertedFormat(
        [&](const RegionFormat& format) { return sameWord(format.name, name); });
}

const RegionFormat* regionFormatForPath(std::string_view path) {
    return region_io::convertedFormat([&](const RegionFormat& format) {
        return format.ownsExtensions &&
               std::ranges::count(format.extensions, extensionOf(path)) > 0;
    });
}

std::vector<std::string_view> regionFormatNames() {
    std::vector<std::string_view> names;
    for (const RegionFormat* format : regionFormats()) {
        if (format->converts) {
            names.push_back(format->name);
        }
    }
    return names;
}

std::string regionFormatChoices() {
    return region_io::asChoices(regionFormatNames());
}

std::string regionFormatTitles(bool savingEdits) {
    std::vector<std::string_view> titles;
    for (const RegionFormat* format : regionFormats()) {
        if (!format->title.empty() && (format->savesEdits || !savingEdits)) {
            titles.push_back(format->title);
        }
    }
    return region_io::asChoices(titles);
}

std::span<const std::string_view> regionExtensions() {
    static const std::vector<std::string_view> all = [] {
        std::vector<std::string_view> extensions;
        for (const RegionFormat* format : regionFormats()) {
            std::ranges::copy_if(
                format->extensions, std::back_inserter(extensions),
                [&](auto each) { return std::ranges::count(extensions, each) == 0; });
        }
        return extensions;
    }();
    return all;
}

std::size_t regionExtensionRank(std::string_view path) {
    const std::span<const std::string_view> all = regionExtensions();
    const auto found = std::ranges::find(all, extensionOf(path));
    return found == all.end() ? SIZE_MAX : static_cast<std::size_t>(found - all.begin());
}

} // namespace txs::io

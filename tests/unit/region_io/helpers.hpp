#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "core/rasterize.hpp"
#include "io/file.hpp"
#include "io/regions/format.hpp"
#include "support/files.hpp"

namespace txs::test {

using testing::ElementsAre;
using testing::IsEmpty;

inline const io::RegionFormat& formatNamed(std::string_view name) {
    return *io::parseRegionFormat(name);
}

inline Ring box(double left, double top, double right, double bottom) {
    return {{left, top}, {right, top}, {right, bottom}, {left, bottom}};
}

inline Region bitmapRegion(SpanMask pixels, std::string name = {}) {
    return {.name = std::move(name),
            .parts = {{.bitmap = std::make_shared<const SpanMask>(std::move(pixels))}}};
}

/// Leaves the bytes for the fuzzer that reads their kind, if scripts/fuzz asks for seeds.
inline void keepAsSeed(const std::string& bytes) {
    const char* seeds = std::getenv("TEXELSCOPE_FUZZ_SEEDS");
    if (seeds == nullptr || bytes.size() > 8192) {
        return;
    }
    const bool json = bytes.starts_with('{') || bytes.starts_with('[');
    const bool imagej = bytes.starts_with("Iout") || bytes.starts_with("PK");
    const bool xml = bytes.starts_with('<');
    const bool via = bytes.find("shape_attributes") != std::string::npos ||
                     bytes.find("fid_list") != std::string::npos;
    const bool studio = bytes.find("\"result\"") != std::string::npos;
    const bool voc = bytes.find("<annotation>") != std::string::npos;
    const char* reader = studio   ? "label_studio"
                         : voc    ? "voc"
                         : via    ? "via"
                         : json   ? "json"
                         : imagej ? "imagej"
                         : xml    ? "cvat"
                                  : "text";
    for (const char* fuzzer : {reader, "save"}) {
        const std::string folder = std::string(seeds) + "/region_" + fuzzer + '/';
        std::filesystem::create_directories(folder);
        io::writeFile(folder + std::to_string(std::hash<std::string>{}(bytes)), bytes);
    }
}

inline io::RegionSet readText(std::string text, const io::RegionTarget& target = {},
                              const io::RegionOptions& options = {}) {
    keepAsSeed(text);
    return *io::openRegionBytes(std::move(text), "memory", options)->regionsFor(target);
}

inline io::RegionSet readFileRegions(const std::string& path, const io::RegionTarget& target = {},
                                     const io::RegionOptions& options = {}) {
    return *io::openRegions(path, options)->regionsFor(target);
}

/// Within the image, if its size is known.
inline SpanMask pixelsOf(const io::RegionSet& set, std::size_t index) {
    const Region& region = set.regions.at(index);
    return rasterize(region, set.imageSize ? Rect::of(*set.imageSize) : pixelBounds(region));
}

inline std::vector<std::uint64_t> countsOf(const io::RegionSet& set) {
    std::vector<std::uint64_t> counts;
    counts.reserve(set.regions.size());
    for (std::size_t index = 0; index < set.regions.size(); ++index) {
        counts.push_back(pixelsOf(set, index).count());
    }
    return counts;
}

inline std::vector<std::string> namesOf(const io::RegionSet& set) {
    std::vector<std::string> names;
    names.reserve(set.regions.size());
    for (const Region& region : set.regions) {
        names.push_back(region.name);
    }
    return names;
}

inline const Ring& firstRing(const io::RegionSet& set, std::size_t index = 0) {
    return set.regions.at(index).parts.at(0).rings.at(0);
}

inline io::RegionOptions collecting(std::vector<std::string>& notices) {
    return {.notice = [&notices](const std::string& line) { notices.push_back(line); }};
}

template <typename Work> std::string messageOf(Work&& work) {
    try {
        work();
    } catch (const FileError& error) {
        return error.what();
    }
    return "(no error)";
}

inline std::string refusalOf(const std::string& text, const io::RegionTarget& target = {}) {
    return messageOf([&] { readText(text, target); });
}

/// One line that holds all of the words.
template <typename... Words> testing::Matcher<const std::string&> Says(const Words&... words) {
    return testing::AllOf(testing::Not(testing::HasSubstr("\n")), testing::HasSubstr(words)...);
}

} // namespace txs::test

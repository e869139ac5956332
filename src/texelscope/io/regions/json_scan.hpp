#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "io/regions/content.hpp"
#include "io/regions/json_skim.hpp"

namespace txs::io::region_io {

/// Where things lie in a JSON file, so that a large one can be read a piece at a time.
struct JsonOutline {
    ByteRange root{};
    /// The root object's lists and objects, by their keys in lower case.
    std::map<std::string, ByteRange> members{};
    /// The first keys of the root object, or of a root list's first one, in lower case.
    std::set<std::string> keys{};
    /// The objects of the root list, or of "annotations", by their "image_id".
    std::unordered_map<std::string, std::vector<ByteRange>> annotations{};
    /// How many annotations have neither a segmentation nor a box.
    std::size_t emptyAnnotations = 0;
    /// Whether any has a segmentation.
    bool segmented = false;
    /// Of the annotations.
    std::uint64_t highestId = 0;
    /// The root's "features", or a root list that starts with one, if it could be skimmed. Its
    /// items have then not been checked.
    std::optional<JsonItems> features{};
};

/// Nothing unless the text is a whole number, as it would be printed.
std::optional<std::uint64_t> wholeId(std::string_view id);
/// The whole number that an id starts with, or 0.
std::uint64_t idNumber(std::string_view id);

/// Streams through the file once, and throws Error unless it is JSON within the limits on nesting
/// and vertices. NaN, Infinity, comments and trailing commas are accepted.
JsonOutline scanJson(const Content& file, bool skimsFeatures = true);

} // namespace txs::io::region_io

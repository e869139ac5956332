#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "filters/definition.hpp"

namespace txs::filters {

inline constexpr std::array everyGroup{Group::Tone,  Group::Color,   Group::Smooth,   Group::Detail,
                                       Group::Shape, Group::Combine, Group::Geometry, Group::Own};

/// As a heading.
std::string_view toString(Group group);

/// Those in which each word of the text starts a word: first by their names, then by their
/// everyday words, then by their summaries and groups. With no words, all of them, by group.
std::vector<const Definition*> search(std::string_view text);

} // namespace txs::filters

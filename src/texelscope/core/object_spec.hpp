#pragma once

#include <string>
#include <string_view>

#include "core/recipe.hpp"

namespace txs {

/// How regions are found in a frame. docs/objects.md defines each part.
struct ObjectSpec {
    /// The name of a finder, and its settings. finders/catalogue.hpp declares and checks them.
    FilterStep finder{.name = "otsu"};
    /// A number from 0, or a name that the file gives. Empty takes the first.
    std::string channel{};
    bool operator==(const ObjectSpec&) const = default;
};

/// From `METHOD[:key=value,...]`, of which only the form is checked. Throws UsageError.
ObjectSpec parseObjectSpec(std::string_view text);
std::string toString(const ObjectSpec& spec);

} // namespace txs

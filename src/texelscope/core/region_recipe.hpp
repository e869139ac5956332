#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/object_spec.hpp"

namespace txs {

/// One test of `--where`, such as "area>50".
struct Condition {
    enum class Test : std::uint8_t { Less, AtMost, Equal, Unequal, AtLeast, Greater };

    std::string column{};
    Test test = Test::AtLeast;
    double number = 0;
    /// In place of the number, for a column of names.
    std::string text{};

    /// NaN meets none.
    [[nodiscard]] bool holdsFor(double value) const;
    [[nodiscard]] bool holdsFor(std::string_view name) const;
    bool operator==(const Condition&) const = default;
};

/// A range, such as "50<area<=200", gives two. Only the form is checked. Throws UsageError.
std::vector<Condition> parseConditions(std::string_view text);
std::string toString(const Condition& condition);

/// What is made of each frame's regions before they are used, in this order. See docs/objects.md.
struct RegionRecipe {
    /// Objects that stand in for the regions, as the parents of `objects`.
    std::optional<ObjectSpec> within{};
    /// The steps that make the picture in which `objects` are sought.
    FilterChain prepare{};
    std::optional<ObjectSpec> objects{};
    /// Objects are sought in the whole frame, and follow its regions. Otherwise they are sought
    /// inside the regions, and take their place.
    bool anywhere = false;
    /// The regions stay, or else the whole frame is one, and they count the objects in them.
    bool perRegion = false;
    /// In pixels. The ring lies around what has grown.
    int grow = 0;
    int ring = 0;
    std::vector<Condition> where{};

    static constexpr int mostGrowth = 10'000;

    [[nodiscard]] bool grows() const { return grow > 0 || ring > 0; }
    /// It leaves the regions as they are.
    [[nodiscard]] bool empty() const { return !objects && !grows() && where.empty(); }
    [[nodiscard]] bool looksBack() const { return objects && readsPrevious(prepare); }
    /// Less what the viewer keeps for objects while they are switched off.
    [[nodiscard]] RegionRecipe withoutIdleParts() const {
        return objects ? *this : RegionRecipe{.grow = grow, .ring = ring, .where = where};
    }
    bool operator==(const RegionRecipe&) const = default;
};

} // namespace txs

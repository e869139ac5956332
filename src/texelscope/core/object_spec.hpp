#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace txs {

enum class LevelMethod : std::uint8_t { Otsu, Triangle, Level };

/// How regions are found in a frame. docs/objects.md defines each part.
struct ObjectSpec {
    LevelMethod method = LevelMethod::Otsu;
    /// The level of LevelMethod::Level, in sample units.
    double value = 0;
    /// A number from 0, or a name that the file gives. Empty takes the first.
    std::string channel{};
    /// Of a blur beforehand, or 0 for none.
    double sigma = 0;
    /// Objects are at or below the level, and not above it.
    bool dark = false;
    /// In pixels, once any holes are filled.
    std::uint64_t min = 0;
    std::optional<std::uint64_t> max{};
    bool keepHoles = true;
    /// Those that touch the frame's border.
    bool keepEdges = true;
    bool operator==(const ObjectSpec&) const = default;
};

/// From `METHOD[:key=value,...]`. Throws UsageError.
ObjectSpec parseObjectSpec(std::string_view text);
/// The reverse, without the keys that have their defaults.
std::string toString(const ObjectSpec& spec);

} // namespace txs

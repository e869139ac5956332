#pragma once

#include <string>
#include <vector>

#include "core/metadata.hpp"
#include "io/image/zarr/node.hpp"

namespace txs::io {

/// What a node says of its image: an OME-Zarr group, or an array by itself.
struct ZarrImage {
    /// Throws Error for a fault in the metadata, and BadImage for a path that leaves the store.
    explicit ZarrImage(const ZarrNode& node);

    /// As --axes has them, for an array of so many axes. Empty if they have no known names.
    [[nodiscard]] std::string axesFor(std::size_t count) const;
    /// The scale and the channels of a level. Throws Error if they make no sense.
    void describe(std::size_t level, Metadata& metadata) const;

    /// Of each level's array, from full resolution down.
    std::vector<std::string> paths;
    /// Its channels are data, however many there are.
    bool isOme = false;

private:
    struct Axis {
        char letter = 'N';
        std::string unit{};
    };

    void addAxis(JsonValue axis);

    const ZarrNode& node_;
    std::vector<Axis> axes_;
};

} // namespace txs::io

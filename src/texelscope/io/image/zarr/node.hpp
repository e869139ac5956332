#pragma once

#include <memory>
#include <string>

#include "io/image/zarr/zarr.hpp"
#include "io/json.hpp"

namespace txs::io {

/// The metadata of one array or group, in Zarr 2 or 3. Faults in it throw Error.
class ZarrNode {
public:
    /// `path` is empty, or ends with a slash.
    ZarrNode(const ZarrStore& store, std::string path);

    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] int version() const { return version_; }
    [[nodiscard]] bool isArray() const { return array_; }
    /// Of an array.
    [[nodiscard]] JsonObject description() const { return JsonObject(description_->root()); }
    [[nodiscard]] JsonObject attributes() const;
    /// Those of OME-Zarr, which version 0.5 keeps under a name of their own.
    [[nodiscard]] JsonObject ome() const;
    [[nodiscard]] bool isImage() const { return array_ || ome().has("multiscales"); }

private:
    std::string path_;
    int version_ = 3;
    bool array_ = false;
    std::unique_ptr<JsonDocument> description_;
    /// Zarr 2 keeps them apart.
    std::unique_ptr<JsonDocument> attributes_;
};

} // namespace txs::io

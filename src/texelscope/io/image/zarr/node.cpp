#include "io/image/zarr/node.hpp"

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::io {
namespace {

std::unique_ptr<JsonDocument> zarrDocument(const ZarrStore& store, const std::string& key) {
    const std::optional<InputFile> file = store(key);
    if (!file) {
        return nullptr;
    }
    constexpr std::uint64_t mostBytes = std::uint64_t{64} << 20;
    if (file->size() > mostBytes) {
        throw Error(fmt::format("{} is over the limit of {} bytes", key, mostBytes));
    }
    const std::string text = readFile(*file);
    try {
        return std::make_unique<JsonDocument>(text);
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", key, error.what()));
    }
}

} // namespace

ZarrNode::ZarrNode(const ZarrStore& store, std::string path)
    : path_(std::move(path)), description_(zarrDocument(store, path_ + "zarr.json")) {
    if (description_) {
        array_ = description()["node_type"].text() == "array";
        return;
    }
    version_ = 2;
    description_ = zarrDocument(store, path_ + ".zarray");
    attributes_ = zarrDocument(store, path_ + ".zattrs");
    array_ = description_ != nullptr;
}

JsonObject ZarrNode::attributes() const {
    return JsonObject(version_ == 3 ? description()["attributes"]
                      : attributes_ ? attributes_->root()
                                    : JsonValue());
}

JsonObject ZarrNode::ome() const {
    return attributes().has("ome") ? JsonObject(attributes()["ome"]) : attributes();
}

} // namespace txs::io

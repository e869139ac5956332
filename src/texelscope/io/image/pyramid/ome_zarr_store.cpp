// OME-Zarr 0.4, on Zarr 2, which every reader of the format opens. The axes are always T, C, Z, Y
// and X.
#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include "io/file_ledger.hpp"
#include "io/image/pyramid/tile_store.hpp"
#include "io/json.hpp"
#include "io/write_error.hpp"

namespace txs::io {
namespace {

namespace fs = std::filesystem;

Json zarrAxis(const char* name, const char* type, const char* unit = nullptr) {
    Json::Members members{{"name", name}, {"type", type}};
    if (unit != nullptr) {
        members.emplace_back("unit", unit);
    }
    return Json::object(members);
}

Json multiscaleOf(const PyramidLayout& layout) {
    const std::optional<PixelSize>& size = layout.metadata.pixelSize;
    const std::optional<double> micrometres =
        size ? convertLength(1, size->unit, "um") : std::nullopt;
    const char* unit = micrometres ? "micrometer" : nullptr;
    const PixelSize step = micrometres ? *size : PixelSize{};
    const double factor = micrometres.value_or(1);
    const std::optional<double> interval = layout.metadata.meanInterval();
    std::vector<Json> datasets;
    for (std::size_t level = 0; level < layout.levels.size(); ++level) {
        const double wide = factor * static_cast<double>(std::size_t{1} << level);
        const Json scale = Json::list({interval.value_or(1), 1.0, step.z ? *step.z * factor : 1.0,
                                       step.y * wide, step.x * wide});
        datasets.push_back(
            Json::object({{"path", std::to_string(level)},
                          {"coordinateTransformations",
                           Json::list({Json::object({{"type", "scale"}, {"scale", scale}})})}}));
    }
    return Json::object(
        {{"version", "0.4"},
         {"axes",
          Json::list({zarrAxis("t", "time", interval ? "second" : nullptr),
                      zarrAxis("c", "channel"), zarrAxis("z", "space", step.z ? unit : nullptr),
                      zarrAxis("y", "space", unit), zarrAxis("x", "space", unit)})},
         {"datasets", Json::list(datasets, Json::Layout::LineEach)}},
        Json::Layout::LineEach);
}

Json shownChannels(const PyramidLayout& layout) {
    const ImageFormat& format = layout.format;
    const double low = isFloating(format.type) ? 0 : static_cast<double>(lowestSample(format.type));
    const double high = low + fullScale(format.type);
    const Json window = Json::object({{"min", low}, {"max", high}, {"start", low}, {"end", high}});
    std::vector<ChannelLabel> labels = layout.metadata.channels;
    if (labels.empty() && !format.dataChannels && format.channels == 3) {
        labels = {{"", 0xFF0000}, {"", 0x00FF00}, {"", 0x0000FF}};
    }
    labels.resize(static_cast<std::size_t>(format.channels));
    return Json::listOf(labels, [&](const ChannelLabel& label) {
        return Json::object({{"label", label.name},
                             {"color", fmt::format("{:06X}", label.color.value_or(0xFFFFFF))},
                             {"active", true},
                             {"window", window}});
    });
}

std::string zarrArrayOf(const PyramidLayout& layout, Size level) {
    const SampleType type = layout.format.type;
    const std::size_t bytes = bytesPerSample(type);
    const char kind = isFloating(type) ? 'f' : isSignedInteger(type) ? 'i' : 'u';
    return jsonFile({{"zarr_format", 2},
                     {"shape", Json::list({layout.frames / layout.depth(), layout.format.channels,
                                           layout.depth(), level.height, level.width})},
                     {"chunks", Json::list({1, 1, 1, pyramidTileSide, pyramidTileSide})},
                     {"dtype", fmt::format("{}{}{}", bytes == 1 ? '|' : '<', kind, bytes)},
                     {"compressor", Json::object({{"id", "zlib"}, {"level", 1}})},
                     {"fill_value", 0},
                     {"filters", nullptr},
                     {"order", "C"},
                     {"dimension_separator", "/"}});
}

class OmeZarrStore final : public TileStore {
public:
    explicit OmeZarrStore(const PyramidLayout& layout) : layout_(layout) {
        // A store may hold more than its image, such as labels and tables.
        if (fileStatus(layout.path).kind != FileKind::Missing) {
            throw FileError(layout.path, "it is there already, and a store is never written over; "
                                         "remove it, or choose another output");
        }
        const fs::path target(layout.path);
        std::error_code error;
        int attempt = 0;
        do {
            folder_ = target.parent_path() /
                      fmt::format(".{}.{}.part", target.filename().string(), attempt++);
        } while (!fs::create_directory(folder_, error) && !error);
        check(error);
    }
    ~OmeZarrStore() override {
        std::error_code ignored;
        fs::remove_all(folder_, ignored);
    }
    OmeZarrStore(const OmeZarrStore&) = delete;
    OmeZarrStore& operator=(const OmeZarrStore&) = delete;

    [[nodiscard]] bool storesChannelsApart() const override { return true; }

    void put(const TilePlace& place, std::string_view bytes) override {
        write(fmt::format("{}/{}/{}/{}/{}/{}", place.level, place.frame / layout_.depth(),
                          place.plane, place.frame % layout_.depth(), place.row, place.column),
              bytes);
    }

    void finish() override {
        for (std::size_t level = 0; level < layout_.levels.size(); ++level) {
            write(fmt::format("{}/.zarray", level), zarrArrayOf(layout_, layout_.levels[level]));
        }
        write(".zgroup", jsonFile({{"zarr_format", 2}}));
        write(".zattrs",
              jsonFile({{"multiscales", Json::list({multiscaleOf(layout_)})},
                        {"omero", Json::object({{"channels", shownChannels(layout_)}})}}));
        std::error_code error;
        fs::rename(folder_, layout_.path, error);
        check(error);
        folder_.clear();
    }

private:
    void check(const std::error_code& error) const {
        if (error) {
            throw WriteError(layout_.path,
                             "cannot write it: " + error.message() + "; choose another output");
        }
    }

    void write(const std::string& key, std::string_view bytes) const {
        const fs::path path = folder_ / key;
        std::error_code error;
        fs::create_directories(path.parent_path(), error);
        check(error);
        std::ofstream file(path, std::ios::binary);
        file << bytes;
        file.close();
        check(file ? std::error_code() : std::error_code(errno, std::generic_category()));
    }

    const PyramidLayout& layout_;
    fs::path folder_;
};

} // namespace

std::unique_ptr<TileStore> createOmeZarr(const PyramidLayout& layout) {
    return std::make_unique<OmeZarrStore>(layout);
}

} // namespace txs::io

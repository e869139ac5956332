#include "io/image/zarr/multiscale.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/image/decoder.hpp"
#include "io/image/tiff_dialects/dialect.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace {

JsonObject firstMultiscale(const ZarrNode& node) {
    return JsonObject(node.ome()["multiscales"].first());
}

std::string pathWithinStore(const std::string& path) {
    const std::string closed = '/' + path + '/';
    if (path.starts_with('/') || closed.find("/../") != std::string::npos ||
        path.find('\0') != std::string::npos) {
        throw BadImage(fmt::format("its level '{}' lies outside the store; save it again",
                                   printableExcerpt(path)));
    }
    return path.empty() || path.ends_with('/') ? path : path + '/';
}

/// The product of the scales that the object lists, for one axis.
double scaleAlong(const JsonObject& owner, std::size_t axis) {
    double product = 1;
    for (const JsonValue step : owner["coordinateTransformations"]) {
        const JsonValue scale = JsonObject(step)["scale"][axis];
        product *= scale.isNull() ? 1 : scale.number();
    }
    return product;
}

} // namespace

ZarrImage::ZarrImage(const ZarrNode& node) : isOme(!node.isArray()), node_(node) {
    if (node.isArray()) {
        paths.push_back(node.path());
        for (const JsonValue name : node.version() == 3 ? node.description()["dimension_names"]
                                                        : node.attributes()["_ARRAY_DIMENSIONS"]) {
            addAxis(name);
        }
        return;
    }
    const JsonObject image = firstMultiscale(node);
    for (const JsonValue level : image.required("datasets")) {
        if (paths.size() < mostLevels) {
            paths.push_back(node.path() +
                            pathWithinStore(JsonObject(level).required("path").text()));
        }
    }
    if (paths.empty()) {
        throw Error("it lists no level");
    }
    for (const JsonValue axis : image["axes"]) {
        addAxis(axis);
    }
}

void ZarrImage::addAxis(JsonValue axis) {
    const JsonObject fields(axis.isObject() ? axis : JsonValue());
    const std::string name = lowerCase(axis.isObject() ? fields["name"].text() : axis.text());
    const std::string type = fields["type"].text();
    const char letter = isAnyOf(name, {"x", "lon", "longitude"})                       ? 'W'
                        : isAnyOf(name, {"y", "lat", "latitude"})                      ? 'H'
                        : name == "z"                                                  ? 'Z'
                        : type == "time" || isAnyOf(name, {"t", "time"})               ? 'T'
                        : type == "channel" || isAnyOf(name, {"c", "channel", "band"}) ? 'C'
                                                                                       : 'N';
    axes_.push_back({letter, fields["unit"].text()});
}

std::string ZarrImage::axesFor(std::size_t count) const {
    std::string letters;
    for (const Axis& axis : axes_) {
        letters += axis.letter;
    }
    const auto named = [&](char letter) { return std::ranges::count(letters, letter); };
    if (letters.size() == count && named('H') == 1 && named('W') == 1 && named('C') <= 1) {
        return letters;
    }
    // Before version 0.3 they were always these.
    return isOme && count == 5 ? "TCZHW" : "";
}

void ZarrImage::describe(std::size_t level, Metadata& metadata) const {
    if (!isOme) {
        return;
    }
    for (const JsonValue item : JsonObject(node_.ome()["omero"])["channels"]) {
        const JsonObject channel(item);
        const std::string color = channel["color"].text();
        std::uint32_t rgb = 0;
        const bool colored =
            color.size() == 6 &&
            std::from_chars(color.data(), color.data() + 6, rgb, 16).ptr == color.data() + 6;
        metadata.channels.push_back(
            {channel["label"].text(), colored ? std::optional(rgb) : std::nullopt});
    }
    const JsonObject image = firstMultiscale(node_);
    // The step along an axis, in its own unit. The unit is empty if either is not known.
    const auto stepAlong = [&](char letter) -> std::pair<double, std::string> {
        const auto axis = std::ranges::find(axes_, letter, &Axis::letter);
        const auto index = static_cast<std::size_t>(axis - axes_.begin());
        return {scaleAlong(image, index) * scaleAlong(JsonObject(image["datasets"][level]), index),
                axis != axes_.end() ? axis->unit : ""};
    };
    const auto [x, unit] = stepAlong('W');
    const auto [y, unitOfY] = stepAlong('H');
    metadata.pixelSize = checkedPixelSize(x, convertLength(y, unitOfY, unit).value_or(y), unit);
    if (const auto [z, unitOfZ] = stepAlong('Z'); metadata.pixelSize && !unitOfZ.empty() && z > 0) {
        metadata.pixelSize->z = convertLength(z, unitOfZ, unit);
    }
    if (const auto [time, unitOfTime] = stepAlong('T'); !unitOfTime.empty()) {
        metadata.interval = checkedInterval(time, unitOfTime);
    }
}

} // namespace txs::io

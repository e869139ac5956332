#include "io/image/tiff_dialects/ome_xml.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "io/image/tiff_dialects/dialect.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace {

constexpr std::string_view omeAxisLetters = "CZT";

/// Whatever their namespace prefix.
std::vector<pugi::xml_node> omeChildren(pugi::xml_node parent, std::string_view name) {
    std::vector<pugi::xml_node> found;
    for (const pugi::xml_node child : parent.children()) {
        const std::string_view full = child.name();
        if (full.substr(full.find(':') + 1) == name) {
            found.push_back(child);
        }
    }
    return found;
}

/// From attributes such as SizeC, SizeZ and SizeT.
OmePlace omePlace(pugi::xml_node node, const std::string& prefix) {
    OmePlace place{};
    for (std::size_t axis = 0; axis < place.size(); ++axis) {
        place[axis] = node.attribute((prefix + omeAxisLetters[axis]).c_str()).as_uint();
    }
    return place;
}

void readOmeMetadata(pugi::xml_node pixels, OmeSeries& series) {
    for (const pugi::xml_node channel : omeChildren(pixels, "Channel")) {
        ChannelLabel& label = series.metadata.channels.emplace_back();
        label.name = channel.attribute("Name").as_string();
        // RGBA, as a signed number.
        if (const pugi::xml_attribute color = channel.attribute("Color")) {
            label.color = static_cast<std::uint32_t>(color.as_llong()) >> 8;
        }
    }
    readOmeScale([&](const char* name) { return pixels.attribute(name).as_string(); },
                 series.metadata);
    for (const pugi::xml_node plane : omeChildren(pixels, "Plane")) {
        const pugi::xml_attribute stated = plane.attribute("DeltaT");
        if (stated.empty()) {
            continue;
        }
        const std::optional<double> seconds =
            toSeconds(parseNumber(trimmed(stated.value())).value_or(NAN),
                      plane.attribute("DeltaTUnit").as_string("s"));
        if (!seconds || !std::isfinite(*seconds)) {
            throw Error(fmt::format("{} is no time", excerpt(stated.value())));
        }
        // A frame's time is that of its earliest channel.
        const OmePlace place = omePlace(plane, "The");
        double& time = series.times.try_emplace({place[2], place[1]}, *seconds).first->second;
        time = std::min(time, *seconds);
    }
}

std::size_t addOmeFile(pugi::xml_node id, OmeDocument& document) {
    OmeFile file{std::string(trimmed(id.child_value())), id.attribute("FileName").as_string()};
    // Some writers give every file of a set one UUID.
    auto& known = file.name.empty() ? document.fileByUuid : document.fileByName;
    const auto [entry, added] =
        known.try_emplace(file.name.empty() ? file.uuid : file.name, document.files.size());
    const std::size_t index = entry->second;
    if (added) {
        document.fileByUuid.try_emplace(file.uuid, index);
        document.files.push_back(std::move(file));
    }
    std::vector<std::size_t>& series = document.files[index].series;
    if (series.empty() || series.back() != document.series.size()) {
        series.push_back(document.series.size());
    }
    return index;
}

OmeSeries readOmeSeries(pugi::xml_node pixels, OmeDocument& document) {
    OmeSeries series;
    const std::string_view order = pixels.attribute("DimensionOrder").as_string("XYCZT");
    if (order.size() != 5 ||
        !std::is_permutation(order.begin() + 2, order.end(), omeAxisLetters.begin())) {
        throw Error("the dimension order is not one of the six");
    }
    series.sizes = omePlace(pixels, "Size");
    for (std::size_t i = 0; i < 3; ++i) {
        series.order[i] = omeAxisLetters.find(order[2 + i]);
        series.sizes[i] = std::max<std::uint64_t>(series.sizes[i], 1);
    }
    if (const auto channels = omeChildren(pixels, "Channel"); !channels.empty()) {
        series.samplesInPlane = channels[0].attribute("SamplesPerPixel").as_uint();
    }
    for (const pugi::xml_node data : omeChildren(pixels, "TiffData")) {
        const pugi::xml_attribute page = data.attribute("IFD");
        const auto ids = omeChildren(data, "UUID");
        series.runs.push_back(
            {ids.empty() ? std::nullopt : std::optional(addOmeFile(ids[0], document)),
             page.as_uint(), omePlace(data, "First"),
             data.attribute("PlaneCount")
                 .as_ullong(data.attribute("NumPlanes").as_ullong(page.empty() ? UINT64_MAX : 1))});
    }
    try {
        readOmeMetadata(pixels, series);
    } catch (const Error& nonsense) {
        series.nonsense = nonsense.what();
    }
    return series;
}

} // namespace

OmeDocument::OmeDocument(std::string_view xml) {
    pugi::xml_document document;
    if (!document.load_buffer(xml.data(), xml.size())) {
        throw Error("it is not well-formed XML");
    }
    const pugi::xml_node root = document.document_element();
    uuid = root.attribute("UUID").as_string();
    for (const pugi::xml_node link : omeChildren(root, "BinaryOnly")) {
        describedIn = {link.attribute("UUID").as_string(),
                       link.attribute("MetadataFile").as_string()};
    }
    for (const pugi::xml_node image : omeChildren(root, "Image")) {
        for (const pugi::xml_node pixels : omeChildren(image, "Pixels")) {
            series.push_back(readOmeSeries(pixels, *this));
        }
    }
}

std::string omeUuidOf(std::string_view start) {
    // pugixml keeps what it had parsed when the text broke off.
    pugi::xml_document document;
    document.load_buffer(start.data(), start.size());
    return document.document_element().attribute("UUID").as_string();
}

bool looksLikeOme(std::string_view description) {
    const std::string_view start = description.substr(0, 2048);
    return !start.starts_with('{') && (start.find("<OME") != std::string_view::npos ||
                                       start.find(":OME ") != std::string_view::npos);
}

void readOmeScale(const TiffFields& fields, Metadata& metadata) {
    const auto unitOf = [&](const std::string& name, const char* usual) {
        const std::string unit = fields((name + "Unit").c_str());
        return unit.empty() ? usual : unit;
    };
    const std::string unit = unitOf("PhysicalSizeX", "um");
    const auto length = [&](const char* name) -> std::optional<double> {
        const std::optional<double> stated = statedSize(fields(name));
        return stated ? convertLength(*stated, unitOf(name, "um"), unit) : std::nullopt;
    };
    if (const std::optional<double> x = length("PhysicalSizeX")) {
        metadata.pixelSize = checkedPixelSize(*x, length("PhysicalSizeY").value_or(*x), unit);
        if (const std::optional<double> z = length("PhysicalSizeZ"); z && metadata.pixelSize) {
            metadata.pixelSize->z = std::abs(*z);
        }
    }
    if (const std::optional<double> interval = statedSize(fields("TimeIncrement"))) {
        metadata.interval = checkedInterval(*interval, unitOf("TimeIncrement", "s"));
    }
}

} // namespace txs::io

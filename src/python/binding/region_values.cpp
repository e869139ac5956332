// Regions as the package's Region and Regions hold them.

#include <algorithm>

#include "regions.hpp"

namespace binding {
namespace {

std::vector<ts::Ring> ringsOf(py::handle part) {
    std::vector<ts::Ring> rings;
    for (const py::handle ring : itemsOf(part)) {
        rings.push_back(ringOf(ring));
    }
    return rings;
}

py::list toBlocks(const std::vector<ts::Ring>& rings) {
    py::list blocks;
    for (const ts::Ring& ring : rings) {
        blocks.append(Block::of(ring));
    }
    return blocks;
}

/// Three int32 each.
std::vector<ts::PixelRun> runsOf(const py::bytes& packed) {
    const std::string_view bytes = packed;
    std::vector<ts::PixelRun> runs(bytes.size() / sizeof(ts::PixelRun));
    std::copy_n(bytes.data(), runs.size() * sizeof(ts::PixelRun),
                reinterpret_cast<char*>(runs.data()));
    return runs;
}

template <typename Value> py::object orNone(const std::optional<Value>& value) {
    return value ? py::cast(*value) : py::none();
}

std::optional<ts::Box> boxOf(py::handle box) {
    if (box.is_none()) {
        return std::nullopt;
    }
    const auto [left, top, right, bottom, ellipse] =
        box.cast<std::tuple<double, double, double, double, bool>>();
    return ts::Box{{left, top}, {right, bottom}, ellipse};
}

py::object toTuple(const std::optional<ts::Box>& box) {
    return box ? py::object(
                     py::make_tuple(box->low.x, box->low.y, box->high.x, box->high.y, box->ellipse))
               : py::none();
}

/// From the Fields of _regions.py.
std::shared_ptr<Regions> makeRegion(py::handle fields) {
    const auto field = [&](const char* name) -> py::object { return fields.attr(name); };
    const auto take = [&]<typename Value>(const char* name, std::optional<Value>& into) {
        into = field(name).is_none() ? std::nullopt
                                     : std::optional(field(name).template cast<Value>());
    };
    const py::tuple position = field("position");
    const auto place = [&](std::size_t index) { return position[index].cast<int>(); };
    ts::NamedRegion region{
        .name = fromText(field("name")),
        .outline = {.rule = ruleOf(field("rule")).value_or(ts::FillRule::OpenCv)},
        .runs = runsOf(field("runs")),
        .position = {place(0), place(1), place(2), place(3)},
        .identity = {fromText(field("id")), fromText(field("class_id")),
                     fromText(field("image_id")), std::nullopt,
                     field("number").cast<std::uint64_t>(), field("crowd").cast<bool>()}};
    region.drawnAs = boxOf(field("drawn_as"));
    take("color", region.color);
    take("score", region.identity.score);
    take("frame", region.frame);
    for (const py::handle part : itemsOf(field("parts"))) {
        region.outline.parts.push_back(ringsOf(part));
    }
    for (const py::handle track : field("tracks")) {
        std::vector<ts::TrackKey>& keys = region.tracks.emplace_back();
        for (const py::handle each : track) {
            const auto key = each.cast<py::tuple>();
            keys.push_back({key[0].cast<std::size_t>(), boxOf(key[1]), ringsOf(key[2]),
                            runsOf(key[3]), key[4].cast<double>(), key[5].cast<bool>()});
        }
    }
    return std::make_shared<Regions>(ts::RegionSet{{std::move(region)}});
}

py::bytes toBytes(const std::vector<ts::PixelRun>& runs) {
    return {reinterpret_cast<const char*>(runs.data()), runs.size() * sizeof(ts::PixelRun)};
}

/// Those Fields, with a buffer for each ring.
py::tuple describeRegion(const Regions& regions, std::size_t index) {
    const ts::NamedRegion& region = regions.set.regions.at(index);
    py::list parts;
    for (const std::vector<ts::Ring>& part : region.outline.parts) {
        parts.append(toBlocks(part));
    }
    py::list tracks;
    for (const std::vector<ts::TrackKey>& track : region.tracks) {
        py::list keys;
        for (const ts::TrackKey& key : track) {
            keys.append(py::make_tuple(key.frame, toTuple(key.box), toBlocks(key.rings),
                                       toBytes(key.runs), key.turn, key.outside));
        }
        tracks.append(keys);
    }
    const ts::PlanePosition& at = region.position;
    const ts::Identity& is = region.identity;
    return py::make_tuple(
        parts, toText(region.name), ruleNames.at(static_cast<std::size_t>(region.outline.rule)),
        toBytes(region.runs), orNone(region.color), py::make_tuple(at.c, at.z, at.t, at.plane),
        toText(is.id), toText(is.classId), toText(is.imageId), orNone(is.score), is.number,
        is.crowd, orNone(region.frame), tracks, toTuple(region.drawnAs));
}

std::shared_ptr<Regions> makeRegions(py::handle polygons, py::handle rule, py::handle names,
                                     int height, int width, py::handle image) {
    const std::shared_ptr<Regions> source = Regions::of(polygons, rule);
    ts::RegionSet set = source->set;
    set.width = width;
    set.height = height;
    set.image = fromText(image);
    const std::vector<std::string> given =
        names.is_none() ? std::vector<std::string>() : fromTexts(names);
    if (!names.is_none() && given.size() != set.regions.size()) {
        throw py::value_error("names has " + std::to_string(given.size()) + " names, for " +
                              std::to_string(set.regions.size()) + " regions");
    }
    for (std::size_t index = 0; index < set.regions.size(); ++index) {
        std::string& name = set.regions[index].name;
        name = !given.empty() ? given[index] : name.empty() ? std::to_string(index + 1) : name;
    }
    return std::make_shared<Regions>(std::move(set));
}

} // namespace

void bindRegions(py::module_& module) {
    py::class_<Regions, std::shared_ptr<Regions>>(module, "Regions")
        .def("__len__", [](const Regions& regions) { return regions.set.regions.size(); })
        .def("describe", describeRegion)
        .def("pick",
             [](const Regions& regions, std::size_t index) {
                 return std::make_shared<Regions>(
                     ts::RegionSet{.regions = {regions.set.regions.at(index)},
                                   .namesAreClasses = regions.set.namesAreClasses});
             })
        .def("on_frame",
             [](const Regions& regions, std::size_t frame) {
                 return std::make_shared<Regions>(ts::regionsOnFrame(regions.set, frame));
             })
        .def("names",
             [](const Regions& regions) {
                 py::list names;
                 for (const ts::NamedRegion& region : regions.set.regions) {
                     names.append(toText(region.name));
                 }
                 return names;
             })
        .def("target", [](const Regions& regions) {
            return py::make_tuple(regions.set.height, regions.set.width, toText(regions.set.image),
                                  toText(regions.set.imageId));
        });
    module.def("make_region", makeRegion);
    module.def("make_regions", makeRegions);
    module.def("as_regions", Regions::of);
    module.def("regions_from_labels", [](py::handle value) {
        const Array labels(value, "labels", py::str("HW"), Py_None);
        ts::Device& device = labels.device();
        ts::RegionSet found;
        labels.inPieces(Py_None, [&](std::size_t, std::size_t) {
            found = blaming("labels", [&] { return device.regionsFrom(labels.view); });
        });
        return std::make_shared<Regions>(std::move(found));
    });
}

} // namespace binding

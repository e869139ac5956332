#include "regions.hpp"

#include <algorithm>
#include <cstring>
#include <deque>

namespace binding {
namespace {

constexpr std::array ruleNames{"opencv", "center", "coco"};

template <typename Value> double load(const std::byte* from) {
    Value value;
    std::memcpy(&value, from, sizeof value);
    return static_cast<double>(value);
}

using Load = double (*)(const std::byte*);

Load loaderFor(const Tensor& vertices) {
    // In the order of ts::SampleType.
    constexpr std::array<Load, 12> loaders{load<std::uint8_t>,
                                           load<std::uint16_t>,
                                           load<float>,
                                           load<std::int8_t>,
                                           load<std::int16_t>,
                                           load<std::uint32_t>,
                                           load<std::int32_t>,
                                           load<std::uint64_t>,
                                           load<std::int64_t>,
                                           nullptr,
                                           nullptr,
                                           load<double>};
    const Load found = vertices.type && !vertices.boolean
                           ? loaders.at(static_cast<std::size_t>(*vertices.type))
                           : nullptr;
    return found != nullptr
               ? found
               : throw py::type_error("polygons must have vertices that are integers, float32 or "
                                      "float64, in this machine's byte order");
}

/// An array of one ring, as (n, 2) or OpenCV's (n, 1, 2), or if `several` of many, as (m, n, 2).
/// Calls `take(first vertex, vertices, bytes to the next, bytes from an x to its y)` for each.
template <typename Take> void eachRing(const Tensor& vertices, bool several, const Take& take) {
    if (vertices.axes == 1 && vertices.shape[0] == 0) {
        if (!several) {
            take(nullptr, 0, 0, 0);
        }
        return;
    }
    const bool one = vertices.axes == 2 || (vertices.axes == 3 && vertices.shape[1] == 1);
    if (!(one || (several && vertices.axes == 3)) || vertices.shape[vertices.axes - 1] != 2) {
        throw py::value_error("polygons has an array of shape " + vertices.shapeText() +
                              "; give each polygon as (n, 2), of x and y");
    }
    const std::size_t along = one ? 0 : 1;
    for (std::ptrdiff_t index = 0; index < (one ? 1 : vertices.shape[0]); ++index) {
        take(vertices.data + index * vertices.strides[0],
             static_cast<std::size_t>(vertices.shape[along]), vertices.strides[along],
             vertices.strides[vertices.axes - 1]);
    }
}

template <typename Take> void readRings(py::handle value, bool several, const Take& take) {
    Tensor vertices(value, "polygons", py::none());
    const Load read = loaderFor(vertices);
    if (vertices.card) {
        blaming("polygons", [&] { vertices.moveToHost(); });
    }
    eachRing(vertices, several,
             [&](const std::byte* at, std::size_t count, std::ptrdiff_t step, std::ptrdiff_t toY) {
                 ts::Ring ring(count);
                 for (ts::Point& vertex : ring) {
                     vertex = {read(at), read(at + toY)};
                     at += step;
                 }
                 take(std::move(ring));
             });
}

/// A copy, since converting an item can run code that changes a list.
py::tuple itemsOf(py::handle value) {
    PyObject* object = value.ptr();
    if (!PyList_Check(object) && !PyTuple_Check(object) &&
        (PyUnicode_Check(object) || PyBytes_Check(object) || PyDict_Check(object) ||
         !py::isinstance<py::iterable>(value))) {
        throw py::type_error("polygons must be (n, 2) arrays of x and y, or what read_regions "
                             "gave, not " +
                             typeNameOf(value));
    }
    return py::reinterpret_borrow<py::object>(value);
}

bool isCoordinate(py::handle value) {
    return PyNumber_Check(value.ptr()) != 0 && PySequence_Check(value.ptr()) == 0 &&
           !py::hasattr(value, "__len__");
}

bool isPair(py::handle value) {
    if (PySequence_Check(value.ptr()) == 0 || PyObject_Length(value.ptr()) != 2) {
        PyErr_Clear();
        return false;
    }
    return isCoordinate(value[py::int_(0)]);
}

ts::Ring ringOf(py::handle value) {
    ts::Ring ring;
    if (Tensor::couldBe(value)) {
        readRings(value, false, [&](ts::Ring read) { ring = std::move(read); });
        return ring;
    }
    for (const py::handle vertex : itemsOf(value)) {
        const py::tuple pair = isCoordinate(vertex) ? py::tuple() : itemsOf(vertex);
        if (pair.size() != 2) {
            throw py::value_error("polygons has a vertex that is no pair; give each as (x, y)");
        }
        ring.push_back({PyFloat_AsDouble(pair[0].ptr()), 0});
        ring.back().y = PyErr_Occurred() != nullptr ? 0 : PyFloat_AsDouble(pair[1].ptr());
        if (PyErr_Occurred() != nullptr) {
            PyErr_Clear();
            throw py::type_error("polygons has a vertex that is not two numbers");
        }
    }
    return ring;
}

/// Of the package's Regions and Region. Null for anything else.
std::shared_ptr<Regions> nativeOf(py::handle value) {
    if (PyList_Check(value.ptr()) || PyTuple_Check(value.ptr()) ||
        PyObject_CheckBuffer(value.ptr()) != 0) {
        return nullptr;
    }
    const py::object native = py::getattr(value, "_native", py::none());
    return py::isinstance<Regions>(native) ? native.cast<std::shared_ptr<Regions>>() : nullptr;
}

ts::RegionSet parsePolygons(py::handle polygons) {
    ts::RegionSet set;
    const auto add = [&](ts::Ring ring) {
        set.regions.push_back({.outline = ts::Region::polygon(std::move(ring))});
    };
    if (Tensor::couldBe(polygons)) {
        readRings(polygons, true, add);
        return set;
    }
    const py::tuple items = itemsOf(polygons);
    if (!items.empty() && isPair(items[0])) {
        add(ringOf(items));
        return set;
    }
    set.regions.reserve(items.size());
    for (const py::handle item : items) {
        if (const std::shared_ptr<Regions> native = nativeOf(item)) {
            set.regions.insert(set.regions.end(), native->set.regions.begin(),
                               native->set.regions.end());
        } else {
            add(ringOf(item));
        }
    }
    return set;
}

/// Nothing unless every ring is on that card, in a type that it reads. The tensors keep them there.
std::optional<ts::CudaPolygons> ringsOnCard(py::handle polygons, const Card& card,
                                            std::deque<Tensor>& tensors) {
    const bool several = Tensor::couldBe(polygons);
    if (!several && !PyList_Check(polygons.ptr()) && !PyTuple_Check(polygons.ptr())) {
        return std::nullopt;
    }
    ts::CudaPolygons found;
    for (const py::handle item : several ? py::make_tuple(polygons) : itemsOf(polygons)) {
        if (!Tensor::couldBe(item)) {
            return std::nullopt;
        }
        const Tensor& vertices = tensors.emplace_back(item, "polygons", py::int_(card.stream));
        // In the order of ts::VertexType.
        constexpr std::array types{ts::SampleType::F32, ts::SampleType::F64, ts::SampleType::I32,
                                   ts::SampleType::I64};
        const auto* type = std::ranges::find(types, vertices.type);
        if (vertices.card.get() != &card || type == types.end()) {
            return std::nullopt;
        }
        eachRing(
            vertices, several,
            [&](const std::byte* at, std::size_t count, std::ptrdiff_t step, std::ptrdiff_t toY) {
                found.rings.push_back(
                    {at, count, static_cast<ts::VertexType>(type - types.begin()), step, toY});
            });
    }
    return found.rings.empty() ? std::nullopt : std::optional(std::move(found));
}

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
            keys.push_back({key[0].cast<std::size_t>(),
                            static_cast<ts::TrackKey::Kind>(key[1].cast<int>()), ringsOf(key[2]),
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
            keys.append(py::make_tuple(key.frame, static_cast<int>(key.kind), toBlocks(key.rings),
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
        is.crowd, orNone(region.frame), tracks);
}

std::shared_ptr<Regions> makeRegions(py::handle polygons, py::handle rule, py::handle names,
                                     int height, int width, py::handle image) {
    ts::RegionSet set{Regions::of(polygons, rule)->set.regions, width, height, fromText(image)};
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

std::optional<ts::FillRule> ruleOf(py::handle rule) {
    if (rule.is_none()) {
        return std::nullopt;
    }
    if (!py::isinstance<py::str>(rule)) {
        throw py::type_error("rule must be 'opencv', 'center' or 'coco', not " + typeNameOf(rule));
    }
    for (std::size_t index = 0; index < ruleNames.size(); ++index) {
        if (PyUnicode_CompareWithASCIIString(rule.ptr(), ruleNames[index]) == 0) {
            return static_cast<ts::FillRule>(index);
        }
    }
    throw py::value_error("rule must be 'opencv', 'center' or 'coco', not " +
                          std::string(py::repr(rule)));
}

std::shared_ptr<Regions> Regions::of(py::handle polygons, py::handle rule) {
    const std::optional<ts::FillRule> chosen = ruleOf(rule);
    std::shared_ptr<Regions> native = nativeOf(polygons);
    const auto keepsRule = [&](const ts::NamedRegion& region) {
        return region.outline.rule == chosen;
    };
    if (native && (!chosen || std::ranges::all_of(native->set.regions, keepsRule))) {
        return native;
    }
    ts::RegionSet set = native ? native->set : parsePolygons(polygons);
    for (ts::NamedRegion& region : set.regions) {
        region.outline.rule = chosen.value_or(region.outline.rule);
    }
    return std::make_shared<Regions>(std::move(set));
}

ts::Mask Regions::maskFor(const Array& frames) {
    const std::shared_ptr<Card>& card = frames.tensor.card;
    const ts::ArrayShape& shape = frames.view.shape;
    Kept& kept = card ? onCard_ : onHost_;
    if (kept.card != card || kept.width != shape.width || kept.height != shape.height) {
        ts::Device& device = frames.device();
        kept = {shape.width, shape.height, card, withoutGil([&] {
                    return blaming("polygons", [&] {
                        return device.rasterize(set, shape.width, shape.height);
                    });
                })};
    }
    return *kept.mask;
}

Placed::Placed(py::handle polygons, py::handle rule, Array& frames, py::handle firstFrame) {
    if (const std::shared_ptr<Card>& card = frames.tensor.card) {
        std::deque<Tensor> tensors;
        if (std::optional<ts::CudaPolygons> rings = ringsOnCard(polygons, *card, tensors)) {
            rings->rule = ruleOf(rule).value_or(rings->rule);
            mask = withoutGil([&] {
                return blaming("polygons", [&] {
                    return card->cuda.rasterizeFromDevice(*rings, frames.view.shape.width,
                                                          frames.view.shape.height);
                });
            });
            card->watch(*mask);
            regions = std::make_shared<Regions>(
                ts::RegionSet{std::vector<ts::NamedRegion>(rings->rings.size())});
            return;
        }
    }
    regions = Regions::of(polygons, rule);
    setFirstFrame(frames, regions->set, firstFrame);
    mask = regions->maskFor(frames);
}

void setFirstFrame(Array& frames, const ts::RegionSet& regions, py::handle firstFrame) {
    if (!firstFrame.is_none()) {
        frames.view.firstFrame =
            fromPackage("_options", "whole")(firstFrame, "first_frame").cast<std::size_t>();
        return;
    }
    if (frames.has('N')) {
        return;
    }
    std::optional<std::size_t> only;
    for (const ts::NamedRegion& region : regions.regions) {
        if (!region.tracks.empty() || (only && region.frame && only != region.frame)) {
            throw py::value_error(std::string("polygons follow the frames of a stack, and ") +
                                  frames.argument +
                                  " is one frame; give the stack, or polygons.on_frame(number)");
        }
        only = region.frame ? region.frame : only;
    }
    frames.view.firstFrame = only.value_or(0);
}

void bindRegions(py::module_& module) {
    py::class_<Regions, std::shared_ptr<Regions>>(module, "Regions")
        .def("__len__", [](const Regions& regions) { return regions.set.regions.size(); })
        .def("describe", describeRegion)
        .def("pick",
             [](const Regions& regions, std::size_t index) {
                 return std::make_shared<Regions>(ts::RegionSet{{regions.set.regions.at(index)}});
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
            return py::make_tuple(regions.set.height, regions.set.width, toText(regions.set.image));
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

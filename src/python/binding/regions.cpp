#include "regions.hpp"

#include <algorithm>
#include <cstring>

#include "array.hpp"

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
    const std::ptrdiff_t bytes = vertices.itemBytes;
    const auto sized = [&](Load one, Load two, Load four, Load eight) {
        return bytes == 1   ? one
               : bytes == 2 ? two
               : bytes == 4 ? four
               : bytes == 8 ? eight
                            : nullptr;
    };
    const Load found = vertices.kind == 'i'   ? sized(load<std::int8_t>, load<std::int16_t>,
                                                      load<std::int32_t>, load<std::int64_t>)
                       : vertices.kind == 'u' ? sized(load<std::uint8_t>, load<std::uint16_t>,
                                                      load<std::uint32_t>, load<std::uint64_t>)
                       : vertices.kind == 'f' ? sized(nullptr, nullptr, load<float>, load<double>)
                                              : nullptr;
    return found != nullptr
               ? found
               : throw py::type_error("polygons has vertices that are " + vertices.typeName() +
                                      "; give integers, float32 or float64");
}

/// An array of one ring, as (n, 2) or OpenCV's (n, 1, 2), or if `several` of many, as (m, n, 2).
template <typename Take> void readRings(py::handle value, bool several, const Take& take) {
    Tensor vertices(value, "polygons", py::none());
    if (vertices.axes == 1 && vertices.shape[0] == 0) {
        if (!several) {
            take({});
        }
        return;
    }
    const bool one = vertices.axes == 2 || (vertices.axes == 3 && vertices.shape[1] == 1);
    if (!(one || (several && vertices.axes == 3)) || vertices.shape[vertices.axes - 1] != 2) {
        throw py::value_error("polygons has an array of shape " + vertices.shapeText() +
                              "; give each polygon as (n, 2), of x and y");
    }
    const Load read = loaderFor(vertices);
    if (vertices.card) {
        blaming("polygons", [&] { vertices.moveToHost(); });
    }
    const std::size_t along = one ? 0 : 1;
    const std::ptrdiff_t toY = vertices.strides[vertices.axes - 1];
    for (std::ptrdiff_t index = 0; index < (one ? 1 : vertices.shape[0]); ++index) {
        ts::Ring ring(static_cast<std::size_t>(vertices.shape[along]));
        for (std::ptrdiff_t vertex = 0; vertex < vertices.shape[along]; ++vertex) {
            const std::byte* at =
                vertices.data + index * vertices.strides[0] + vertex * vertices.strides[along];
            ring[static_cast<std::size_t>(vertex)] = {read(at), read(at + toY)};
        }
        take(std::move(ring));
    }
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

/// `runs` is a packed buffer of three int32 each.
std::shared_ptr<Regions> makeRegion(py::handle name, py::handle rule, py::handle parts,
                                    const py::bytes& runs, py::handle color,
                                    const py::tuple& position) {
    const auto place = [&](std::size_t index) { return position[index].cast<int>(); };
    ts::NamedRegion region{.name = fromText(name),
                           .outline = {.rule = ruleOf(rule).value_or(ts::FillRule::OpenCv)},
                           .position = {place(0), place(1), place(2), place(3)}};
    for (const py::handle part : itemsOf(parts)) {
        std::vector<ts::Ring>& rings = region.outline.parts.emplace_back();
        for (const py::handle ring : itemsOf(part)) {
            rings.push_back(ringOf(ring));
        }
    }
    const std::string_view bytes = runs;
    region.runs.resize(bytes.size() / sizeof(ts::PixelRun));
    std::copy_n(bytes.data(), region.runs.size() * sizeof(ts::PixelRun),
                reinterpret_cast<char*>(region.runs.data()));
    if (!color.is_none()) {
        region.color = color.cast<std::uint32_t>();
    }
    return std::make_shared<Regions>(ts::RegionSet{{std::move(region)}});
}

py::tuple describeRegion(const Regions& regions, std::size_t index) {
    const ts::NamedRegion& region = regions.set.regions.at(index);
    py::list parts;
    for (const std::vector<ts::Ring>& part : region.outline.parts) {
        py::list rings;
        for (const ts::Ring& ring : part) {
            rings.append(Block::of(ring));
        }
        parts.append(rings);
    }
    const ts::PlanePosition& at = region.position;
    return py::make_tuple(
        toText(region.name), ruleNames.at(static_cast<std::size_t>(region.outline.rule)), parts,
        Block::of(region.runs), region.color ? py::object(py::int_(*region.color)) : py::none(),
        py::make_tuple(at.c, at.z, at.t, at.plane));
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

ts::CpuMask Regions::maskFor(ts::Cpu& cpu, const ts::ArrayShape& shape) {
    if (onHost_.width != shape.width || onHost_.height != shape.height) {
        onHost_ = {shape.width, shape.height, withoutGil([&] {
                       return blaming("polygons", [&] {
                           return cpu.rasterizeSet(set, shape.width, shape.height);
                       });
                   })};
    }
    return *onHost_.mask;
}

ts::CudaMask Regions::maskFor(const std::shared_ptr<Card>& card, const ts::ArrayShape& shape) {
    if (card_ != card || onCard_.width != shape.width || onCard_.height != shape.height) {
        onCard_ = {shape.width, shape.height, withoutGil([&] {
                       return blaming("polygons", [&] {
                           return card->cuda.rasterizeSet(set, shape.width, shape.height);
                       });
                   })};
        card_ = card;
    }
    return *onCard_.mask;
}

void bindRegions(py::module_& module) {
    py::class_<Regions, std::shared_ptr<Regions>>(module, "Regions")
        .def("__len__", [](const Regions& regions) { return regions.set.regions.size(); })
        .def("describe", describeRegion)
        .def("pick",
             [](const Regions& regions, std::size_t index) {
                 return std::make_shared<Regions>(ts::RegionSet{{regions.set.regions.at(index)}});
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
}

} // namespace binding

#include "regions.hpp"

#include <algorithm>
#include <cstring>
#include <deque>

namespace binding {
namespace {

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

/// Whether so many bare numbers are COCO's x, y, x, y, ... Four could as well be a box.
bool isFlatPolygon(std::ptrdiff_t numbers) {
    return numbers >= 6 && numbers % 2 == 0;
}

/// An array of one ring, as (n, 2), (2n) or OpenCV's (n, 1, 2), or if `several` of many, as (m, n,
/// 2). Calls `take(first vertex, vertices, bytes to the next, bytes from an x to its y)` for each.
template <typename Take> void eachRing(const Tensor& vertices, bool several, const Take& take) {
    if (vertices.axes == 1 && vertices.shape[0] == 0) {
        if (!several) {
            take(nullptr, 0, 0, 0);
        }
        return;
    }
    if (vertices.axes == 1 && isFlatPolygon(vertices.shape[0])) {
        take(vertices.data, static_cast<std::size_t>(vertices.shape[0] / 2),
             2 * vertices.strides[0], vertices.strides[0]);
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

} // namespace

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

ts::Ring ringOf(py::handle value) {
    ts::Ring ring;
    if (Tensor::couldBe(value)) {
        readRings(value, false, [&](ts::Ring read) { ring = std::move(read); });
        return ring;
    }
    const py::tuple items = itemsOf(value);
    const bool flat = isFlatPolygon(std::ssize(items)) && isCoordinate(items[0]);
    for (std::size_t at = 0; at < items.size(); at += flat ? 2 : 1) {
        const py::tuple pair = flat                      ? py::make_tuple(items[at], items[at + 1])
                               : isCoordinate(items[at]) ? py::tuple()
                                                         : itemsOf(items[at]);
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

namespace {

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
    if (!items.empty() &&
        (isPair(items[0]) || (isFlatPolygon(std::ssize(items)) && isCoordinate(items[0])))) {
        add(ringOf(items));
        return set;
    }
    set.regions.reserve(items.size());
    std::size_t classed = 0;
    for (const py::handle item : items) {
        if (const std::shared_ptr<Regions> native = nativeOf(item)) {
            set.regions.insert(set.regions.end(), native->set.regions.begin(),
                               native->set.regions.end());
            classed += native->set.namesAreClasses ? native->set.regions.size() : 0;
        } else {
            add(ringOf(item));
        }
    }
    set.namesAreClasses = classed > 0 && classed == set.regions.size();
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

} // namespace binding

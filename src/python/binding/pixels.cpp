// The calls that make or change pixels.

#include <algorithm>

#include "filters.hpp"
#include "regions.hpp"

namespace binding {
namespace {

/// An integer keeps every digit.
long double sampleOf(py::handle number) {
    if (!PyFloat_Check(number.ptr()) && PyIndex_Check(number.ptr()) != 0) {
        const auto whole = py::reinterpret_steal<py::object>(PyNumber_Index(number.ptr()));
        int overflow = 0;
        const long long value = whole ? PyLong_AsLongLongAndOverflow(whole.ptr(), &overflow) : 0;
        const unsigned long long large = overflow > 0 ? PyLong_AsUnsignedLongLong(whole.ptr()) : 0;
        if (PyErr_Occurred() == nullptr && overflow >= 0) {
            return overflow > 0 ? static_cast<long double>(large) : static_cast<long double>(value);
        }
        PyErr_Clear();
    }
    const double value = PyFloat_AsDouble(number.ptr());
    if (value == -1 && PyErr_Occurred() != nullptr) {
        PyErr_Clear();
        throw py::type_error("value must be a number, or one for each channel, not " +
                             typeNameOf(number));
    }
    return value;
}

ts::FillValues fillValues(py::handle value, const Array& image) {
    ts::FillValues values{};
    if (PyLong_Check(value.ptr()) || PyFloat_Check(value.ptr()) || PyBytes_Check(value.ptr()) ||
        !py::isinstance<py::iterable>(value)) {
        values.each.push_back(sampleOf(value));
    } else {
        for (const py::handle each : py::tuple(py::reinterpret_borrow<py::object>(value))) {
            values.each.push_back(sampleOf(each));
        }
    }
    for (long double& sample : values.each) {
        sample = image.tensor.boolean && sample != 0 ? 1 : sample;
    }
    return values;
}

/// False, with nothing done, for samples that the library lacks.
bool fillPoly(py::handle target, py::handle polygons, py::handle value, py::handle rule,
              py::handle axes, bool outside, py::handle alpha, py::handle firstFrame,
              py::handle stream) {
    Array image(target, "image", axes, stream, alpha, true);
    if (!image.tensor.readOnly.empty()) {
        throw py::value_error("image " + image.tensor.readOnly);
    }
    if (!image.tensor.type) {
        return false;
    }
    const ts::FillValues values = fillValues(value, image);
    const Placed placed(polygons, rule, image, firstFrame);
    ts::Device& device = image.device();
    image.inPieces(Py_None, [&](std::size_t first, std::size_t count) {
        blaming(image.tensor.card ? "image or value" : "value", [&] {
            device.fill(image.view.slice(first, count), *placed.mask, values,
                        outside ? ts::Side::Outside : ts::Side::Inside);
        });
    });
    return true;
}

/// `make(regions, highest number)` gives the target, which starts as zeros on the host.
py::object rasterize(py::handle polygons, py::handle rule, int height, int width,
                     const std::shared_ptr<Card>& card, const std::string& output,
                     py::handle make) {
    Array frame(height, width, card);
    const Placed placed(polygons, rule, frame, Py_None);
    const std::uint64_t highest = output == "labels" && placed.mask->regions() > 0
                                      ? std::ranges::max(placed.mask->labels())
                                      : 0;
    py::object result = make(placed.mask->regions(), highest);
    ts::MutableView target = frame.view;
    target.shape.frames = output == "instances" ? placed.mask->regions() : 1;
    const auto bytes = result.attr("dtype").attr("itemsize").cast<int>();
    target.shape.type = bytes == 1   ? ts::SampleType::U8
                        : bytes == 2 ? ts::SampleType::U16
                        : bytes == 4 ? ts::SampleType::I32
                                     : ts::SampleType::I64;
    target.strides = ts::packedStrides(target.shape);
    target.data = NewArray::dataOf(result, card);
    ts::Device& device = frame.device();
    const ts::Canvas canvas = card ? ts::Canvas::Anything : ts::Canvas::Zeros;
    frame.inPieces(Py_None, [&](std::size_t, std::size_t) {
        output == "union"    ? device.drawUnion(target, *placed.mask, 1, canvas)
        : output == "labels" ? device.drawLabels(target, *placed.mask, canvas)
                             : device.drawInstances(target, *placed.mask, 1, canvas);
    });
    return result;
}

} // namespace

void bindPixels(py::module_& module) {
    module.def("fill_poly", fillPoly);
    module.def("rasterize", rasterize);
    bindFilters(module);
}

} // namespace binding

// The calls that make or change pixels.

#include <algorithm>

#include "fast_call.hpp"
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

py::object fillPoly(py::handle target, py::handle polygons, py::handle value, py::handle rule,
                    py::handle axes, py::handle outside, py::handle alpha, py::handle firstFrame,
                    py::handle stream) {
    Array image(target, "image", axes, stream, alpha, true);
    if (!image.tensor.readOnly.empty()) {
        throw py::value_error("image " + image.tensor.readOnly);
    }
    if (!image.tensor.type) {
        return fromPackage("_pixels", "fill_through_copy")(target, polygons, value, rule, axes,
                                                           outside, alpha, firstFrame);
    }
    const ts::FillValues values = fillValues(value, image);
    const ts::Side side = outside.is(py::handle(Py_True)) ? ts::Side::Outside : ts::Side::Inside;
    const Placed placed(polygons, rule, image, firstFrame);
    ts::Device& device = image.device();
    image.inPieces(Py_None, [&](std::size_t first, std::size_t count) {
        blaming(image.tensor.card ? "image or value" : "value",
                [&] { device.fill(image.view.slice(first, count), *placed.mask, values, side); });
    });
    return py::reinterpret_borrow<py::object>(target);
}

/// The package checks any but the usual height and width, which takes as long as a small call.
std::pair<int, int> frameSizeOf(py::handle shape) {
    if (PyTuple_CheckExact(shape.ptr()) && Py_SIZE(shape.ptr()) == 2) {
        const int height = smallCount(PyTuple_GET_ITEM(shape.ptr(), 0), 1 << 15);
        const int width = smallCount(PyTuple_GET_ITEM(shape.ptr(), 1), 1 << 15);
        if (height > 0 && width > 0) {
            return {height, width};
        }
    }
    return fromPackage("_regions", "frame_size")(shape, "shape").cast<std::pair<int, int>>();
}

ts::SampleType typeForLabels(const ts::Mask& mask) {
    const std::uint64_t highest = mask.regions() > 0 ? std::ranges::max(mask.labels()) : 0;
    return highest <= UINT16_MAX  ? ts::SampleType::U16
           : highest <= INT32_MAX ? ts::SampleType::I32
                                  : ts::SampleType::I64;
}

/// NumPy's, whose pages cost nothing until they are written.
py::object zeros(const py::tuple& lengths, py::handle dtype) {
    static PyObject* function = nullptr;
    if (function == nullptr) {
        function = py::object(py::module_::import("numpy").attr("zeros")).release().ptr();
    }
    return py::handle(function)(lengths, dtype);
}

/// `where` is None or a Card.
py::object rasterize(py::handle polygons, py::handle shape, py::handle rule, py::handle output,
                     py::handle where) {
    const auto [height, width] = frameSizeOf(shape);
    const std::string kind = output.is_none() ? "union" : fromText(output);
    if (kind != "union" && kind != "instances" && kind != "labels") {
        throw py::value_error("output must be 'union', 'instances' or 'labels', not " +
                              std::string(py::repr(output)));
    }
    Array frame(height, width, where.is_none() ? nullptr : where.cast<std::shared_ptr<Card>>());
    const std::shared_ptr<Card>& card = frame.tensor.card;
    const Placed placed(polygons, rule, frame, Py_None);
    const ts::Mask& mask = *placed.mask;
    const bool labels = kind == "labels";
    const bool instances = kind == "instances";

    ts::MutableView target = frame.view;
    target.shape.frames = instances ? mask.regions() : 1;
    target.shape.type = labels ? typeForLabels(mask) : ts::SampleType::U8;
    target.strides = ts::packedStrides(target.shape);
    const py::tuple lengths = instances ? py::tuple(py::make_tuple(mask.regions(), height, width))
                                        : py::tuple(py::make_tuple(height, width));
    const py::object dtype = labels ? py::object(py::str(dtypeOf(target.shape.type)))
                                    : py::object(py::type::of(py::handle(Py_True)));
    py::object result =
        card ? fromPackage("_cuda", "empty_on")(card, lengths, dtype) : zeros(lengths, dtype);
    target.data = NewArray::dataOf(result, card);

    ts::Device& device = frame.device();
    const ts::Canvas canvas = card ? ts::Canvas::Anything : ts::Canvas::Zeros;
    frame.inPieces(Py_None, [&](std::size_t, std::size_t) {
        labels      ? device.drawLabels(target, mask, canvas)
        : instances ? device.drawInstances(target, mask, 1, canvas)
                    : device.drawUnion(target, mask, 1, canvas);
    });
    return result;
}

} // namespace

void bindPixels(py::module_& module) {
    FastCall<fillPoly>::define(module, "fill_poly",
                               {{"image", 0, numPyArrayType()},
                                {"polygons", 1},
                                {"value", 2},
                                {"rule", 3},
                                {"axes", 4},
                                {"outside", 5, &PyBool_Type}},
                               3, 4);
    FastCall<rasterize>::define(
        module, "rasterize",
        {{"polygons", 0}, {"shape", 1}, {"rule", 2}, {"output", 3, &PyUnicode_Type}}, 2, 4);
}

} // namespace binding

#include "array.hpp"

#include <algorithm>
#include <bit>
#include <climits>
#include <string_view>

namespace binding {
namespace {

constexpr char nativeOrder = std::endian::native == std::endian::little ? '<' : '>';

/// From the letters of Python's struct module.
char kindOfFormat(std::string_view format) {
    if (format.size() == 2 && (format[0] == '@' || format[0] == '=' || format[0] == nativeOrder)) {
        format.remove_prefix(1);
    }
    const auto among = [&](std::string_view codes) {
        return format.size() == 1 && codes.find(format[0]) != std::string_view::npos;
    };
    return among("BHILQN")   ? 'u'
           : among("bhilqn") ? 'i'
           : among("efd")    ? 'f'
           : among("?")      ? 'b'
                             : 'V';
}

} // namespace

Tensor::Tensor(py::handle value, const char* name, py::handle stream) {
    if (std::string_view(Py_TYPE(value.ptr())->tp_name) != "numpy.ndarray" &&
        py::hasattr(value, "_mask") &&
        py::bool_(py::module_::import("numpy.ma").attr("is_masked")(value))) {
        throw py::value_error(std::string(name) +
                              " is a masked array, whose mask would be ignored; "
                              "give float32 with NaN there, or its data");
    }
    if (!takeBuffer(value, name)) {
        takeForeign(value, name, stream);
    }
}

bool Tensor::couldBe(py::handle value) {
    PyObject* object = value.ptr();
    if (PyList_Check(object) || PyTuple_Check(object) || PyBytes_Check(object)) {
        return false;
    }
    return PyObject_CheckBuffer(object) != 0 || py::hasattr(value, "__dlpack__") ||
           py::hasattr(value, "__cuda_array_interface__") || py::hasattr(value, "__array__");
}

void Tensor::setAxes(std::size_t count, const char* name) {
    if (count > mostAxes) {
        throw py::value_error(std::string(name) + " has " + std::to_string(count) +
                              " axes, and the most is 4; reshape it");
    }
    axes = count;
}

void Tensor::packStrides() {
    std::ptrdiff_t stride = itemBytes;
    for (std::size_t axis = axes; axis-- > 0; stride *= shape[axis]) {
        strides[axis] = stride;
    }
}

bool Tensor::takeBuffer(py::handle value, const char* name) {
    if (PyObject_CheckBuffer(value.ptr()) == 0) {
        return false;
    }
    if (PyObject_GetBuffer(value.ptr(), &buffer_, PyBUF_RECORDS_RO) != 0) {
        // An array on a card may have the protocol, and refuse it.
        PyErr_Clear();
        buffer_.obj = nullptr;
        return false;
    }
    data = static_cast<std::byte*>(buffer_.buf);
    kind = kindOfFormat(buffer_.format != nullptr ? buffer_.format : "B");
    itemBytes = buffer_.itemsize;
    readOnly = buffer_.readonly != 0;
    setAxes(static_cast<std::size_t>(buffer_.ndim), name);
    std::copy_n(buffer_.shape, axes, shape.begin());
    if (buffer_.strides != nullptr) {
        std::copy_n(buffer_.strides, axes, strides.begin());
    } else {
        packStrides();
    }
    return true;
}

void Tensor::takeForeign(py::handle value, const char* name, py::handle stream) {
    static const py::handle describe =
        py::object(py::module_::import("texelscope._foreign").attr("describe")).release();
    const py::tuple found = describe(value, name, stream);
    owner_ = found[0];
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Python holds an address as a number.
    data = reinterpret_cast<std::byte*>(found[1].cast<std::uintptr_t>());
    const py::sequence lengths = found[2];
    const py::sequence steps = found[3];
    const auto type = found[4].cast<std::string>();
    const bool number = type.size() > 2 && (type[0] == '|' || type[0] == nativeOrder) &&
                        std::string_view("buif").find(type[1]) != std::string_view::npos;
    kind = number ? type[1] : 'V';
    itemBytes = number ? std::atoi(type.c_str() + 2) : 1;
    readOnly = found[5].cast<bool>();
    card = found[6].is_none() ? nullptr : found[6].cast<std::shared_ptr<Card>>();
    ordered = found[7].cast<bool>();
    setAxes(lengths.size(), name);
    for (std::size_t axis = 0; axis < axes; ++axis) {
        shape[axis] = lengths[axis].cast<std::ptrdiff_t>();
        strides[axis] = steps.empty() ? 0 : steps[axis].cast<std::ptrdiff_t>();
        if (shape[axis] < 0) {
            throw py::value_error(std::string(name) + " has an axis of negative length");
        }
    }
    if (steps.empty()) {
        packStrides();
    }
}

std::optional<ts::SampleType> Tensor::sampleType() const {
    if ((kind == 'u' || kind == 'b') && (itemBytes == 1 || itemBytes == 2)) {
        return itemBytes == 1 ? ts::SampleType::U8 : ts::SampleType::U16;
    }
    return kind == 'f' && itemBytes == 4 ? std::optional(ts::SampleType::F32) : std::nullopt;
}

void Tensor::convert(py::handle value, const char* name) {
    owner_ = py::module_::import("texelscope._foreign").attr("converted")(value, name);
    PyBuffer_Release(&buffer_);
    takeBuffer(owner_, name);
}

std::string Tensor::typeName() const {
    const std::string bits = std::to_string(8 * itemBytes);
    return kind == 'u'   ? "uint" + bits
           : kind == 'i' ? "int" + bits
           : kind == 'f' ? "float" + bits
           : kind == 'b' ? "bool"
                         : "of another kind or byte order";
}

std::string Tensor::shapeText() const {
    std::string text = "(";
    for (std::size_t axis = 0; axis < axes; ++axis) {
        text += (axis > 0 ? ", " : "") + std::to_string(shape[axis]);
    }
    return text + (axes == 1 ? ",)" : ")");
}

void Tensor::moveToHost() {
    std::ptrdiff_t lowest = 0;
    std::ptrdiff_t end = itemBytes;
    for (std::size_t axis = 0; axis < axes; ++axis) {
        if (shape[axis] == 0) {
            return;
        }
        (strides[axis] < 0 ? lowest : end) += strides[axis] * (shape[axis] - 1);
    }
    copiedFrom_ = data + lowest;
    withoutGil([&] {
        copy_.resize(static_cast<std::size_t>(end - lowest));
        card->download(copiedFrom_, copy_.data(), copy_.size());
    });
    data = copy_.data() - lowest;
}

void Tensor::moveBack() {
    card->upload(copy_.data(), copiedFrom_, copy_.size());
}

Array::Array(py::handle value, const std::string& name, py::handle axes, py::handle stream,
             bool alpha, bool inPlace)
    : argument(name), tensor(value, name.c_str(), stream) {
    if (!tensor.sampleType() && tensor.card) {
        throw py::type_error(name + " has samples that are " + tensor.typeName() +
                             "; on a card, convert it to uint8, uint16, float32 or bool");
    }
    nameAxes(axes);
    readShape();
    if (!tensor.sampleType() && !inPlace) {
        tensor.convert(value, name.c_str());
        readShape();
    }
    shape.type = tensor.sampleType().value_or(ts::SampleType::U8);
    shape.dataChannels = !alpha;
}

void Array::readShape() {
    const auto refuse = [&](const std::string& cause) {
        return py::value_error(argument + " has the shape " + tensor.shapeText() + ", and " +
                               cause);
    };
    for (std::size_t axis = 0; axis < tensor.axes; ++axis) {
        const std::ptrdiff_t length = tensor.shape[axis];
        const std::ptrdiff_t stride = tensor.strides[axis];
        const char letter = letters[axis];
        if (letter == 'N') {
            shape.frames = static_cast<std::size_t>(length);
            strides_.frame = stride;
            continue;
        }
        if (length == 0 || length > (letter == 'C' ? 1 << 20 : 1 << 30)) {
            throw refuse(std::string("its ") + letter + " axis is " +
                         (length == 0 ? "empty" : "too long"));
        }
        (letter == 'H'   ? shape.height
         : letter == 'W' ? shape.width
                         : shape.channels) = static_cast<int>(length);
        (letter == 'H' ? strides_.row : letter == 'W' ? strides_.pixel : strides_.channel) = stride;
    }
    if (std::int64_t{shape.width} * shape.height > 1 << 30) {
        throw refuse("the limit is 2^30 pixels in a frame; work on it in parts");
    }
}

void Array::nameAxes(py::handle axes) {
    const auto refuse = [&](const std::string& cause) {
        return py::value_error(argument + " has the shape " + tensor.shapeText() + ", " + cause);
    };
    if (axes.is_none()) {
        if (tensor.axes < 2) {
            throw refuse("and needs a height and a width");
        }
        if (tensor.axes == 4 && tensor.shape[3] > 4 && tensor.shape[1] <= 4) {
            throw refuse("which could be planar; give axes='NCHW' or axes='NHWC'");
        }
        letters = tensor.axes == 2       ? "HW"
                  : tensor.axes == 4     ? "NHWC"
                  : tensor.shape[2] <= 4 ? "HWC"
                                         : "NHW";
        return;
    }
    if (!py::isinstance<py::str>(axes)) {
        throw py::type_error("axes must be letters such as 'NHW', not " + typeNameOf(axes));
    }
    letters = fromText(axes.attr("upper")());
    const auto count = [&](char letter) { return std::ranges::count(letters, letter); };
    if (count('H') != 1 || count('W') != 1 || count('N') > 1 || count('C') > 1 ||
        2 + count('N') + count('C') != std::ssize(letters)) {
        throw py::value_error("axes must have H and W, and may have N and C, each once");
    }
    if (letters.size() != tensor.axes) {
        throw refuse("which axes='" + letters + "' does not fit");
    }
}

ts::MutableArrayView Array::piece(std::size_t first, std::size_t count) const {
    ts::MutableArrayView part{
        shape, tensor.data + static_cast<std::ptrdiff_t>(first) * strides_.frame, strides_};
    part.shape.frames = count;
    return part;
}

void Array::useOnHost(const std::string& why) {
    if (tensor.card) {
        py::module_::import("texelscope._errors")
            .attr("notify")(argument + ": the card has no " + why +
                            ", so it is copied to the host for this call, which waits");
        blaming(argument.c_str(), [&] { tensor.moveToHost(); });
    }
}

void Array::settle() const {
    if (!tensor.ordered) {
        tensor.card->cuda.wait();
    }
}

const char* dtypeOf(ts::SampleType type) {
    return type == ts::SampleType::U8    ? "uint8"
           : type == ts::SampleType::U16 ? "uint16"
                                         : "float32";
}

void bindArrays(py::module_& module) {
    py::class_<Array>(module, "Array")
        .def(py::init<py::handle, const std::string&, py::handle, py::handle, bool>())
        .def_readonly("axes", &Array::letters)
        .def_property_readonly("shape",
                               [](const Array& array) {
                                   return py::make_tuple(array.shape.frames, array.shape.height,
                                                         array.shape.width, array.shape.channels);
                               })
        .def_property_readonly("dtype", [](const Array& array) { return array.tensor.typeName(); })
        .def_property_readonly("card", [](const Array& array) { return array.tensor.card; })
        .def("use_on_host", &Array::useOnHost);
}

} // namespace binding

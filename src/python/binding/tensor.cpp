#include "tensor.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>

#include <pybind11/numpy.h>

namespace binding {
namespace {

constexpr char nativeOrder = std::endian::native == std::endian::little ? '<' : '>';

constexpr const char* isReadOnly = "is read-only; fill a copy of it";

struct KnownType {
    const char* name;
    /// As NumPy's, and 'E' for bfloat16.
    char kind;
    std::ptrdiff_t bytes;
};

/// In the order of ts::SampleType.
constexpr std::array<KnownType, 12> knownTypes{{{"uint8", 'u', 1},
                                                {"uint16", 'u', 2},
                                                {"float32", 'f', 4},
                                                {"int8", 'i', 1},
                                                {"int16", 'i', 2},
                                                {"uint32", 'u', 4},
                                                {"int32", 'i', 4},
                                                {"uint64", 'u', 8},
                                                {"int64", 'i', 8},
                                                {"float16", 'f', 2},
                                                {"bfloat16", 'E', 2},
                                                {"float64", 'f', 8}}};

struct NumPyType {
    PyObject* dtype = nullptr;
    PyTypeObject* scalar = nullptr;
};

/// It is looked up once, with the GIL as the only lock.
const NumPyType& inNumPy(ts::SampleType type) {
    static std::array<NumPyType, knownTypes.size()> kept{};
    NumPyType& found = kept.at(static_cast<std::size_t>(type));
    if (found.dtype == nullptr) {
        const py::module_ numpy = py::module_::import("numpy");
        py::object dtype = numpy.attr("dtype")(dtypeOf(type));
        auto* scalar = reinterpret_cast<PyTypeObject*>(dtype.attr("type").ptr());
        found = {dtype.release().ptr(), scalar};
    }
    return found;
}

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
    if (takeNumPyArray(value, name)) {
        return;
    }
    if (py::hasattr(value, "_mask") &&
        py::bool_(py::module_::import("numpy.ma").attr("is_masked")(value))) {
        throw py::value_error(std::string(name) +
                              " is a masked array, whose mask would be ignored; "
                              "give float32 with NaN there, or its data");
    }
    if (!takeBuffer(value, name)) {
        takeForeign(value, name, stream);
    }
}

Tensor::~Tensor() {
    if (!card || theirStream_ == card->stream) {
        return;
    }
    try {
        withoutGil([&] { theirStream_ ? card->precede(*theirStream_) : card->cuda.wait(); });
    } catch (const std::exception& error) {
        PyErr_SetString(PyExc_RuntimeError, error.what());
        PyErr_WriteUnraisable(owner_.ptr());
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

void Tensor::setType(char kind, std::ptrdiff_t bytes) {
    boolean = kind == 'b';
    itemBytes_ = bytes;
    const auto* found = std::ranges::find_if(knownTypes, [&](const KnownType& known) {
        return known.kind == (boolean ? 'u' : kind) && known.bytes == bytes;
    });
    if (found != knownTypes.end()) {
        type = static_cast<ts::SampleType>(found - knownTypes.begin());
    }
}

void Tensor::packStrides() {
    std::ptrdiff_t stride = itemBytes_;
    for (std::size_t axis = axes; axis-- > 0; stride *= shape[axis]) {
        strides[axis] = stride;
    }
}

/// Its fields are read in a tenth of the time that it takes to give a buffer.
bool Tensor::takeNumPyArray(py::handle value, const char* name) {
    if (Py_TYPE(value.ptr()) != numPyArrayType()) {
        return false;
    }
    const auto* array = py::detail::array_proxy(value.ptr());
    // Both of NumPy's layouts of a dtype begin with these fields, and later ones differ.
    const auto* dtype = py::detail::array_descriptor_proxy(array->descr);
    // By NumPy's own numbers for its types, from bool to double.
    constexpr std::array<std::ptrdiff_t, 13> sizes{1, 1, 1, 2, 2, 4, 4, sizeof(long), sizeof(long),
                                                   8, 8, 4, 8};
    const auto number = static_cast<std::size_t>(dtype->type_num);
    if (number >= sizes.size() || (dtype->byteorder != '=' && dtype->byteorder != '|')) {
        return false;
    }
    owner_ = py::reinterpret_borrow<py::object>(value);
    data = reinterpret_cast<std::byte*>(array->data);
    setType(dtype->kind, sizes[number]);
    if ((array->flags & py::detail::npy_api::NPY_ARRAY_WRITEABLE_) == 0) {
        readOnly = isReadOnly;
    }
    setAxes(static_cast<std::size_t>(array->nd), name);
    for (std::size_t axis = 0; axis < axes; ++axis) {
        shape[axis] = array->dimensions[axis];
        strides[axis] = array->strides[axis];
    }
    return true;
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
    setType(kindOfFormat(buffer_.format != nullptr ? buffer_.format : "B"), buffer_.itemsize);
    if (buffer_.readonly != 0) {
        readOnly = isReadOnly;
    }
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
    const py::tuple found = fromPackage("_foreign", "describe")(value, name, stream);
    owner_ = found[0];
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Python holds an address as a number.
    data = reinterpret_cast<std::byte*>(found[1].cast<std::uintptr_t>());
    const py::sequence lengths = found[2];
    const py::sequence steps = found[3];
    const auto text = found[4].cast<std::string>();
    if (text.size() > 2 && (text[0] == '|' || text[0] == nativeOrder)) {
        setType(text[1], std::atoi(text.c_str() + 2));
    }
    readOnly = found[5].cast<std::string>();
    card = found[6].is_none() ? nullptr : found[6].cast<std::shared_ptr<Card>>();
    if (!found[7].is_none()) {
        theirStream_ = found[7].cast<std::uintptr_t>();
    }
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

void Tensor::convert(py::handle value, const char* name) {
    owner_ = fromPackage("_foreign", "converted")(value, name);
    PyBuffer_Release(&buffer_);
    takeBuffer(owner_, name);
}

std::string Tensor::shapeText() const {
    std::string text = "(";
    for (std::size_t axis = 0; axis < axes; ++axis) {
        text += (axis > 0 ? ", " : "") + std::to_string(shape[axis]);
    }
    return text + (axes == 1 ? ",)" : ")");
}

void Tensor::moveToHost() {
    const auto length = [&](std::size_t axis) { return axis < axes ? shape[axis] : 1; };
    const auto side = [&](std::size_t axis) {
        return static_cast<int>(std::min<std::ptrdiff_t>(length(axis), INT32_MAX));
    };
    if (length(0) == 0 || side(1) == 0 || side(2) == 0 || side(3) == 0) {
        return;
    }
    // Frames are moved one at a time, so the first axis is their rows.
    const ts::ArrayShape frames{static_cast<std::size_t>(length(3)), side(0), side(1), side(2),
                                *type};
    const ts::View there{
        frames, data, {strides[3], strides[0], strides[1], strides[2]}, ts::Memory::Cuda};
    const ts::Strides packed = ts::packedStrides(frames);
    copy_.resize(frames.frames * static_cast<std::size_t>(packed.frame));
    data = copy_.data();
    strides = {packed.row, packed.pixel, packed.channel, packed.frame};
    withoutGil([&] { card->cuda.download(there, {frames, data, packed}); });
}

const char* dtypeOf(ts::SampleType type) {
    return knownTypes.at(static_cast<std::size_t>(type)).name;
}

std::ptrdiff_t bytesOf(ts::SampleType type) {
    return knownTypes.at(static_cast<std::size_t>(type)).bytes;
}

PyTypeObject* numPyArrayType() {
    return py::detail::npy_api::get().PyArray_Type_;
}

int axesOfNumPyArray(PyObject* value) {
    return Py_TYPE(value) == numPyArrayType() ? py::detail::array_proxy(value)->nd : 0;
}

py::object newScalar(ts::SampleType type, const void* bytes) {
    PyTypeObject* kind = inNumPy(type).scalar;
    PyObject* scalar = kind->tp_alloc(kind, 0);
    if (scalar == nullptr) {
        throw py::error_already_set();
    }
    // As NumPy's own macros do it, the value follows the header.
    std::memcpy(static_cast<void*>(scalar + 1), bytes, 8);
    return py::reinterpret_steal<py::object>(scalar);
}

NewArray::NewArray(std::span<const std::size_t> shape, ts::SampleType type,
                   const std::shared_ptr<Card>& card) {
    if (card) {
        py::list lengths;
        for (const std::size_t length : shape) {
            lengths.append(length);
        }
        object = fromPackage("_cuda", "empty_on")(card, lengths, dtypeOf(type));
    } else {
        std::array<Py_intptr_t, Tensor::mostAxes> lengths{};
        std::ranges::transform(shape, lengths.begin(),
                               [](auto length) { return static_cast<Py_intptr_t>(length); });
        // It takes over the reference to the dtype.
        object = py::reinterpret_steal<py::object>(py::detail::npy_api::get().PyArray_NewFromDescr_(
            numPyArrayType(), py::handle(inNumPy(type).dtype).inc_ref().ptr(),
            static_cast<int>(shape.size()), lengths.data(), nullptr, nullptr, 0, nullptr));
        if (!object) {
            throw py::error_already_set();
        }
    }
    data = dataOf(object, card);
}

void* NewArray::dataOf(py::handle array, const std::shared_ptr<Card>& card) {
    return card ? array.attr("_memory").cast<const CardMemory&>().buffer.data()
                : py::detail::array_proxy(array.ptr())->data;
}

} // namespace binding

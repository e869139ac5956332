#include "array.hpp"

#include <algorithm>

namespace binding {

Array::Array(py::handle value, const char* name, py::handle axes, py::handle stream,
             py::handle alpha, bool inPlace)
    : argument(name), tensor(value, name, stream) {
    if (!tensor.type && tensor.card) {
        throw py::type_error(std::string(name) + " must hold real numbers of up to 64 bits");
    }
    nameAxes(axes);
    readShape();
    if (!tensor.type && !inPlace) {
        tensor.convert(value, name);
        readShape();
    }
    ts::ArrayShape& shape = view.shape;
    shape.type = tensor.type.value_or(ts::SampleType::U8);
    const bool picture = letters.back() == 'C' && !tensor.boolean &&
                         (shape.type == ts::SampleType::U8 || shape.type == ts::SampleType::U16);
    shape.dataChannels = alpha.is_none() ? shape.channels == 2 || (shape.channels == 4 && !picture)
                                         : !py::bool_(py::reinterpret_borrow<py::object>(alpha));
    shape.boolean = tensor.boolean;
    view.data = tensor.data;
    view.memory = tensor.card ? ts::Memory::Cuda : ts::Memory::Host;
}

Array::Array(int height, int width, std::shared_ptr<Card> card)
    : argument("shape"), tensor(std::move(card)), letters("HW"),
      view({1, height, width}, nullptr, {}, tensor.card ? ts::Memory::Cuda : ts::Memory::Host) {}

ts::Device& Array::device(py::handle threads) const {
    // The package checks any but the usual numbers, which takes as long as a small call.
    const int given = smallCount(threads, 64);
    const int count = threads.is_none() || given > 0
                          ? given
                          : fromPackage("_options", "thread_count")(threads).cast<int>();
    return tensor.card ? static_cast<ts::Device&>(tensor.card->cuda) : cpuWith(count);
}

void Array::readShape() {
    const auto refuse = [&](const std::string& cause) {
        return py::value_error(std::string(argument) + " has the shape " + tensor.shapeText() +
                               ", and " + cause);
    };
    for (std::size_t axis = 0; axis < tensor.axes; ++axis) {
        const std::ptrdiff_t length = tensor.shape[axis];
        const std::ptrdiff_t stride = tensor.strides[axis];
        const char letter = letters[axis];
        if (letter == 'N') {
            view.shape.frames = static_cast<std::size_t>(length);
            view.strides.frame = stride;
            continue;
        }
        if (length == 0 || length > (letter == 'C' ? 1 << 20 : 1 << 30)) {
            throw refuse(std::string("its ") + letter + " axis is " +
                         (length == 0 ? "empty" : "too long"));
        }
        (letter == 'H'   ? view.shape.height
         : letter == 'W' ? view.shape.width
                         : view.shape.channels) = static_cast<int>(length);
        (letter == 'H'   ? view.strides.row
         : letter == 'W' ? view.strides.pixel
                         : view.strides.channel) = stride;
    }
    if (std::int64_t{view.shape.width} * view.shape.height > 1 << 30) {
        throw refuse("the limit is 2^30 pixels in a frame; work on it in parts");
    }
}

void Array::nameAxes(py::handle axes) {
    const auto refuse = [&](const std::string& cause) {
        return py::value_error(std::string(argument) + " has the shape " + tensor.shapeText() +
                               ", " + cause);
    };
    if (axes.is_none()) {
        if (tensor.axes < 2) {
            throw refuse("and needs a height and a width");
        }
        if (tensor.axes == 4 && tensor.shape[3] > 4 && tensor.shape[1] <= 4) {
            throw refuse("which could be planar; give axes='NCHW' or axes='NHWC'");
        }
        if (tensor.axes == 3 && tensor.shape[2] > 4 &&
            2 * tensor.shape[2] < std::min(tensor.shape[0], tensor.shape[1])) {
            throw refuse("which could be frames or channels; give axes='NHW' or axes='HWC'");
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
    letters = fromText(axes);
    for (char& letter : letters) {
        letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
    const auto count = [&](char letter) { return std::ranges::count(letters, letter); };
    if (count('H') != 1 || count('W') != 1 || count('N') > 1 || count('C') > 1 ||
        2 + count('N') + count('C') != std::ssize(letters)) {
        throw py::value_error("axes must have H and W, and may have N and C, each once");
    }
    if (letters.size() != tensor.axes) {
        throw refuse("which axes='" + letters + "' does not fit");
    }
}

void bindArrays(py::module_& module) {
    module.def("describe_array", [](py::handle value, const std::string& name, py::handle axes) {
        const Array array(value, name.c_str(), axes, Py_None, Py_None, true);
        const ts::ArrayShape& shape = array.view.shape;
        return py::make_tuple(array.letters, shape.frames, shape.height, shape.width);
    });
}

} // namespace binding

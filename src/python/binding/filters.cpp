// `filter`, with its steps' data and its result's array.

#include <algorithm>
#include <list>

#include <pybind11/stl.h>

#include "fast_call.hpp"
#include "regions.hpp"

namespace binding {
namespace {

std::string without(std::string letters, char letter) {
    std::erase(letters, letter);
    return letters;
}

/// The one that the work is queued on, which other arrays must be joined to.
py::object streamOf(const Array& source) {
    return source.tensor.card ? py::object(py::int_(source.tensor.card->stream)) : py::none();
}

/// The caller's steps, and the arrays that they read.
class Chain {
public:
    Chain(py::handle steps, const Array& source, py::handle alpha, py::handle stream) {
        const auto isText = [](py::handle step) { return PyUnicode_CheckExact(step.ptr()) != 0; };
        const bool listed = PyList_CheckExact(steps.ptr()) || PyTuple_CheckExact(steps.ptr());
        if (isText(steps) || (listed && std::all_of(steps.begin(), steps.end(), isText))) {
            filters = listed ? fromTexts(steps) : std::vector{fromText(steps)};
            return;
        }
        for (const py::handle described : fromPackage("_steps", "described")(steps)) {
            const auto step = py::reinterpret_borrow<py::tuple>(described);
            filters.add(fromText(step[0]));
            for (const auto& [key, image] :
                 step[1].cast<std::vector<std::pair<std::string, py::object>>>()) {
                addImage(key, image, source, alpha, stream);
            }
            for (auto& [key, numbers, frames] :
                 step[2]
                     .cast<std::vector<
                         std::tuple<std::string, std::vector<double>, std::size_t>>>()) {
                checkCount(key, frames, source);
                blaming("filters", [&, &name = key, &each = numbers, count = frames] {
                    filters.withEach(name, std::move(each), count);
                });
            }
        }
    }

    ts::Filters filters;
    /// It has values for each frame, which count from the array's first.
    bool varies = false;

private:
    void checkCount(const std::string& key, std::size_t frames, const Array& source) {
        varies = true;
        if (!source.has('N') || frames != source.view.shape.frames) {
            throw py::value_error("filters: " + key + " is given for " + std::to_string(frames) +
                                  " frames, and the array " +
                                  (source.has('N')
                                       ? "has " + std::to_string(source.view.shape.frames)
                                       : "is no batch"));
        }
    }

    /// It has the axes of the source, or of one of its frames, or of one grey plane.
    void addImage(const std::string& key, py::handle value, const Array& source, py::handle alpha,
                  py::handle stream) {
        const std::size_t axes = Tensor(value, "a step's image", stream).axes;
        const std::string letters = axes == source.letters.size() ? source.letters
                                    : axes == 2 ? without(without(source.letters, 'N'), 'C')
                                                : without(source.letters, 'N');
        Array& image = images_.emplace_back(
            value, "a step's image",
            axes == letters.size() ? py::object(py::str(letters)) : py::none(),
            source.tensor.card ? streamOf(source) : py::reinterpret_borrow<py::object>(stream),
            alpha);
        if (image.view.shape.frames != 1) {
            checkCount(key, image.view.shape.frames, source);
        }
        ts::View pixels = image.view;
        const bool stays = image.tensor.card && image.tensor.card == source.tensor.card &&
                           ts::takesImageOnCard(filters.steps().back(), pixels.shape);
        if (image.tensor.card && !stays) {
            ts::Image& copy =
                copies_.emplace_back(ts::MutableView(pixels.shape, nullptr, {}), nullptr);
            withoutGil([&] { image.tensor.card->cuda.download(pixels, copy.view()); });
            pixels = copy.view();
        }
        blaming("filters", [&] { filters.withImage(key, pixels); });
    }

    std::list<Array> images_;
    std::list<ts::Image> copies_;
};

std::size_t lengthOf(char letter, const ts::ArrayShape& shape) {
    return letter == 'N' ? shape.frames
                         : static_cast<std::size_t>(letter == 'H'   ? shape.height
                                                    : letter == 'W' ? shape.width
                                                                    : shape.channels);
}

/// The axes of the source, less that of the channels if they have become one.
std::string usualAxes(const Array& source, const ts::ArrayShape& shape) {
    if (shape.channels > 1 && !source.has('C')) {
        return source.letters + 'C';
    }
    return shape.channels == 1 && source.view.shape.channels > 1 ? without(source.letters, 'C')
                                                                 : source.letters;
}

std::string namedAxes(py::handle axes, const ts::ArrayShape& shape) {
    auto letters =
        fromPackage("_options", "text")(axes, "out_axes").attr("upper")().cast<std::string>();
    const auto count = [&](char letter) { return std::ranges::count(letters, letter); };
    const auto suits = [&](char letter) {
        return count(letter) == 1 || (count(letter) == 0 && lengthOf(letter, shape) == 1);
    };
    if (count('H') != 1 || count('W') != 1 || !suits('N') || !suits('C') ||
        2 + count('N') + count('C') != std::ssize(letters)) {
        throw py::value_error("out_axes must have H and W, and N and C unless the result has only "
                              "one of those, each once");
    }
    return letters;
}

/// The usual ones if the array has those lengths, or else those with the channels first, last or
/// left out.
std::string axesThatFit(const Tensor& out, const std::string& usual, bool named,
                        const ts::ArrayShape& shape) {
    const std::string plain = without(usual, 'C');
    const std::string planar = std::string(plain).insert(plain.starts_with('N') ? 1 : 0, 1, 'C');
    const auto fits = [&](const std::string& letters) {
        return std::ranges::equal(letters, std::span(out.shape).first(out.axes),
                                  [&](char letter, std::ptrdiff_t length) {
                                      return std::cmp_equal(lengthOf(letter, shape), length);
                                  });
    };
    for (const std::string& letters :
         {usual, planar, plain + 'C', shape.channels == 1 ? plain : usual}) {
        if (fits(letters) && (!named || letters == usual)) {
            return letters;
        }
    }
    std::string wanted;
    for (const char letter : usual) {
        wanted += (wanted.empty() ? "(" : ", ") + std::to_string(lengthOf(letter, shape));
    }
    throw py::value_error("out has the shape " + out.shapeText() + ", and the result is " + wanted +
                          ") as " + usual);
}

/// Its lowest address, and the end of its highest sample.
std::pair<std::intptr_t, std::intptr_t> extentOf(const Tensor& tensor) {
    auto first = reinterpret_cast<std::intptr_t>(tensor.data);
    std::intptr_t end = first + bytesOf(*tensor.type);
    for (std::size_t axis = 0; axis < tensor.axes; ++axis) {
        const std::ptrdiff_t far =
            std::max<std::ptrdiff_t>(tensor.shape[axis] - 1, 0) * tensor.strides[axis];
        (far < 0 ? first : end) += far;
    }
    return {first, end};
}

/// The array that a result is written to: the caller's, or else a new one.
class Target {
public:
    Target(const Array& source, const ts::ArrayShape& shape, py::handle out, py::handle axes)
        : view(shape, nullptr, {}, source.view.memory) {
        const std::string letters =
            axes.is_none() ? usualAxes(source, shape) : namedAxes(axes, shape);
        out.is_none() ? allocate(letters, source.tensor.card)
                      : take(out, letters, !axes.is_none(), source);
    }

    py::object object;
    ts::MutableView view;
    /// It may share memory with the source.
    bool covers = false;

private:
    std::ptrdiff_t& strideOf(char letter) {
        ts::Strides& strides = view.strides;
        return letter == 'N'   ? strides.frame
               : letter == 'H' ? strides.row
               : letter == 'W' ? strides.pixel
                               : strides.channel;
    }

    void allocate(const std::string& letters, const std::shared_ptr<Card>& card) {
        std::array<std::size_t, Tensor::mostAxes> lengths{};
        std::ptrdiff_t stride = bytesOf(view.shape.type);
        for (std::size_t axis = letters.size(); axis-- > 0;) {
            lengths.at(axis) = lengthOf(letters[axis], view.shape);
            strideOf(letters[axis]) =
                std::exchange(stride, stride * static_cast<std::ptrdiff_t>(lengths[axis]));
        }
        // NumPy has no such type, so the package gives its bits one.
        const bool bits = view.shape.type == ts::SampleType::BF16;
        NewArray made({lengths.data(), letters.size()},
                      bits ? ts::SampleType::I16 : view.shape.type, card);
        view.data = made.data;
        object = std::move(made.object);
    }

    void take(py::handle out, const std::string& usual, bool named, const Array& source) {
        const std::shared_ptr<Card>& card = source.tensor.card;
        const Tensor& tensor = given_.emplace(out, "out", streamOf(source));
        if (!tensor.readOnly.empty()) {
            throw py::value_error("out " + tensor.readOnly.substr(0, tensor.readOnly.find(';')));
        }
        if (tensor.type != view.shape.type || (tensor.boolean && !source.tensor.boolean)) {
            throw py::type_error(std::string("out must be ") + dtypeOf(view.shape.type) +
                                 ", as the result is; a convert step changes that");
        }
        if ((tensor.card != nullptr) != (card != nullptr) ||
            (card && card->device != tensor.card->device)) {
            throw py::value_error("out must be on the device that array is on");
        }
        const auto [first, end] = extentOf(tensor);
        const auto [sourceFirst, sourceEnd] = extentOf(source.tensor);
        covers = first < sourceEnd && sourceFirst < end;
        if (covers && card &&
            (tensor.data != source.tensor.data || tensor.strides != source.tensor.strides ||
             tensor.shape != source.tensor.shape)) {
            throw py::value_error(
                "out shares memory with array; on a card, give the very same array or another");
        }
        const std::string letters = axesThatFit(tensor, usual, named, view.shape);
        for (std::size_t axis = 0; axis < letters.size(); ++axis) {
            if (tensor.strides[axis] == 0 && tensor.shape[axis] > 1 && view.shape.frames > 0) {
                throw py::value_error(
                    "out repeats its samples along an axis; give an array of its own");
            }
            strideOf(letters[axis]) = tensor.strides[axis];
        }
        view.data = tensor.data;
        object = py::reinterpret_borrow<py::object>(out);
    }

    std::optional<Tensor> given_;
};

py::object filter(py::handle array, py::handle steps, py::handle polygons, py::handle rule,
                  py::handle axes, py::handle alpha, py::handle firstFrame, py::handle threads,
                  py::handle stream, py::handle out, py::handle outAxes, py::handle progress) {
    Array source(array, "array", axes, stream, alpha);
    const Chain chain(steps, source, alpha, stream);
    std::optional<Placed> placed;
    if (!polygons.is_none()) {
        placed.emplace(polygons, rule, source, firstFrame);
    }
    if (chain.varies && source.view.firstFrame != 0) {
        throw py::value_error("first_frame cannot be given with parameters for each frame");
    }
    ts::ArrayShape shape =
        blaming("filters", [&] { return ts::filteredShape(source.view.shape, chain.filters); });
    if (placed) {
        shape = source.view.shape;
    }
    if (shape.type == ts::SampleType::BF16 && out.is_none() &&
        !fromPackage("_steps", "is_tensor")(array).cast<bool>()) {
        throw py::type_error("array is bfloat16, which this result would keep, and NumPy lacks; "
                             "convert it to float32");
    }
    Target target(source, shape, out, outAxes);
    target.view.firstFrame = source.view.firstFrame;
    ts::Device& device = source.device(threads);
    const auto work = [&](std::size_t first, std::size_t count) {
        const ts::MutableView part = target.view.slice(first, count);
        blaming("filters", [&] {
            if (!placed) {
                device.filter(source.view.slice(first, count), chain.filters, part);
                return;
            }
            device.filter(source.view.slice(first, count), {}, part);
            device.filterInside(part, chain.filters, *placed->mask);
        });
    };
    // The first frame of a piece would have none before it, and `out` may lie over a later piece.
    const auto looksBack = [](const std::string& step) {
        return step.find("previous") != std::string::npos;
    };
    source.inPieces(progress, work,
                    target.covers || std::ranges::any_of(chain.filters.steps(), looksBack));
    return std::move(target.object);
}

/// The result's height and width, and each frame's movement.
py::tuple movements(py::handle array, py::handle steps, py::handle axes, py::handle alpha,
                    py::handle stream) {
    const Array source(array, "array", axes, stream, alpha);
    const Chain chain(steps, source, alpha, stream);
    return blaming("filters", [&] {
        const ts::ArrayShape shape = ts::filteredShape(source.view.shape, chain.filters);
        return py::make_tuple(py::make_tuple(shape.height, shape.width),
                              ts::movementsOf(source.view.shape, chain.filters), source.has('N'));
    });
}

} // namespace

void bindFilters(py::module_& module) {
    FastCall<filter>::define(module, "filter",
                             {{"array", 0, numPyArrayType()},
                              {"filters", 1},
                              {"axes", 4},
                              {"alpha", 5},
                              {"threads", 7},
                              {"out", 9},
                              {"out_axes", 10}},
                             2, 2);
    module.def("movements", movements);
    module.def("parameter_kind", [](const std::string& name, const std::string& key) {
        constexpr std::array names{"number", "list", "word", "image"};
        return names.at(static_cast<std::size_t>(
            blaming("filters", [&] { return ts::parameterKind(name, key); })));
    });
}

} // namespace binding

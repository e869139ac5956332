// The calls that measure arrays.

#include <algorithm>

#include "fast_call.hpp"
#include "regions.hpp"

namespace binding {
namespace {

/// What a call found. Each column becomes an array when it is first asked for.
class Found {
public:
    /// `withChannels` is false for a result that has no such axis.
    Found(const Array& frames, bool withChannels)
        : frames_(frames.has('N') ? std::optional(frames.view.shape.frames) : std::nullopt),
          firstFrame_(frames.view.firstFrame),
          channels_(withChannels ? std::optional(frames.view.shape.channels) : std::nullopt) {}

    /// With no polygons, whole frames.
    void measure(const Array& frames, const Placed* placed, const ts::FigureRequest& request,
                 py::handle threads, py::handle progress) {
        if (placed != nullptr) {
            named_ = placed->regions;
            regions_ = placed->mask->regions();
        }
        measureUnder(frames, placed != nullptr ? &*placed->mask : nullptr, request, threads,
                     progress);
    }

    void measureByLabels(const Array& frames, const Array& labels, bool isMask,
                         const ts::FigureRequest& request, py::handle threads,
                         py::handle progress) {
        ts::Device& device = (frames.tensor.card ? frames : labels).device(threads);
        const std::shared_ptr<Card>& card = frames.tensor.card;
        if (card && isMask && labels.view.shape.frames == 1) {
            regions_ = 1;
            const ts::Mask mask = withoutGil([&] {
                return blaming(labels.argument, [&] { return device.maskFrom(labels.view); });
            });
            measureUnder(frames, &mask, request, threads, progress);
            figures_.labels = {1};
            return;
        }
        const auto work = [&](std::size_t, std::size_t) {
            figures_ = blaming(isMask ? "mask or columns" : "labels or columns", [&] {
                return device.figures(frames.view, ts::Labels{labels.view, isMask}, request).get();
            });
        };
        frames.inPieces(progress, work, true);
        regions_ = figures_.labels.size();
        if (labels.tensor.card) {
            labels.tensor.card->warn();
        }
        for (std::size_t index = 0; card && index < request.columns.size(); ++index) {
            sendColumn(index, card);
        }
    }

    py::object column(std::size_t index) {
        made_.resize(figures_.columns.size());
        if (!made_[index]) {
            NewArray array = newColumn(index, nullptr);
            made_[index] = figures_.copyColumn(index, array.data)
                               ? std::move(array.object)
                               : pastInt64(index, array.object.attr("shape"));
        }
        return made_[index];
    }

    /// As NumPy's scalar, of a result with no axes.
    [[nodiscard]] py::object onlyCell() const {
        std::uint64_t cell = 0;
        return figures_.copyColumn(0, &cell)
                   ? newScalar(ts::columnType(figures_.columns[0], figures_.type), &cell)
                   : pastInt64(0, py::tuple())[py::tuple()];
    }

    /// None for another name.
    py::object get(py::handle name) {
        const std::vector<std::string>& names = figures_.columns;
        const auto found =
            PyUnicode_Check(name.ptr()) ? std::ranges::find(names, fromText(name)) : names.end();
        return found != names.end() ? column(static_cast<std::size_t>(found - names.begin()))
                                    : py::none();
    }

    [[nodiscard]] py::list names() const { return toTexts(figures_.columns); }

    /// What names each place on each axis.
    [[nodiscard]] py::dict labels() const {
        const py::handle range = reinterpret_cast<PyObject*>(&PyRange_Type);
        py::dict axes;
        if (frames_) {
            axes["frame"] = range(firstFrame_, firstFrame_ + *frames_);
        }
        if (regions_) {
            py::list names;
            for (std::size_t index = 0; index < *regions_; ++index) {
                const std::string name = named_ ? named_->set.regions[index].name
                                                : std::to_string(figures_.labels[index]);
                names.append(toText(name.empty() ? std::to_string(index + 1) : name));
            }
            axes["region"] = names;
        }
        axes["channel"] = range(channels_.value_or(1));
        return axes;
    }

private:
    void measureUnder(const Array& frames, const ts::Mask* mask, const ts::FigureRequest& request,
                      py::handle threads, py::handle progress) {
        ts::Device& device = frames.device(threads);
        if (const std::shared_ptr<Card>& card = frames.tensor.card) {
            figures_ = {.columns = request.columns, .type = frames.view.shape.type};
            std::vector<void*> columns;
            for (std::size_t index = 0; index < request.columns.size(); ++index) {
                NewArray array = newColumn(index, card);
                columns.push_back(array.data);
                made_.push_back(std::move(array.object));
            }
            frames.inPieces(progress, [&](std::size_t, std::size_t) {
                blaming("array or columns",
                        [&] { card->cuda.figures(frames.view, mask, request, columns, cells()); });
            });
            return;
        }
        frames.inPieces(progress, [&](std::size_t first, std::size_t count) {
            const ts::View piece = frames.view.slice(first, count);
            ts::Figures found = blaming("columns", [&] {
                return (mask != nullptr ? device.figures(piece, *mask, request)
                                        : device.figures(piece, request))
                    .get();
            });
            if (first == 0) {
                figures_ = std::move(found);
                return;
            }
            figures_.values.insert(figures_.values.end(), found.values.begin(), found.values.end());
            figures_.remainders.insert(figures_.remainders.end(), found.remainders.begin(),
                                       found.remainders.end());
        });
    }

    [[nodiscard]] std::size_t cells() const {
        return frames_.value_or(1) * regions_.value_or(1) *
               static_cast<std::size_t>(channels_.value_or(1));
    }

    [[nodiscard]] NewArray newColumn(std::size_t index, const std::shared_ptr<Card>& card) const {
        std::array<std::size_t, 3> shape{};
        std::size_t axes = 0;
        for (const std::optional<std::size_t> length :
             {frames_, regions_, std::optional<std::size_t>(channels_)}) {
            if (length) {
                shape.at(axes++) = *length;
            }
        }
        return {std::span(shape).first(axes),
                ts::columnType(figures_.columns[index], figures_.type), card};
    }

    void sendColumn(std::size_t index, const std::shared_ptr<Card>& card) {
        std::vector<std::uint64_t> packed(cells());
        if (!figures_.copyColumn(index, packed.data())) {
            throw py::value_error("array has a sum that is past 64 bits, so it cannot stay on the "
                                  "card; measure a copy on the host");
        }
        NewArray array = newColumn(index, card);
        withoutGil([&] { copyBytes(*card, packed.data(), array.data, 8 * packed.size(), true); });
        made_.push_back(std::move(array.object));
    }

    /// As Python's own integers.
    [[nodiscard]] py::object pastInt64(std::size_t index, const py::object& shape) const {
        py::list sums;
        for (std::size_t at = index; at < figures_.values.size(); at += figures_.columns.size()) {
            sums.append(py::int_(py::float_(figures_.values[at])) +
                        py::int_(figures_.remainders[at]));
        }
        return py::module_::import("numpy").attr("array")(sums, "object").attr("reshape")(shape);
    }

    ts::Figures figures_;
    std::optional<std::size_t> frames_;
    std::size_t firstFrame_;
    std::optional<std::size_t> regions_;
    std::optional<int> channels_;
    std::shared_ptr<Regions> named_;
    std::vector<py::object> made_;
};

/// The base of the package's Measurements, which is far quicker to make and to index than a bound
/// class. One that was made of Python's own values has no Found.
struct FoundObject {
    PyObject head;
    Found* held;

    static py::object holding(std::unique_ptr<Found> found) {
        static PyObject* measurements = nullptr;
        if (measurements == nullptr) {
            measurements = fromPackage("_measure", "Measurements").release().ptr();
        }
        auto* type = reinterpret_cast<PyTypeObject*>(measurements);
        PyObject* made = type->tp_alloc(type, 0);
        if (made == nullptr) {
            throw py::error_already_set();
        }
        reinterpret_cast<FoundObject*>(made)->held = found.release();
        return py::reinterpret_steal<py::object>(made);
    }

    static Found& in(py::handle result) {
        Found* found = PyObject_TypeCheck(result.ptr(), base) != 0
                           ? reinterpret_cast<FoundObject*>(result.ptr())->held
                           : nullptr;
        return found != nullptr ? *found : throw py::type_error("it is no array's Measurements");
    }

    static PyObject* item(PyObject* self, PyObject* name) noexcept {
        return forPython([&] {
            Found* found = reinterpret_cast<FoundObject*>(self)->held;
            py::object column = found != nullptr ? found->get(name) : py::none();
            return column.is_none() ? py::handle(self).attr("_column")(py::handle(name)) : column;
        });
    }

    static void destroy(PyObject* self) noexcept {
        PyTypeObject* type = Py_TYPE(self);
        delete reinterpret_cast<FoundObject*>(self)->held;
        type->tp_free(self);
        Py_DECREF(type);
    }

    static py::handle makeType() {
        std::array<PyType_Slot, 3> slots{{{Py_mp_subscript, reinterpret_cast<void*>(&item)},
                                          {Py_tp_dealloc, reinterpret_cast<void*>(&destroy)},
                                          {}}};
        PyType_Spec spec{"texelscope._core.Found", sizeof(FoundObject), 0,
                         Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots.data()};
        base = reinterpret_cast<PyTypeObject*>(PyType_FromSpec(&spec));
        return base != nullptr ? reinterpret_cast<PyObject*>(base) : throw py::error_already_set();
    }

    static inline PyTypeObject* base = nullptr;
};

/// Callers seldom change their columns, so the latest are kept.
std::vector<std::string> columnsOf(py::handle columns) {
    const auto read = [&] { return fromTexts(fromPackage("_measure", "column_names")(columns)); };
    const auto isText = [](py::handle name) { return PyUnicode_Check(name.ptr()) != 0; };
    std::vector<std::string> given;
    if (isText(columns)) {
        given.push_back(fromText(columns));
    } else if ((PyList_Check(columns.ptr()) || PyTuple_Check(columns.ptr())) &&
               std::all_of(columns.begin(), columns.end(), isText)) {
        given = fromTexts(columns);
    }
    if (given.empty()) {
        return read();
    }
    static std::pair<std::vector<std::string>, std::vector<std::string>> latest;
    if (given != latest.first) {
        latest = {std::move(given), read()};
    }
    return latest.second;
}

py::object sum(py::handle array, py::handle axes, py::handle threads, py::handle stream,
               py::handle progress) {
    static const ts::FigureRequest request{{"sum"}};
    const Array frames(array, "array", axes, stream);
    Found found(frames, frames.has('C'));
    found.measure(frames, nullptr, request, threads, progress);
    return frames.letters.size() == 2 && !frames.tensor.card ? found.onlyCell() : found.column(0);
}

/// The marks of a frame have its axes, less that of the channels.
py::object axesOfMarks(const Array& frames, py::handle marks) {
    if (!frames.has('N') && frames.letters.find('H') < frames.letters.find('W')) {
        return py::none();
    }
    const py::object shape = py::getattr(marks, "shape", py::none());
    const bool oneFrame = shape.is_none() || py::len(shape) == 2;
    std::string letters = frames.letters;
    std::erase_if(letters,
                  [&](char letter) { return letter == 'C' || (letter == 'N' && oneFrame); });
    return py::str(letters);
}

/// `columns` is None or names, and `sizes` None or the ddof and a pixel's sides.
py::object measure(py::handle array, py::handle polygons, py::handle rule, py::handle mask,
                   py::handle labelled, py::handle columns, py::handle sizes, py::handle axes,
                   py::handle firstFrame, py::handle threads, py::handle stream,
                   py::handle progress) {
    static const ts::FigureRequest usual{{"count", "sum", "mean", "min", "max", "stddev"}};
    if (int{!polygons.is_none()} + int{!mask.is_none()} + int{!labelled.is_none()} > 1) {
        throw py::value_error("polygons, mask and labels exclude each other");
    }
    ts::FigureRequest own;
    if (!columns.is_none() || !sizes.is_none()) {
        own.columns = columns.is_none() ? usual.columns : columnsOf(columns);
    }
    if (!sizes.is_none()) {
        std::tie(own.ddof, own.pixelWidth, own.pixelHeight) =
            sizes.cast<std::tuple<int, double, double>>();
    }
    const ts::FigureRequest& request = own.columns.empty() ? usual : own;
    Array frames(array, "array", axes, stream);
    std::optional<Placed> placed;
    if (!polygons.is_none()) {
        placed.emplace(polygons, rule, frames, firstFrame);
    } else {
        setFirstFrame(frames, {}, firstFrame);
    }
    const bool isMask = !mask.is_none();
    const py::handle marks = isMask ? mask : labelled;
    auto made = std::make_unique<Found>(frames, true);
    Found& found = *made;
    if (marks.is_none()) {
        found.measure(frames, placed ? &*placed : nullptr, request, threads, progress);
        return FoundObject::holding(std::move(made));
    }
    const py::object sameStream = frames.tensor.card ? py::int_(frames.tensor.card->stream)
                                                     : py::reinterpret_borrow<py::object>(stream);
    const Array labels(marks, isMask ? "mask" : "labels", axesOfMarks(frames, marks), sameStream);
    found.measureByLabels(frames, labels, isMask || labels.tensor.boolean, request, threads,
                          progress);
    return FoundObject::holding(std::move(made));
}

ts::Summary summarize(py::handle array, py::handle polygons, py::handle rule, py::handle axes,
                      py::handle alpha, py::handle firstFrame, py::handle threads,
                      py::handle stream, bool histogram, py::handle progress) {
    Array frames(array, "paths", axes, stream, alpha);
    const std::shared_ptr<Regions> regions =
        polygons.is_none() ? nullptr : Regions::of(polygons, rule);
    if (regions) {
        setFirstFrame(frames, regions->set, firstFrame);
    }
    ts::Device& device = frames.device(threads);
    ts::Summary all;
    frames.inPieces(progress, [&](std::size_t first, std::size_t count) {
        all = all + blaming("polygons", [&] {
                  return device.summarize(frames.view.slice(first, count),
                                          regions ? &regions->set : nullptr, histogram);
              });
    });
    return all;
}

} // namespace

void bindFigures(py::module_& module) {
    FastCall<sum>::define(module, "sum",
                          {{"array", 0, numPyArrayType()}, {"axes", 1}, {"threads", 2}}, 1, 2);
    FastCall<measure>::define(module, "measure",
                              {{"array", 0, numPyArrayType()},
                               {"mask", 3, numPyArrayType()},
                               {"labels", 4, numPyArrayType()},
                               {"columns", 5},
                               {"axes", 7},
                               {"threads", 9}},
                              1, 1);
    module.add_object("Found", FoundObject::makeType());
    module.def("names_of", [](py::handle result) { return FoundObject::in(result).names(); });
    module.def("labels_of", [](py::handle result) { return FoundObject::in(result).labels(); });
    module.def("summarize_array", summarize);
    module.def("columns", [](bool ofFiles) {
        py::dict all;
        for (const ts::ColumnInfo& column : ofFiles ? ts::fileColumns() : ts::columns()) {
            all[toText(column.name)] = toText(column.help);
        }
        return all;
    });
}

} // namespace binding

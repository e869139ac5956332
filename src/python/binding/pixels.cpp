#include <algorithm>
#include <cmath>

#include "array.hpp"
#include "regions.hpp"

// The calls on arrays.

namespace binding {
namespace {

constexpr const char* oddLayout = "kernel for this layout";

std::vector<double> fillValues(py::handle value, const Array& image) {
    std::vector<double> values;
    const auto add = [&](py::handle number) {
        values.push_back(PyFloat_AsDouble(number.ptr()));
        if (values.back() == -1 && PyErr_Occurred() != nullptr) {
            PyErr_Clear();
            throw py::type_error("value must be a number, or one for each channel, not " +
                                 typeNameOf(number));
        }
    };
    if (PyLong_Check(value.ptr()) || PyFloat_Check(value.ptr()) || PyBytes_Check(value.ptr()) ||
        !py::isinstance<py::iterable>(value)) {
        add(value);
    } else {
        for (const py::handle each : py::tuple(py::reinterpret_borrow<py::object>(value))) {
            add(each);
        }
    }
    for (double& sample : values) {
        sample = image.tensor.kind == 'b' && sample != 0 ? 1 : sample;
    }
    return values;
}

/// False if the kernels cannot.
bool fillOnCard(const Array& image, Regions& regions, std::vector<double> values, ts::Side side) {
    const std::optional<KernelView> kernel = KernelView::of(image.view());
    const auto channels = static_cast<std::size_t>(image.shape.channels);
    if (values.size() == 1 && (image.shape.dataChannels || channels % 2 == 1)) {
        values.assign(channels, double{values.front()});
    }
    if (!kernel || (values.size() != channels && (kernel->reversed || image.shape.dataChannels))) {
        return false;
    }
    if (kernel->reversed) {
        std::ranges::reverse(values);
    }
    const ts::CudaMask mask = regions.maskFor(image.tensor.card, image.shape);
    withoutGil([&] {
        blaming("image or value",
                [&] { image.tensor.card->cuda.fill(kernel->view, mask, values, side); });
        image.settle();
    });
    return true;
}

/// False, with nothing done, for samples that the engine lacks.
bool fillPoly(py::handle target, py::handle polygons, py::handle value, py::handle rule,
              py::handle axes, bool outside, bool alpha, py::handle stream) {
    Array image(target, "image", axes, stream, alpha, true);
    if (image.tensor.readOnly) {
        throw py::value_error("image is read-only; fill a copy of it");
    }
    if (!image.tensor.sampleType()) {
        return false;
    }
    const std::vector<double> values = fillValues(value, image);
    const std::shared_ptr<Regions> regions = Regions::of(polygons, rule);
    const ts::Side side = outside ? ts::Side::Outside : ts::Side::Inside;
    if (image.tensor.card && fillOnCard(image, *regions, values, side)) {
        return true;
    }
    if (image.tensor.card) {
        image.useOnHost(oddLayout);
    }
    ts::Cpu& cpu = cpuWith(0);
    const ts::CpuMask mask = regions->maskFor(cpu, image.shape);
    LongCall(Py_None).inPieces(image.shape, [&](std::size_t first, std::size_t count) {
        blaming("value", [&] { cpu.fillArray(image.piece(first, count), mask, values, side); });
    });
    if (image.tensor.card) {
        withoutGil([&] {
            image.tensor.moveBack();
            image.settle();
        });
    }
    return true;
}

/// On the host, the target starts as zeros.
void draw(const Array& target, Regions& regions, const std::string& output) {
    if (const std::shared_ptr<Card>& card = target.tensor.card) {
        const ts::MutableCudaView view = KernelView::of(target.view()).value().view;
        const ts::CudaMask mask = regions.maskFor(card, target.shape);
        withoutGil([&] {
            output == "union"    ? card->cuda.drawUnion(view, mask, 1)
            : output == "labels" ? card->cuda.drawLabels(view, mask)
                                 : card->cuda.drawInstances(view, mask, 1);
        });
        return;
    }
    ts::Cpu& cpu = cpuWith(0);
    const ts::CpuMask mask = regions.maskFor(cpu, target.shape);
    withoutGil([&] {
        output == "union"    ? cpu.fillArray(target.view(), mask, {1})
        : output == "labels" ? cpu.fillLabels(target.view(), mask)
                             : cpu.fillInstances(target.view(), mask, 1);
    });
}

/// By frame, region, channel and column.
Block figures(const Array& array, Regions* regions, py::handle columns, int ddof, double pixelWidth,
              double pixelHeight, int threads, py::handle progress) {
    const ts::FigureRequest request{fromTexts(columns), ddof, pixelWidth, pixelHeight};
    ts::Cpu& cpu = cpuWith(threads);
    const std::optional<ts::CpuMask> mask =
        regions != nullptr ? std::optional(regions->maskFor(cpu, array.shape)) : std::nullopt;
    std::vector<double> values;
    LongCall(progress).inPieces(array.shape, [&](std::size_t first, std::size_t count) {
        ts::Figures found = blaming("columns", [&] {
            return cpu.arrayFigures(array.piece(first, count), request, mask ? &*mask : nullptr);
        });
        if (first == 0) {
            values = std::move(found.values);
        } else {
            values.insert(values.end(), found.values.begin(), found.values.end());
        }
    });
    return Block::of(std::move(values));
}

/// The records, and whether each one's channels are reversed. None if the kernels cannot.
py::object totalsOnCard(const Array& array, Regions* regions, bool sumsOnly) {
    // _cuda.py knows their fields.
    static_assert(sizeof(ts::ChannelSum) == 32 && sizeof(ts::ChannelStatistics) == 56);
    const std::optional<KernelView> kernel = KernelView::of(array.view());
    if (!kernel) {
        return py::none();
    }
    const std::shared_ptr<Card>& card = array.tensor.card;
    const std::optional<ts::CudaMask> mask =
        regions != nullptr ? std::optional(regions->maskFor(card, array.shape)) : std::nullopt;
    const std::size_t count = array.shape.frames * (mask ? mask->regions() : 1) *
                              static_cast<std::size_t>(array.shape.channels);
    CardMemory records = withoutGil([&] {
        CardMemory memory = CardMemory::on(
            card, count * (sumsOnly ? sizeof(ts::ChannelSum) : sizeof(ts::ChannelStatistics)));
        void* into = memory.buffer.data();
        blaming("array", [&] {
            auto* statistics = static_cast<ts::ChannelStatistics*>(into);
            sumsOnly ? card->cuda.sum(kernel->view, static_cast<ts::ChannelSum*>(into), count)
            : mask   ? card->cuda.measure(kernel->view, *mask, statistics, count)
                     : card->cuda.measure(kernel->view, statistics, count);
        });
        array.settle();
        return memory;
    });
    return py::make_tuple(std::move(records), kernel->reversed);
}

/// With regions, the target has the source's shape.
void filter(const Array& source, py::handle steps, const Array& target, Regions* regions,
            int threads, py::handle progress) {
    const ts::FilterChain chain = fromTexts(steps);
    ts::Cpu& cpu = cpuWith(threads);
    const std::optional<ts::CpuMask> mask =
        regions != nullptr ? std::optional(regions->maskFor(cpu, source.shape)) : std::nullopt;
    LongCall(progress).inPieces(source.shape, [&](std::size_t first, std::size_t count) {
        blaming("filters", [&] {
            cpu.filterArray(source.piece(first, count), mask ? ts::FilterChain() : chain,
                            target.piece(first, count));
            if (mask) {
                cpu.filterArrayInside(target.piece(first, count), chain, *mask);
            }
        });
    });
}

std::shared_ptr<Regions> findObjects(const Array& frame, py::handle spec) {
    const std::string text = fromText(spec);
    const Notices notices;
    ts::Cpu& cpu = cpuWith(0);
    ts::RegionSet found = withoutGil([&] {
        return blaming("method",
                       [&] { return cpu.findObjects(frame.view(), text, notices.listener()); });
    });
    notices.warn();
    return std::make_shared<Regions>(std::move(found));
}

ts::Summary summarizeArray(const Array& array, Regions* regions, int threads, py::handle progress) {
    ts::Cpu& cpu = cpuWith(threads);
    ts::Summary all;
    LongCall(progress).inPieces(array.shape, [&](std::size_t first, std::size_t count) {
        all = all + blaming("polygons", [&] {
                  return cpu.summarize(array.piece(first, count),
                                       regions != nullptr ? &regions->set : nullptr);
              });
    });
    return all;
}

} // namespace

void bindPixels(py::module_& module) {
    module.def("fill_poly", fillPoly);
    module.def("draw", draw);
    module.def("figures", figures);
    module.def("totals_on_card", totalsOnCard);
    module.def("filter", filter);
    module.def("filtered_channels", [](const Array& source, py::handle steps) {
        return blaming("filters",
                       [&] { return ts::filteredShape(source.shape, fromTexts(steps)).channels; });
    });
    module.def("find_objects", findObjects);
    module.def("summarize_array", summarizeArray);
    module.def("columns", [](bool ofFiles) {
        py::dict all;
        for (const ts::ColumnInfo& column : ofFiles ? ts::fileColumns() : ts::columns()) {
            all[toText(column.name)] = toText(column.help);
        }
        return all;
    });
}

} // namespace binding

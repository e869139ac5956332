#include "array.hpp"
#include "files.hpp"
#include "regions.hpp"

namespace binding {
namespace {

ts::BatchOptions batchOptionsOf(py::handle batch, const Notices& notices) {
    ts::BatchOptions options{.read = readOptionsOf(batch.attr("read"), notices),
                             .filters = fromTexts(batch.attr("filters")),
                             .regionFile = fromText(batch.attr("region_file")),
                             .regionOptions = {.mask = batch.attr("mask").cast<bool>()},
                             .named = namedOptionsOf(batch.attr("named")),
                             .histogram = batch.attr("histogram").cast<bool>()};
    if (const py::object regions = batch.attr("regions"); !regions.is_none()) {
        options.regions = regions.cast<const Regions&>().set;
    }
    return options;
}

/// Runs `work(inputs, options)` for a Batch of _options.py. Returns its result and the failures.
template <typename Work> auto runBatch(py::handle batch, py::handle progress, const Work& work) {
    const Notices notices;
    const ts::Inputs inputs = inputsOf(batch.attr("inputs"));
    ts::BatchOptions options = batchOptionsOf(batch, notices);
    std::vector<std::string> failures;
    if (batch.attr("go_on").cast<bool>()) {
        options.failed = [&, notify = notices.listener()](const std::string& line) {
            failures.push_back(line);
            notify(line);
        };
    }
    const py::object tiles = batch.attr("tiles");
    std::string part;
    if (!tiles.is_none()) {
        for (const py::handle bytes : tiles.attr("parts")) {
            options.tiles.known.push_back(bytes.cast<std::string>());
        }
        if (const py::object only = tiles.attr("only"); !only.is_none()) {
            std::tie(options.tiles.part, options.tiles.parts) =
                only.cast<std::pair<std::size_t, std::size_t>>();
            options.tiles.made = [&part](std::string bytes) { part = std::move(bytes); };
        }
    }
    auto result = [&] {
        LongCall call(progress, &notices);
        ts::BatchProgress latest;
        options.progress = [&](const ts::BatchProgress& now) { latest = now; };
        options.cancelled = [&] {
            call.poll(latest);
            return false;
        };
        auto found = work(inputs, options);
        latest.inputs = latest.inputsDone;
        call.poll(latest, true);
        return found;
    }();
    if (options.tiles.made) {
        tiles.attr("parts").attr("append")(py::bytes(part));
    }
    return std::pair(std::move(result), toTexts(failures));
}

py::tuple summarizeFiles(py::handle batch, py::handle progress) {
    const auto [summary, failures] = runBatch(batch, progress, ts::summarize);
    return py::make_tuple(summary, failures);
}

py::tuple partsOf(ts::FileFigures found) {
    return py::make_tuple(toTexts(found.columns), toTexts(found.texts),
                          Block::of(std::move(found.rows)), Block::of(std::move(found.values)),
                          Block::of(std::move(found.remainders)), found.integers);
}

py::tuple measureFiles(py::handle batch, py::handle columns, int ddof, py::handle progress) {
    const std::vector<std::string> names = fromTexts(columns);
    auto [found, failures] =
        runBatch(batch, progress, [&](const ts::Inputs& inputs, const ts::BatchOptions& options) {
            return ts::measureFiles(inputs, names, options, ddof);
        });
    return py::make_tuple(partsOf(std::move(found)), failures);
}

/// `work(device, options)` sees all of the frames at once.
template <typename Work> void runOnFrames(const Array& frames, py::handle batch, const Work& work) {
    const Notices notices;
    const ts::BatchOptions options = batchOptionsOf(batch, notices);
    const int threads = options.read.threads;
    ts::Device& device = frames.device(threads > 0 ? py::object(py::int_(threads)) : py::none());
    frames.inPieces(
        Py_None, [&](std::size_t, std::size_t) { work(device, options); }, true);
    notices.warn();
}

std::shared_ptr<Regions> findRegions(py::handle array, py::handle batch, py::handle axes,
                                     py::handle alpha, py::handle stream) {
    const Array frame(array, "array", axes, stream, alpha);
    if (frame.view.shape.frames != 1) {
        throw py::value_error("array has " + std::to_string(frame.view.shape.frames) +
                              " frames; give one");
    }
    ts::RegionSet found;
    runOnFrames(frame, batch, [&](ts::Device& device, const ts::BatchOptions& options) {
        found = device.findRegions(frame.view, options);
    });
    return std::make_shared<Regions>(std::move(found));
}

py::tuple measureRegions(py::handle array, py::handle batch, py::handle columns, int ddof,
                         py::handle axes, std::size_t firstFrame, py::handle stream) {
    Array frames(array, "array", axes, stream);
    frames.view.firstFrame = firstFrame;
    const std::vector<std::string> names = fromTexts(columns);
    ts::FileFigures found;
    runOnFrames(frames, batch, [&](ts::Device& device, const ts::BatchOptions& options) {
        found = device.measureRegions(frames.view, names, options, ddof);
    });
    return partsOf(std::move(found));
}

py::list rowsOf(const ts::Summary& summary, int ddof) {
    py::list rows;
    for (const ts::SummaryRow& row : summary.rows(ddof)) {
        const py::object sum =
            ts::isFloating(row.type)
                ? py::object(py::float_(row.sum))
                : (py::int_(static_cast<std::int64_t>(row.integerSumHigh)) << py::int_(64)) +
                      py::int_(row.integerSum);
        rows.append(py::make_tuple(toText(row.region), dtypeOf(row.type), row.channel, row.frames,
                                   row.count, sum, row.mean, row.min, row.max, row.stddev));
    }
    return rows;
}

py::list histogramsOf(const ts::Summary& summary) {
    py::list rows;
    for (std::vector<ts::ValueCount>& row : summary.histograms()) {
        rows.append(Block::of(std::move(row)));
    }
    return rows;
}

} // namespace

void bindBatches(py::module_& module) {
    using ts::Summary;
    py::class_<Summary>(module, "Summary")
        .def(py::init())
        .def("add", [](const Summary& one, const Summary& other) { return one + other; })
        .def("equals", [](const Summary& one, const Summary& other) { return one == other; })
        .def("rows", rowsOf)
        .def("histograms", histogramsOf)
        .def("percentiles", [](const Summary& summary,
                               double percent) { return Block::of(summary.percentiles(percent)); })
        .def("inputs_failed", &Summary::inputsFailed)
        .def("notices", [](const Summary& summary) { return toTexts(summary.notices()); })
        .def("to_text", [](const Summary& summary) { return py::bytes(summary.toText()); })
        .def("save", [](const Summary& summary, const std::string& path) {
            withoutGil([&] { summary.save(path); });
        });
    module.def("parse_summary", Summary::fromText);
    module.def("load_summary", [](const std::string& path) {
        return withoutGil([&] { return Summary::load(path); });
    });
    module.def("summarize_files", summarizeFiles);
    module.def("measure_files", measureFiles);
    module.def("count_tile_parts",
               [](py::handle batch) { return runBatch(batch, Py_None, ts::countTileParts).first; });
    module.def("find_regions", findRegions);
    module.def("measure_regions", measureRegions);
}

} // namespace binding

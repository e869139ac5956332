#include "files.hpp"

#include "array.hpp"
#include "regions.hpp"

namespace binding {
namespace {

/// One of the library's objects, with the notices that it gives as it is used.
template <typename Object> struct Noticing {
    Noticing(Object opened, Notices given) : object(std::move(opened)), notices(std::move(given)) {}
    Noticing(const Noticing&) = default;
    Noticing& operator=(const Noticing&) = delete;
    ~Noticing() {
        if (inherited()) {
            // It would wait for a decoder's threads, which are the parent's.
            std::ignore = new (std::nothrow) Object(object);
        }
    }

    /// From the parent of a fork, with which it shares a place in the file.
    [[nodiscard]] bool inherited() const { return forks != forksSoFar(); }

    template <typename Work> auto use(const Work& work) const {
        auto result = withoutGil(work);
        notices.warn();
        return result;
    }

    Object object;
    Notices notices;
    int forks = forksSoFar();
};

using OpenStack = Noticing<ts::Stack>;
using OpenInputs = Noticing<ts::InputReader>;
using OpenRegions = Noticing<ts::RegionFile>;

template <typename Open> auto openWith(const Notices& notices, const Open& open) {
    Noticing<decltype(open())> opened{withoutGil(open), notices};
    notices.warn();
    return opened;
}

py::tuple describeShape(const ts::ArrayShape& shape) {
    return py::make_tuple(shape.frames, shape.height, shape.width, shape.channels,
                          dtypeOf(shape.type), shape.dataChannels);
}

py::tuple describeStack(const OpenStack& stack) {
    const ts::StackInfo& info = stack.object.info();
    py::list levels;
    for (const auto& [width, height] : info.levels) {
        levels.append(py::make_tuple(height, width));
    }
    return py::make_tuple(toText(info.path), describeShape(info.shape), info.uniform, info.depth,
                          info.timePoints, py::make_tuple(info.pixelWidth, info.pixelHeight),
                          toText(info.unit),
                          info.interval ? py::object(py::float_(*info.interval)) : py::none(),
                          toTexts(info.channelNames), levels);
}

py::tuple asBlock(const ts::DecodedFrame& frame) {
    return py::make_tuple(
        Block{frame.owner, frame.view.data, static_cast<std::size_t>(frame.view.strides.frame)},
        describeShape(frame.view.shape));
}

py::tuple readFrame(const OpenStack& stack, std::size_t index) {
    return asBlock(stack.use([&] { return stack.object.read(index); }));
}

py::tuple readWindow(const OpenStack& stack, std::size_t index, int x, int y, int width,
                     int height) {
    return asBlock(stack.use([&] { return stack.object.read(index, x, y, width, height); }));
}

void readRun(const OpenStack& stack, std::size_t start, const py::buffer& packed,
             py::handle progress) {
    const py::buffer_info into = packed.request(true);
    ts::ArrayShape shape = stack.object.info().shape;
    shape.frames = static_cast<std::size_t>(into.shape.at(0));
    const auto frameBytes = static_cast<std::size_t>(ts::packedStrides(shape).frame);
    const auto room = static_cast<std::size_t>(into.size * into.itemsize);
    LongCall(progress, &stack.notices).inPieces(shape, [&](std::size_t first, std::size_t count) {
        stack.object.readInto(start + first, count,
                              static_cast<std::byte*>(into.ptr) + first * frameBytes,
                              room - first * frameBytes);
    });
    stack.notices.warn();
}

/// `parts` are arrays, which have `frames` in all.
void writeStack(const std::string& path, py::handle parts, std::size_t frames, py::handle how) {
    const Notices notices;
    const ts::WriteOptions options{.interval =
                                       how.attr("interval").is_none()
                                           ? std::nullopt
                                           : std::optional(how.attr("interval").cast<double>()),
                                   .pixelSize = fromText(how.attr("pixel_size")),
                                   .channelNames = fromTexts(how.attr("channel_names")),
                                   .threads = threadsOr(how.attr("threads").cast<int>()),
                                   .notice = notices.listener()};
    std::optional<ts::StackWriter> writer;
    for (const py::handle part : parts) {
        const Array array(part, "array", how.attr("axes"), Py_None, how.attr("alpha"));
        if (!writer) {
            ts::ArrayShape shape = array.view.shape;
            shape.frames = frames;
            withoutGil([&] { writer.emplace(path, shape, options); });
        }
        ts::Device& device = array.device();
        array.inPieces(Py_None, [&](std::size_t first, std::size_t count) {
            ts::View some = array.view.slice(first, count);
            std::vector<std::byte> copy;
            if (some.memory != ts::Memory::Host) {
                const ts::Strides strides = ts::packedStrides(some.shape);
                copy.resize(count * static_cast<std::size_t>(strides.frame));
                const ts::MutableView packed(some.shape, copy.data(), strides, ts::Memory::Host);
                device.download(some, packed);
                some = packed;
            }
            writer->append(some);
        });
    }
    withoutGil([&] { writer.value().finish(); });
    notices.warn();
}

py::object nextInput(OpenInputs& inputs) {
    if (inputs.inherited()) {
        throw std::runtime_error("these images were opened before a fork; call images() in each "
                                 "worker, with a shard of its own");
    }
    std::optional<ts::Stack> stack = inputs.use([&] { return inputs.object.next(); });
    return stack ? py::cast(OpenStack{std::move(*stack), inputs.notices}) : py::none();
}

std::shared_ptr<Regions> regionsFor(const OpenRegions& file, py::handle image, int height,
                                    int width, std::size_t frame, std::size_t frames,
                                    py::handle imageId) {
    const ts::RegionTarget target{fromText(image), width, height, frame, frames, fromText(imageId)};
    return std::make_shared<Regions>(file.use([&] { return file.object.regionsFor(target); }));
}

py::list imagesOf(const OpenRegions& file) {
    py::list all;
    for (const ts::RegionTarget& image : file.use([&] { return file.object.images(); })) {
        all.append(py::make_tuple(toText(image.image), toText(image.imageId)));
    }
    return all;
}

void writeRegionFile(const std::string& path, const Regions& regions, const std::string& format,
                     bool keepPixels) {
    const Notices notices;
    withoutGil(
        [&] { ts::writeRegions(path, regions.set, format, notices.listener(), keepPixels); });
    notices.warn();
}

} // namespace

ts::NamedOptions namedOptionsOf(py::handle pairs) {
    ts::NamedOptions named;
    for (const py::handle pair : pairs) {
        named.emplace_back(fromText(pair[py::int_(0)]), fromText(pair[py::int_(1)]));
    }
    return named;
}

ts::ReadOptions readOptionsOf(py::handle options, const Notices& notices) {
    return {.threads = threadsOr(options.attr("threads").cast<int>()),
            .notice = notices.listener(),
            .named = namedOptionsOf(options.attr("named"))};
}

ts::Inputs inputsOf(py::handle inputs) {
    ts::Inputs all{{},
                   fromTexts(inputs.attr("include")),
                   fromTexts(inputs.attr("exclude")),
                   inputs.attr("shard").cast<std::size_t>(),
                   inputs.attr("shards").cast<std::size_t>()};
    const py::bytes packed = inputs.attr("paths");
    for (std::string_view rest = packed; !rest.empty();) {
        const std::size_t end = std::min(rest.find('\0'), rest.size() - 1);
        all.paths.emplace_back(rest.substr(0, end));
        rest.remove_prefix(end + 1);
    }
    if (const std::string_view others = py::bytes(inputs.attr("elsewhere")); !others.empty()) {
        all.takenElsewhere = [others](const std::string& path) {
            const std::string entry = path + '\0';
            return others.starts_with(entry) || others.find('\0' + entry) != std::string_view::npos;
        };
    }
    return all;
}

void bindFiles(py::module_& module) {
    py::class_<OpenStack>(module, "Stack")
        .def("inherited", &OpenStack::inherited)
        .def("describe", describeStack)
        .def("read", readFrame)
        .def("read_window", readWindow)
        .def("read_run", readRun);
    module.def("open_stack", [](const std::string& path, py::handle options) {
        const Notices notices;
        const ts::ReadOptions read = readOptionsOf(options, notices);
        return openWith(notices, [&] { return ts::Stack::open(path, read); });
    });
    module.def("decode_stack", [](const py::buffer& content, py::handle options) {
        const Notices notices;
        const ts::ReadOptions read = readOptionsOf(options, notices);
        const py::buffer_info bytes = content.request();
        return openWith(notices, [&] {
            return ts::Stack::decode(bytes.ptr, static_cast<std::size_t>(bytes.size), read);
        });
    });
    module.def("write_stack", writeStack);
    py::class_<OpenInputs>(module, "InputReader").def("next", nextInput);
    module.def("open_inputs", [](py::handle given, py::handle options) {
        const Notices notices;
        const ts::Inputs inputs = inputsOf(given);
        const ts::ReadOptions read = readOptionsOf(options, notices);
        return openWith(notices, [&] { return ts::InputReader(inputs, read); });
    });
    module.def("list_inputs", [](py::handle given, py::handle options) {
        const ts::Inputs inputs = inputsOf(given);
        const ts::ReadOptions read = readOptionsOf(options, {});
        return py::bytes(withoutGil([&] {
            std::string packed;
            for (const std::string& path : ts::listInputs(inputs, read)) {
                packed.append(path) += '\0';
            }
            return packed;
        }));
    });
    py::class_<OpenRegions>(module, "RegionFile")
        .def("regions_for", regionsFor)
        .def("images", imagesOf);
    module.def("named_options", [] {
        py::dict all;
        for (const ts::OptionInfo& option : ts::namedOptions()) {
            all[toText(option.keyword)] =
                py::make_tuple(static_cast<int>(option.scope), option.takesValue, option.repeats);
        }
        return all;
    });
    module.def("open_regions", [](const std::string& path, bool mask, py::handle named) {
        const Notices notices;
        const ts::RegionOptions forFile{
            .mask = mask, .notice = notices.listener(), .named = namedOptionsOf(named)};
        return openWith(notices, [&] { return ts::RegionFile::open(path, forFile); });
    });
    module.def("write_regions", writeRegionFile);
}

} // namespace binding

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "io/image/color_tags.hpp"
#include "io/image/exr/attributes.hpp"
#include "io/image/exr/layout.hpp"
#include "io/image/format.hpp"
#include "io/image/samples.hpp"
#include "io/module.hpp"

namespace txs::io {
namespace {

const ExrModule& exrModule() try {
    static const auto* const module =
        static_cast<const ExrModule*>(loadModule("exr", "OpenEXR's library"));
    return *module;
} catch (const Error& error) {
    throw BadImage(error.what());
}

class ExrFile final : public Decoder {
public:
    ExrFile(InputFile&& input, const ReadOptions& options) : Decoder(std::move(input), options) {
        checkExrAttributes(file());
        withReader([&](ExrReader& reader) { parts_ = reader.parts(); });
        layout_ = exrLayout(parts_);
        ImageInfo stored{.format = checkedArea(parts_[0].display.size(), layout_.channels, options),
                         .extension = ".exr",
                         .metadata = {.channels = layout_.labels}};
        stored.format.dataChannels = !layout_.picture;
        stored.format.type = layout_.type;
        if (!parts_[0].chromaticities.empty()) {
            stored.metadata.colorTags.push_back({"exr:chromaticities", parts_[0].chromaticities});
        }
        // A small data window may well lie in a large picture, but not in any that is claimed.
        if (stored.format.bytes() > std::size_t{1} << 30) {
            requirePlausible(stored.format.bytes(), file().size());
        }
        for (std::size_t part = 0; part < parts_.size(); ++part) {
            if (isRead(part)) {
                checkPart(parts_[part], options);
                stored.lossy = stored.lossy || parts_[part].lossy || layout_.chroma;
            }
        }
        for (const std::string& warning : layout_.warnings) {
            warnOnce(warning);
        }
        publish(stored);
    }

private:
    static ImageFormat checkedArea(Size size, std::size_t channels, const ReadOptions& options) {
        return checkedFormat(static_cast<std::uint64_t>(size.width),
                             static_cast<std::uint64_t>(size.height), channels, SampleType::F32,
                             options.maxPixels);
    }

    [[nodiscard]] bool isRead(std::size_t part) const {
        return !layout_.slots[part].empty() || (layout_.chroma && part == 0);
    }

    void checkPart(const ExrPart& part, const ReadOptions& options) {
        // The library holds one whole tile, however little of it is in the data window.
        for (const Size size : {part.data.size(), part.tile}) {
            if (size.area() > 0) {
                requirePlausible(checkedArea(size, part.channels.size(), options).bytes() / 2,
                                 file().size());
            }
        }
        const Rect shown = intersect(part.data, part.display);
        const auto warnOf = [&](std::string_view outcome) {
            warnOnce(fmt::format("its data window is {}x{} at {},{} of a {}x{} display window; {}",
                                 part.data.width, part.data.height, part.data.x - part.display.x,
                                 part.data.y - part.display.y, part.display.width,
                                 part.display.height, outcome));
        };
        if (shown != part.display) {
            warnOf("the pixels that it does not cover are read as 0");
        }
        if (shown != part.data) {
            warnOf("the pixels outside the display window are left out");
        }
    }

    /// Each use has a reader of its own, so threads share nothing.
    void withReader(const std::function<void(ExrReader&)>& use) {
        try {
            use(*exrModule().open([this](std::uint64_t offset, std::size_t count, void* into) {
                if (offset > file().size() || count > file().size() - offset) {
                    failTruncated();
                }
                file().read(offset, count, into);
            }));
        } catch (const BadExr& bad) {
            failDamaged(printableExcerpt(bad.what()));
        }
    }

    void decode(std::size_t, Image& into) override {
        if (layout_.type != SampleType::F64) {
            readWords(storedFormat(), into);
            return;
        }
        Image words;
        readWords(storedFormat().retyped(SampleType::F32), words);
        into.reset(storedFormat());
        convertSamples(words.view(), into.view());
        const std::span<const std::uint32_t> wholes = words.samples<std::uint32_t>();
        for (const std::vector<ExrSlot>& slots : layout_.slots) {
            for (const ExrSlot& slot : slots) {
                for (auto at = static_cast<std::size_t>(slot.index);
                     slot.channel.whole && at < wholes.size(); at += layout_.channels) {
                    into.samples<double>()[at] = wholes[at];
                }
            }
        }
    }

    void readWords(const ImageFormat& format, Image& into) {
        into.reset(format);
        if (std::ranges::any_of(parts_, [](const ExrPart& of) { return of.data != of.display; })) {
            std::ranges::fill(into.samples<float>(), 0.0F);
        }
        withReader([&](ExrReader& reader) {
            for (std::size_t part = 0; part < parts_.size(); ++part) {
                if (isRead(part)) {
                    readPart(reader, part, into.view());
                }
            }
        });
    }

    void readPart(ExrReader& reader, std::size_t index, MutableImageView frame) const {
        const ExrPart& part = parts_[index];
        std::vector<ExrSlot> slots = layout_.slots[index];
        const auto readInto = [&](MutableImageView data) {
            layout_.chroma ? reader.readColors(data) : reader.read(index, slots, data);
        };
        const Rect shown = intersect(part.data, part.display);
        if (shown.empty()) {
            return;
        }
        const MutableImageView to = frame.crop(shown.moved(-part.display.x, -part.display.y));
        if (shown == part.data) {
            readInto(to);
            return;
        }
        // A part's channels are neighbours in the frame.
        const int first = layout_.chroma ? 0 : slots.front().index;
        for (ExrSlot& slot : slots) {
            slot.index -= first;
        }
        const int count = layout_.chroma ? to.format.channels : static_cast<int>(slots.size());
        Image whole({part.data.width, part.data.height, count, SampleType::F32});
        readInto(whole.view());
        const ImageView from = whole.view().crop(shown.moved(-part.data.x, -part.data.y));
        for (int y = 0; y < shown.height; ++y) {
            copyStrided(from.row(y), from.format.pixelBytes(), to.row<float>(y) + first,
                        to.format.pixelBytes(), from.format.pixelBytes(),
                        static_cast<std::size_t>(shown.width));
        }
    }

    std::vector<ExrPart> parts_;
    ExrLayout layout_;
};

std::unique_ptr<ImageFile> openExr(InputFile&& file, const ReadOptions& options) {
    return std::make_unique<ExrFile>(std::move(file), options);
}

/// One channel of doubles, as floats or else as integers. False if either would change a sample.
bool narrowChannel(ImageView doubles, int channel, bool whole, MutableImageView words) {
    const int step = doubles.format.channels;
    for (int y = 0; y < doubles.format.height; ++y) {
        for (int at = channel; at < doubles.format.width * step; at += step) {
            const double value = doubles.row<double>(y)[at];
            const double kept =
                whole ? double(words.row<std::uint32_t>(y)[at] = toSample<std::uint32_t>(value))
                      : double(words.row<float>(y)[at] = static_cast<float>(value));
            if (kept != value && !std::isnan(kept)) {
                return false;
            }
        }
    }
    return true;
}

void encodeExrFrame(ImageView frame, FramePlace place, ByteSink& out) try {
    const SampleType type = frame.format.type;
    ExrPart part{.chromaticities =
                     std::string(findColorTag(place.described(), "exr:chromaticities"))};
    for (std::string& name : exrChannelNames(frame.format, place.described().channels)) {
        part.channels.push_back({std::move(name), type == SampleType::U32});
    }
    Image words;
    if (type == SampleType::F16) {
        words = Image::copyOf(frame, SampleType::F32);
    } else if (type == SampleType::F64) {
        words.reset(frame.format.retyped(SampleType::F32));
        for (int index = 0; ExrChannel & channel : part.channels) {
            channel.whole = !narrowChannel(frame, index, false, words.view());
            if (channel.whole && !narrowChannel(frame, index, true, words.view())) {
                throw BadExr("its floats have only 32 bits");
            }
            ++index;
        }
    }
    out.put(exrModule().encode(words.empty() ? frame : ImageView(words.view()), part));
} catch (const BadExr& bad) {
    throw BadImage(fmt::format("OpenEXR cannot hold this image ({}); use .tif or .npy",
                               printableExcerpt(bad.what())));
}

} // namespace

FileFormat exrFormat() {
    return {.name = "OpenEXR",
            .extensions = ".exr",
            .signature = "\x76\x2F\x31\x01",
            .open = openExr,
            .encodings = {{.encode = encodeExrFrame, .sampleTypes = "u32 f16 f32 f64"}},
            .linear = true};
}

} // namespace txs::io

#include <algorithm>

#include <fmt/core.h>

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
    ExrFile(InputFile&& input, const ReadOptions& options)
        : Decoder(std::move(input), options), word_(options.word) {
        checkExrAttributes(file());
        withReader([&](ExrReader& reader) { parts_ = reader.parts(); });
        layout_ = exrLayout(parts_);
        ImageInfo stored{.format = checkedArea(parts_[0].display.size(), layout_.channels, options),
                         .extension = ".exr",
                         .metadata = {.channels = layout_.labels}};
        stored.format.dataChannels = !layout_.picture;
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
        into.reset(storedFormat());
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
        for (const std::vector<ExrSlot>& slots : layout_.slots) {
            for (const ExrSlot& slot : slots) {
                if (slot.channel.whole || word_) {
                    convertChannel(slot, into);
                }
            }
        }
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

    void convertChannel(const ExrSlot& slot, Image& frame) {
        using Kind = StoredType::Kind;
        const StoredType type{slot.channel.whole ? Kind::Unsigned : Kind::Float, 4, false, word_};
        const auto width = static_cast<std::size_t>(frame.format().width);
        const std::size_t pixelBytes = frame.format().pixelBytes();
        std::vector<std::uint8_t> stored(4 * width);
        std::vector<std::byte> converted(4 * width);
        bool exact = true;
        for (int y = 0; y < frame.format().height; ++y) {
            float* row = frame.view().row<float>(y) + slot.index;
            copyStrided(row, pixelBytes, stored.data(), 4, 4, width);
            exact = convertSamples(stored.data(), type, width, converted.data()) && exact;
            copyStrided(converted.data(), 4, row, pixelBytes, 4, width);
        }
        if (!exact) {
            warnOnce(type.lossWarning());
        }
    }

    std::optional<SampleWord> word_;
    std::vector<ExrPart> parts_;
    ExrLayout layout_;
};

std::unique_ptr<ImageFile> openExr(InputFile&& file, const ReadOptions& options) {
    return std::make_unique<ExrFile>(std::move(file), options);
}

void encodeExrFrame(ImageView frame, FramePlace place, ByteSink& out) try {
    const std::vector<ChannelLabel> none;
    out.put(exrModule().encode(
        frame, exrChannelNames(frame.format, place.metadata ? place.metadata->channels : none)));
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
            .encodings = {{.encode = encodeExrFrame, .sampleTypes = "f32"}},
            .linear = true};
}

} // namespace txs::io

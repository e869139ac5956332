#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <exception>
#include <new>
#include <optional>
#include <utility>

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfOutputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfStringVectorAttribute.h>

#include "io/image/exr/codec.hpp"

namespace txs::io {
namespace {

/// A file keeps its channels by name, so their order needs an attribute.
constexpr const char* orderAttribute = "channelOrder";
/// The callers have threads of their own, and a limit on them.
constexpr int noThreads = 0;

/// The library rewords or swallows what a stream throws, so the first failure is kept.
class CallbackStream final : public Imf::IStream {
public:
    explicit CallbackStream(ExrModule::Read read) : Imf::IStream(""), read_(std::move(read)) {}

    bool read(char* into, int count) override {
        try {
            read_(position_, static_cast<std::size_t>(count), into);
        } catch (...) {
            failure_ = failure_ ? failure_ : std::current_exception();
            throw;
        }
        position_ += static_cast<std::uint64_t>(count);
        return true;
    }
    std::uint64_t tellg() override { return position_; }
    void seekg(std::uint64_t position) override { position_ = position; }

    [[nodiscard]] const std::exception_ptr& failure() const { return failure_; }

private:
    ExrModule::Read read_;
    std::uint64_t position_ = 0;
    std::exception_ptr failure_;
};

/// In a catch block.
[[noreturn]] void rethrowAsBadExr(const std::exception_ptr& cause = {}) {
    if (cause) {
        std::rethrow_exception(cause);
    }
    try {
        throw;
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& error) {
        // The cause follows a sentence that names the stream.
        const std::string_view text = error.what();
        const std::size_t name = text.rfind("\"\". ");
        throw BadExr(std::string(text.substr(name == std::string_view::npos ? 0 : name + 4)));
    }
}

/// The library has checked that the corners are in order, and within half of an int.
Rect rectOf(const Imath::Box2i& box) {
    return {box.min.x, box.min.y, box.max.x - box.min.x + 1, box.max.y - box.min.y + 1};
}

ExrPart partOf(const Imf::Header& header) {
    ExrPart part{.name = header.hasName() ? header.name() : "",
                 .deep = header.hasType() && Imf::isDeepData(header.type()),
                 .lossy = header.compression() > Imf::PIZ_COMPRESSION,
                 .data = rectOf(header.dataWindow()),
                 .display = rectOf(header.displayWindow())};
    if (header.hasTileDescription()) {
        const auto side = [](unsigned size) { return static_cast<int>(std::min(size, 1U << 30)); };
        part.tile = {side(header.tileDescription().xSize), side(header.tileDescription().ySize)};
    }
    for (auto each = header.channels().begin(); each != header.channels().end(); ++each) {
        const Imf::Channel& channel = each.channel();
        part.channels.push_back({each.name(), channel.type == Imf::UINT,
                                 channel.xSampling != 1 || channel.ySampling != 1});
    }
    if (const auto* order = header.findTypedAttribute<Imf::StringVectorAttribute>(orderAttribute)) {
        part.order = order->value();
    }
    if (Imf::hasChromaticities(header)) {
        part.chromaticities.assign(reinterpret_cast<const char*>(&Imf::chromaticities(header)),
                                   sizeof(Imf::Chromaticities));
    }
    return part;
}

class LibraryReader final : public ExrReader {
public:
    explicit LibraryReader(ExrModule::Read read) : stream_(std::move(read)) {
        // A file that is still being written has gaps in its table of chunks, and is not mended.
#if OPENEXR_VERSION_MAJOR * 100 + OPENEXR_VERSION_MINOR >= 303
        // Unless it has a handler, the library prints each error as well as throwing it.
        const auto context =
            Imf::ContextInitializer()
                .setInputStream(&stream_)
                .disableChunkReconstruction(true)
                .setErrorHandler([](exr_const_context_t, exr_result_t, const char*){});
        guarded([&] { file_.emplace("", context, noThreads); });
#else
        guarded([&] { file_.emplace(stream_, noThreads, false); });
#endif
    }

    [[nodiscard]] std::vector<ExrPart> parts() const override {
        std::vector<ExrPart> all;
        for (int part = 0; part < file_->parts(); ++part) {
            if (!file_->partComplete(part)) {
                throw BadExr("some of its pixels were never written");
            }
            all.push_back(partOf(file_->header(part)));
        }
        return all;
    }

    void read(std::size_t part, std::span<const ExrSlot> slots, MutableImageView into) override {
        guarded([&] {
            Imf::InputPart input(*file_, static_cast<int>(part));
            const Imath::Box2i window = input.header().dataWindow();
            Imf::FrameBuffer buffer;
            for (const ExrSlot& slot : slots) {
                buffer.insert(slot.channel.name,
                              Imf::Slice::Make(slot.channel.whole ? Imf::UINT : Imf::FLOAT,
                                               into.row<float>(0) + slot.index, window,
                                               into.format.pixelBytes(), into.stride));
            }
            input.setFrameBuffer(buffer);
            input.readPixels(window.min.y, window.max.y);
        });
    }

    void readColors(MutableImageView into) override {
        guarded([&] {
            stream_.seekg(0);
            Imf::RgbaInputFile input(stream_, noThreads);
            const Imath::Box2i window = input.dataWindow();
            std::vector<Imf::Rgba> row(static_cast<std::size_t>(into.format.width));
            // With no step from one row to the next, each lands in the same place.
            input.setFrameBuffer(row.data() - window.min.x, 1, 0);
            for (int y = 0; y < into.format.height; ++y) {
                input.readPixels(window.min.y + y);
                float* out = into.row<float>(y);
                for (const Imf::Rgba& pixel : row) {
                    const std::array<float, 4> samples{pixel.r, pixel.g, pixel.b, pixel.a};
                    out = std::copy_n(samples.begin(), into.format.channels, out);
                }
            }
        });
    }

private:
    void guarded(const std::function<void()>& work) {
        try {
            work();
        } catch (...) {
            rethrowAsBadExr(stream_.failure());
        }
        // From 3.3 on, the library makes up zeros for the end of a chunk that is not compressed.
        if (stream_.failure()) {
            std::rethrow_exception(stream_.failure());
        }
    }

    CallbackStream stream_;
    std::optional<Imf::MultiPartInputFile> file_;
};

/// The channel's samples as halves, or none if that would change one.
std::vector<Imath::half> asHalves(ImageView image, int channel) {
    std::vector<Imath::half> halves;
    for (int y = 0; y < image.format.height; ++y) {
        const float* row = image.row<float>(y) + channel;
        for (int x = 0; x < image.format.width; ++x) {
            const float sample = row[x * image.format.channels];
            const float back = halves.emplace_back(sample);
            if (std::bit_cast<std::uint32_t>(back) != std::bit_cast<std::uint32_t>(sample)) {
                return {};
            }
        }
    }
    return halves;
}

std::string encode(ImageView image, const ExrPart& part) try {
    Imf::Header header(image.format.width, image.format.height);
    header.compression() = Imf::ZIP_COMPRESSION;
    if (part.chromaticities.size() == sizeof(Imf::Chromaticities)) {
        std::array<float, 8> xy{};
        std::memcpy(xy.data(), part.chromaticities.data(), sizeof xy);
        Imf::addChromaticities(header,
                               {{xy[0], xy[1]}, {xy[2], xy[3]}, {xy[4], xy[5]}, {xy[6], xy[7]}});
    }
    std::vector<std::string> names;
    Imf::FrameBuffer buffer;
    std::vector<std::vector<Imath::half>> planes;
    for (int channel = 0; const ExrChannel& each : part.channels) {
        const std::string& name = names.emplace_back(each.name);
        const std::vector<Imath::half>& halves =
            planes.emplace_back(each.whole ? std::vector<Imath::half>() : asHalves(image, channel));
        const Imf::PixelType full = each.whole ? Imf::UINT : Imf::FLOAT;
        header.channels().insert(name, Imf::Channel(halves.empty() ? full : Imf::HALF));
        buffer.insert(name, halves.empty()
                                ? Imf::Slice::Make(full, image.row<float>(0) + channel,
                                                   header.dataWindow(), image.format.pixelBytes(),
                                                   image.stride)
                                : Imf::Slice::Make(Imf::HALF, halves.data(), header.dataWindow()));
        ++channel;
    }
    header.insert(orderAttribute, Imf::StringVectorAttribute(names));
    Imf::StdOSStream stream;
    {
        // Its table of chunks is written as it closes.
        Imf::OutputFile file(stream, header, noThreads);
        file.setFrameBuffer(buffer);
        file.writePixels(image.format.height);
    }
    return stream.str();
} catch (...) {
    rethrowAsBadExr();
}

} // namespace
} // namespace txs::io

extern "C" [[gnu::visibility("default")]] const void* texelscopeModule() {
    using namespace txs::io;
    static const ExrModule module{[](ExrModule::Read read) -> std::unique_ptr<ExrReader> {
                                      return std::make_unique<LibraryReader>(std::move(read));
                                  },
                                  encode};
    return &module;
}

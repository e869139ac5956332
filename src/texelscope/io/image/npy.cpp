#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>

#include <fmt/core.h>

#include "io/bytes.hpp"
#include "io/image/format.hpp"
#include "io/image/npy_header.hpp"

namespace txs::io {
namespace {

class NpyFile final : public Decoder {
public:
    NpyFile(InputFile&& input, const ReadOptions& options)
        : Decoder(std::move(input), options),
          layout_(readNpyLayout(file().head(), file().size(), options)),
          frameSamples_(layout_.rows.length * layout_.columns.length * layout_.channels.length) {
        publish({.format = layout_.format,
                 .frames = layout_.frames,
                 .extension = ".npy",
                 .boolean = layout_.type.kind == StoredType::Kind::Boolean,
                 .metadata = layout_.metadata});
        if (options.axes.empty() && couldEndInChannels()) {
            warnOnce(fmt::format("its array is read as {} frames of {}x{}; if its last axis is "
                                 "channels, give --axes HWC, and else --axes NHW",
                                 layout_.frames, layout_.format.width, layout_.format.height));
        }
        std::uint64_t stride = 1;
        const auto expectNext = [&](const NpyAxis& axis) {
            packed_ &= axis.length == 1 || axis.stride == stride;
            stride *= axis.length;
        };
        std::uint64_t pixelStride = UINT64_MAX;
        for (const NpyAxis& axis : {layout_.channels, layout_.columns, layout_.rows}) {
            expectNext(axis);
            pixelStride = axis.length > 1 ? std::min(pixelStride, axis.stride) : pixelStride;
        }
        std::for_each(layout_.frameAxes.rbegin(), layout_.frameAxes.rend(), expectNext);
        for (const NpyAxis& axis : layout_.frameAxes) {
            interleaved_ |= axis.length > 1 && axis.stride < pixelStride;
        }
    }

private:
    [[nodiscard]] bool couldEndInChannels() const {
        return layout_.format.channels == 1 && layout_.columns.length > 4 &&
               2 * layout_.columns.length <
                   std::min<std::uint64_t>(layout_.frames, layout_.rows.length);
    }

    void decode(std::size_t frame, Image& into) override {
        into.reset(layout_.format);
        decodeFrames(frame, 1, into.view().data);
    }

    [[nodiscard]] FrameGrid storedGrid(std::size_t /*frame*/) const override {
        return {layout_.format, {1, 1}};
    }

    void decodeBlocks(std::size_t frame, const Rect& area, Image& into) override {
        into.reset(layout_.format.resized(area.size()));
        const std::size_t rowSamples =
            static_cast<std::size_t>(area.width) * layout_.channels.length;
        if (!packed_) {
            convert(gather(frame, 1, area).data(),
                    rowSamples * static_cast<std::size_t>(area.height), into.view().data);
            return;
        }
        const int atOnce = area.width == layout_.format.width ? area.height : 1;
        for (int y = 0; y < area.height; y += atOnce) {
            readPacked(frame * frameSamples_ + sampleOffsetOf(area.x, area.y + y),
                       rowSamples * static_cast<std::size_t>(atOnce), into.view().row(y));
        }
    }

    [[nodiscard]] std::uint64_t sampleOffsetOf(int x, int y) const {
        return static_cast<std::uint64_t>(x) * layout_.columns.stride +
               static_cast<std::uint64_t>(y) * layout_.rows.stride;
    }

    void decodeFrames(std::size_t first, std::size_t count, std::byte* into) override {
        if (packed_) {
            readPacked(first * frameSamples_, count * frameSamples_, into);
            return;
        }
        for (std::size_t frame = first; frame < first + count; ++frame) {
            if (interleaved_) {
                readInterleaved(frame, into);
            } else {
                convert(gather(frame, 1, Rect::of(layout_.format.size())).data(), frameSamples_,
                        into);
            }
            into += layout_.format.bytes();
        }
    }

    void convert(const std::uint8_t* from, std::size_t count, std::byte* to) {
        if (!decodeSamples(from, layout_.type, count, to)) {
            warnOnce(layout_.type.lossWarning());
        }
    }

    void readPacked(std::uint64_t firstSample, std::size_t count, std::byte* into) {
        const std::uint64_t offset = layout_.dataOffset + firstSample * layout_.type.bytes;
        if (!readSamples(file(), offset, layout_.type, count, into)) {
            warnOnce(layout_.type.lossWarning());
        }
    }

    /// Each frame is spread over the whole file, so one pass gathers a group of them. Two groups
    /// are kept, for threads that are on either side of a boundary.
    void readInterleaved(std::size_t frame, std::byte* into) {
        // Not powers of two, so that a frame's samples do not compete for the same cache sets.
        constexpr std::size_t groupBytes = 30'000'000;
        constexpr std::size_t mostInGroup = 60'000;
        const std::size_t frameBytes = frameSamples_ * layout_.type.bytes;
        const std::size_t perGroup =
            std::clamp<std::size_t>(groupBytes / frameBytes, 1, mostInGroup);
        const std::size_t first = frame - frame % perGroup;
        const std::size_t count = std::min(perGroup, layout_.frames - first);
        const std::scoped_lock lock(groupsMutex_);
        Group& group = groups_[frame / perGroup % groups_.size()];
        if (group.first != first) {
            group = {};
            group = {first, gather(first, count, Rect::of(layout_.format.size()))};
        }
        const std::size_t size = layout_.type.bytes;
        Buffer own(frameBytes);
        copyStrided(group.samples.data() + (frame - first) * size, count * size, own.data(), size,
                    size, frameSamples_);
        convert(own.data(), frameSamples_, into);
    }

    /// Where one step along an axis, or one frame, lies in the file and in the result, in samples.
    struct Move {
        std::uint64_t from, to, length = 1;
    };

    [[nodiscard]] std::vector<Move> frameStarts(std::size_t first, std::size_t count) const {
        std::vector<Move> starts;
        for (std::size_t i = 0; i < count; ++i) {
            Move& start = starts.emplace_back(Move{0, i});
            std::uint64_t rest = first + i;
            for (auto axis = layout_.frameAxes.rbegin(); axis != layout_.frameAxes.rend(); ++axis) {
                start.from += rest % axis->length * axis->stride;
                rest /= axis->length;
            }
        }
        std::sort(starts.begin(), starts.end(), inFileOrder);
        return starts;
    }

    static bool inFileOrder(const Move& a, const Move& b) { return a.from < b.from; }

    /// Stored samples in the order of an image, with those of `count` frames side by side.
    Buffer gather(std::size_t first, std::size_t count, const Rect& area) {
        const std::size_t size = layout_.type.bytes;
        Buffer result(count * static_cast<std::size_t>(area.area()) * layout_.channels.length *
                      size);
        withConstantSize(size, [&](auto bytes) {
            copyInFileOrder(frameStarts(first, count), area, bytes, result.data());
        });
        return result;
    }

    template <typename Size>
    void copyInFileOrder(const std::vector<Move>& starts, const Rect& area, Size size,
                         std::uint8_t* result) {
        const auto columns = static_cast<std::uint64_t>(area.width);
        const std::uint64_t corner = sampleOffsetOf(area.x, area.y);
        const std::uint64_t pixel = starts.size() * layout_.channels.length;
        std::array<Move, 3> axes{
            {{layout_.channels.stride, starts.size(), layout_.channels.length},
             {layout_.columns.stride, pixel, columns},
             {layout_.rows.stride, pixel * columns, static_cast<std::uint64_t>(area.height)}}};
        std::sort(axes.begin(), axes.end(), inFileOrder);
        const auto [inner, middle, outer] = axes;
        FileWindow window(file(), std::size_t{64} << 10);
        for (std::uint64_t i = 0; i < outer.length; ++i) {
            for (std::uint64_t j = 0; j < middle.length; ++j) {
                for (std::uint64_t k = 0; k < inner.length; ++k) {
                    const std::uint64_t from =
                        corner + i * outer.from + j * middle.from + k * inner.from;
                    const std::uint64_t to = i * outer.to + j * middle.to + k * inner.to;
                    for (const Move& start : starts) {
                        std::memcpy(
                            result + (start.to + to) * size,
                            window.at(layout_.dataOffset + (start.from + from) * size, size), size);
                    }
                }
            }
        }
    }

    struct Group {
        std::size_t first = SIZE_MAX;
        Buffer samples{};
    };

    NpyLayout layout_;
    std::size_t frameSamples_;
    /// The file's order is an image's: frames, rows, columns, channels.
    bool packed_ = true;
    /// A frame axis runs faster than any within a frame, as in a Fortran-order stack.
    bool interleaved_ = false;
    std::mutex groupsMutex_;
    std::array<Group, 2> groups_;
};

/// The shortest shape that reads back as the same frames.
std::string npyShapeOf(const ImageFormat& format, std::size_t frames) {
    const bool stack = frames > 1 || format.channels > 4;
    const bool channelAxis = format.channels > 1 || (stack && format.width <= 4);
    return fmt::format("({}{}, {}{})", stack ? fmt::format("{}, ", frames) : "", format.height,
                       format.width, channelAxis ? fmt::format(", {}", format.channels) : "");
}

std::unique_ptr<ImageFile> openNpy(InputFile&& file, const ReadOptions& options) {
    return std::make_unique<NpyFile>(std::move(file), options);
}

void encodeNpyFrame(ImageView frame, FramePlace place, ByteSink& out) {
    if (place.index == 0) {
        const std::size_t bytes = bytesPerSample(frame.format.type);
        constexpr std::size_t dataOffset = 128;
        std::string header(npySignature);
        appendUnsigned(header, 1, 2, std::endian::little);
        appendUnsigned(header, dataOffset - 10, 2, std::endian::little);
        header += fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}",
                              bytes == 1 ? '|' : '<', toString(frame.format.type)[0], bytes,
                              npyShapeOf(frame.format, place.count));
        header.resize(dataOffset - 1, ' ');
        out.put(header + '\n');
    }
    out.putRows(frame);
}

} // namespace

FileFormat npyFormat() {
    return {
        .name = ".npy",
        .extensions = ".npy",
        .signature = npySignature,
        .open = openNpy,
        .encodings = {{.encode = encodeNpyFrame, .sampleTypes = everyStoredType, .stacks = true}}};
}

} // namespace txs::io

#include "cpu/move_kernels.hpp"

#include <numeric>
#include <utility>

#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "cpu/move_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/byte_blocks.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

void mirror(ImageView from, MutableImageView to, bool upsideDown) {
    const std::size_t pixel = from.format.pixelBytes();
    const std::size_t bytes = from.format.rowBytes();
    // The whole pixels at the end of a block go to its start.
    const std::size_t taken = blockBytes / pixel * pixel;
    std::uint8_t order[blockBytes] = {};
    for (std::size_t byte = 0; byte < taken; ++byte) {
        order[byte] =
            static_cast<std::uint8_t>(blockBytes - (byte / pixel + 1) * pixel + byte % pixel);
    }
    const auto shuffle = hn::LoadDup128(Tag<std::uint8_t>(), order);
    std::ptrdiff_t backwards[blocksInVector];
    std::size_t forwards[blocksInVector];
    for (std::size_t block = 0; block < blocksInVector; ++block) {
        forwards[block] = block * taken;
        backwards[block] = -static_cast<std::ptrdiff_t>(block * taken + blockBytes);
    }
    const std::size_t touched = taken > 0 ? forwards[blocksInVector - 1] + blockBytes : SIZE_MAX;
    for (int y = 0; y < to.format.height; ++y) {
        const std::byte* end = from.row(upsideDown ? to.format.height - 1 - y : y) + bytes;
        std::byte* output = to.row(y);
        const std::size_t lead = upsideDown ? -from.stride : from.stride;
        std::size_t done = 0;
        for (; bytes - done >= touched; done += blocksInVector * taken) {
            prefetch(end - done, lead);
            const auto mirrored = hn::TableLookupBytes(loadBlocks(end - done, backwards), shuffle);
            taken == blockBytes ? store(mirrored, reinterpret_cast<std::uint8_t*>(output + done))
                                : storeBlocks(mirrored, output + done, forwards);
        }
        for (; taken > 0 && bytes - done >= blockBytes; done += taken) {
            storeBlock(hn::TableLookupBytes(loadBlock(end - done - blockBytes),
                                            hn::LoadU(BlockTag(), order)),
                       output + done);
        }
        for (; done < bytes; done += pixel) {
            std::memcpy(output + done, end - done - pixel, pixel);
        }
    }
}

/// Rows that may run upwards.
template <typename Byte> struct SignedRows {
    Byte* first;
    std::ptrdiff_t stride;

    SignedRows(BasicImageView<Byte> view, bool upwards)
        : first(view.row(upwards ? view.format.height - 1 : 0)),
          stride(static_cast<std::ptrdiff_t>(view.stride) * (upwards ? -1 : 1)) {}
    [[nodiscard]] Byte* at(int row, int column, std::size_t pixel) const {
        return first + row * stride + static_cast<std::size_t>(column) * pixel;
    }
};

struct Transposition {
    SignedRows<const std::byte> from;
    SignedRows<std::byte> to;
    std::size_t pixel;
};

/// Of a square whose rows are blocks. Each round is a perfect shuffle of the rows.
template <typename Pixel> HWY_INLINE void transposeSquare(const Transposition& how, int x, int y) {
    constexpr int side = blockBytes / sizeof(Pixel);
    const hn::Full128<Pixel> tag;
    hn::Vec<decltype(tag)> rows[blockBytes / sizeof(Pixel)];
    HWY_UNROLL(16)
    for (int row = 0; row < side; ++row) {
        rows[row] = hn::BitCast(tag, loadBlock(how.from.at(x + row, y, sizeof(Pixel))));
    }
    HWY_UNROLL(4)
    for (int round = 1; round < side; round *= 2) {
        hn::Vec<decltype(tag)> next[blockBytes / sizeof(Pixel)];
        HWY_UNROLL(8)
        for (int row = 0; row < side / 2; ++row) {
            next[2 * row] = hn::InterleaveLower(tag, rows[row], rows[row + side / 2]);
            next[2 * row + 1] = hn::InterleaveUpper(tag, rows[row], rows[row + side / 2]);
        }
        HWY_UNROLL(16)
        for (int row = 0; row < side; ++row) {
            rows[row] = next[row];
        }
    }
    HWY_UNROLL(16)
    for (int row = 0; row < side; ++row) {
        storeBlock(hn::BitCast(BlockTag(), rows[row]), how.to.at(y + row, x, sizeof(Pixel)));
    }
}

/// The part is of the output, and its sides are multiples of 16.
template <typename Pixel> void transposeSquares(Transposition how, const Rect part) {
    constexpr int side = blockBytes / sizeof(Pixel);
    // Rows a power of two apart evict each other, so each cache line is finished at once.
    constexpr int line = 64 / sizeof(Pixel);
    for (int top = part.y; top < part.bottom(); top += line) {
        for (int x = part.x; x < part.right(); x += side) {
            for (int y = top; y < std::min(top + line, part.bottom()); y += side) {
                transposeSquare<Pixel>(how, x, y);
            }
        }
    }
}

/// Copies `Bytes` for each pixel or, with 0, exactly its own. What it writes past a pixel, the
/// next one overwrites.
template <std::size_t Bytes> void transposeSingly(Transposition how, const Rect part) {
    for (int y = part.y; y < part.bottom(); ++y) {
        const std::byte* input = how.from.at(part.x, y, how.pixel);
        std::byte* output = how.to.at(y, part.x, how.pixel);
        HWY_UNROLL(8)
        for (int x = 0; x < part.width; ++x, input += how.from.stride, output += how.pixel) {
            std::memcpy(output, input, Bytes > 0 ? Bytes : how.pixel);
        }
    }
}

void turn(ImageView from, MutableImageView to, bool clockwise) {
    const Transposition how{{from, clockwise}, {to, !clockwise}, from.format.pixelBytes()};
    const std::size_t pixel = how.pixel;
    const Size size = to.format.size();
    const bool squares = 8 % pixel == 0 && std::min(size.width, size.height) >= 16;
    const auto transpose = squares                    ? (pixel == 1   ? transposeSquares<std::uint8_t>
                                                         : pixel == 2 ? transposeSquares<std::uint16_t>
                                                         : pixel == 4 ? transposeSquares<std::uint32_t>
                                                                      : transposeSquares<std::uint64_t>)
                           : pixel == 3               ? transposeSingly<4>
                           : pixel > 4 && pixel <= 8  ? transposeSingly<8>
                           : pixel > 8 && pixel <= 16 ? transposeSingly<16>
                                                      : transposeSingly<0>;
    // Wide copies would pass the ends of the rows at the last pixels.
    const Rect body =
        squares ? Rect::of(size) : Rect::between(0, 0, size.width - 1, size.height - 1);
    const Size piece{pixel == 1  ? 64
                     : pixel > 8 ? 8
                                 : 32,
                     static_cast<int>(256 / pixel / 16 + 1) * 16};
    for (int y = 0; y < body.height; y += piece.height) {
        for (int x = 0; x < body.width; x += piece.width) {
            Rect part = intersect({x, y, piece.width, piece.height}, body);
            for (int row = part.right(); row < std::min(part.right() + piece.width, size.width);
                 ++row) {
                for (std::size_t line = 0; line < static_cast<std::size_t>(part.height) * pixel;
                     line += 64) {
                    prefetch(how.from.at(row, y, pixel), line);
                }
            }
            if (squares) {
                // The last squares overlap those before them.
                const Size whole{part.width / 16 * 16, part.height / 16 * 16};
                const Rect columns[] = {{x, 0, whole.width, 0},
                                        {part.right() - 16, 0, part.width % 16 > 0 ? 16 : 0, 0}};
                for (const Rect& column : columns) {
                    transpose(how, {column.x, y, column.width, whole.height});
                    transpose(how, {column.x, part.bottom() - 16, column.width,
                                    part.height % 16 > 0 ? 16 : 0});
                }
            } else {
                transpose(how, part);
            }
        }
    }
    transposeSingly<0>(how, Rect::between(body.width, 0, size.width, body.height));
    transposeSingly<0>(how, Rect::between(0, body.height, size.width, size.height));
}

/// Run::table has the size of a result's pixel, and then the input's byte for each of its bytes.
void pickBytes(const cpu::Run& run) {
    const auto* table = static_cast<const std::size_t*>(run.table);
    const std::size_t from = run.format.pixelBytes();
    const std::size_t to = *table++;
    const auto* input = static_cast<const std::byte*>(run.input);
    auto* output = static_cast<std::byte*>(run.output);
    std::size_t left = run.pixels;
    const std::size_t taken = blockBytes / std::max(from, to);
    const std::size_t reserve = taken + (blockBytes - 1) / std::min(from, to) + 1;
    if (taken > 0 && left >= reserve) {
        // The spare bytes stay, and the next block is read first, for a run that is changed in
        // place.
        std::uint8_t order[blockBytes];
        std::iota(order, order + blockBytes, std::uint8_t{0});
        for (std::size_t pixel = 0; pixel < taken; ++pixel) {
            for (std::size_t byte = 0; byte < to; ++byte) {
                order[pixel * to + byte] = static_cast<std::uint8_t>(pixel * from + table[byte]);
            }
        }
        const Block shuffle = loadBlock(order);
        const std::size_t lead = run.lead;
        Block next = loadBlock(input);
        HWY_UNROLL(4)
        for (; left >= reserve; left -= taken, output += taken * to) {
            const Block picked = hn::TableLookupBytes(next, shuffle);
            next = loadBlock(input += taken * from);
            prefetch(input, lead);
            storeBlock(picked, output);
        }
    }
    thread_local std::vector<std::byte> pixel;
    pixel.resize(to);
    for (; left > 0; --left, input += from, output += to) {
        std::transform(table, table + to, pixel.begin(),
                       [&](std::size_t byte) { return input[byte]; });
        std::memcpy(output, pixel.data(), to);
    }
}

/// Moves a row's samples one way or the other. `Mixed` and `Plane` are const on the side that is
/// read.
template <typename Mixed, typename Plane>
HWY_INLINE void regroup(Mixed* mixed, std::span<Plane* const> planes, std::size_t width) {
    using T = std::remove_const_t<Mixed>;
    constexpr bool toPlanes = std::is_const_v<Mixed>;
    const std::size_t channels = planes.size();
    std::size_t x = 0;
    if constexpr (sizeof(T) < 8) {
        if (channels == 3) {
            Plane* const red = planes[0];
            Plane* const green = planes[1];
            Plane* const blue = planes[2];
            for (; x + lanes<T> <= width; x += lanes<T>) {
                if constexpr (toPlanes) {
                    Vec<T> first;
                    Vec<T> second;
                    Vec<T> third;
                    hn::LoadInterleaved3(Tag<T>(), mixed + 3 * x, first, second, third);
                    store(first, red + x);
                    store(second, green + x);
                    store(third, blue + x);
                } else {
                    hn::StoreInterleaved3(load(red + x), load(green + x), load(blue + x), Tag<T>(),
                                          mixed + 3 * x);
                }
            }
        }
    }
    for (std::size_t channel = 0; channel < channels; ++channel) {
        Plane* plane = planes[channel];
        for (std::size_t rest = x; rest < width; ++rest) {
            if constexpr (toPlanes) {
                plane[rest] = mixed[rest * channels + channel];
            } else {
                mixed[rest * channels + channel] = plane[rest];
            }
        }
    }
}

template <typename Mixed, typename Plane>
void regroupRows(BasicImageView<Mixed> mixed, std::span<const BasicImageView<Plane>> planes) {
    withSampleBits(mixed.format.type, [&]<typename Sample>(Sample) HWY_ATTR {
        std::vector<decltype(planes[0].template row<Sample>(0))> rows(planes.size());
        for (int y = 0; y < mixed.format.height; ++y) {
            for (std::size_t plane = 0; plane < rows.size(); ++plane) {
                rows[plane] = planes[plane].template row<Sample>(y);
            }
            regroup(mixed.template row<Sample>(y), std::span(std::as_const(rows)),
                    static_cast<std::size_t>(mixed.format.width));
        }
    });
}

void repeatGrey(const cpu::Run& run) {
    withSampleBits(run.format.type, [&]<typename Sample>(Sample) HWY_ATTR {
        const auto* grey = static_cast<const Sample*>(run.input);
        const std::array planes{grey, grey, grey};
        regroup(static_cast<Sample*>(run.output), std::span<const Sample* const>(planes),
                run.pixels);
    });
}

void splitPlanes(ImageView from, std::span<const MutableImageView> planes) {
    regroupRows(from, planes);
}

void joinPlanes(std::span<const ImageView> planes, MutableImageView to) {
    regroupRows(to, planes);
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::cpu {

void copyMirrored(ImageView from, MutableImageView to, bool upsideDown) {
    TXS_DISPATCH(mirror)(from, to, upsideDown);
}

void copyTurned(ImageView from, MutableImageView to, bool clockwise) {
    TXS_DISPATCH(turn)(from, to, clockwise);
}

Step pickChannels(const ImageFormat& input, std::span<const int> order) {
    if (input.channels == 1 && order.size() == 3) {
        return {.point = TXS_DISPATCH(repeatGrey)};
    }
    const std::size_t sample = bytesPerSample(input.type);
    const auto table = std::make_shared<std::vector<std::size_t>>(1, order.size() * sample);
    for (const int channel : order) {
        for (std::size_t byte = 0; byte < sample; ++byte) {
            table->push_back(static_cast<std::size_t>(channel) * sample + byte);
        }
    }
    return {.point = TXS_DISPATCH(pickBytes), .table = {table, table->data()}};
}

void copyToPlanes(ImageView from, std::span<const MutableImageView> planes) {
    TXS_DISPATCH(splitPlanes)(from, planes);
}

void copyFromPlanes(std::span<const ImageView> planes, MutableImageView to) {
    TXS_DISPATCH(joinPlanes)(planes, to);
}

} // namespace txs::cpu
#endif

#include "card.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace binding {
namespace {

void* handleOf(std::uintptr_t stream) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Python holds a stream as a number.
    return stream <= 1 ? nullptr : reinterpret_cast<void*>(stream);
}

/// Cuts plain bytes into grey frames, which is what the library transfers.
template <typename Move> void inTransfers(std::size_t bytes, const Move& move) {
    constexpr std::size_t row = 1 << 16;
    for (std::size_t done = 0; done < bytes;) {
        const std::size_t width = std::min(bytes - done, row);
        const std::size_t height = std::min<std::size_t>((bytes - done) / width, 4096);
        move(done, ts::Format{static_cast<int>(width), static_cast<int>(height)});
        done += width * height;
    }
}

} // namespace

std::shared_ptr<Card> Card::open(int device, std::uintptr_t stream) {
    // The latest used is first. It is never destroyed, as the driver may have gone by then.
    static auto& kept = *new std::vector<std::shared_ptr<Card>>;
    static int forksAtOpening = 0;
    constexpr std::size_t mostKept = 40;
    if (!kept.empty() && forksAtOpening != forksSoFar()) {
        throw ts::DeviceError("CUDA cannot be used in a process that was forked after it started; "
                              "start workers with the spawn method");
    }
    stream = std::max<std::uintptr_t>(stream, 1);
    const auto found = std::ranges::find_if(
        kept, [&](const auto& card) { return card->device == device && card->stream == stream; });
    if (found != kept.end()) {
        std::rotate(kept.begin(), found, found + 1);
        std::shared_ptr<Card> card = kept.front();
        if (stream > 1) {
            // The number may by now be that of a new stream.
            withoutGil([&] { card->cuda.setStream(handleOf(stream)); });
        }
        return card;
    }
    auto card = withoutGil([&] {
        return std::make_shared<Card>(
            Card{ts::Cuda::onDevice(device, {handleOf(stream)}), device, stream});
    });
    forksAtOpening = forksSoFar();
    kept.insert(kept.begin(), card);
    kept.resize(std::min(kept.size(), mostKept));
    return card;
}

void Card::download(const std::byte* from, std::byte* to, std::size_t bytes) {
    inTransfers(bytes, [&](std::size_t at, const ts::Format& format) {
        cuda.download({format, from + at}, {format, to + at});
    });
}

void Card::upload(const std::byte* from, std::byte* to, std::size_t bytes) {
    inTransfers(bytes, [&](std::size_t at, const ts::Format& format) {
        cuda.upload({format, from + at}, {format, to + at});
    });
}

CardMemory CardMemory::on(const std::shared_ptr<Card>& card, std::size_t bytes) {
    return {card, card->cuda.allocate(std::max<std::size_t>(bytes, 1)), bytes};
}

std::optional<KernelView> KernelView::of(const ts::MutableArrayView& array) {
    const ts::ArrayShape& shape = array.shape;
    const ts::Strides packed = ts::packedStrides(shape);
    const std::ptrdiff_t sample = packed.channel;
    const std::ptrdiff_t channel = shape.channels > 1 ? array.strides.channel : sample;
    const bool planar = std::abs(channel) != sample;
    const std::ptrdiff_t pixel = planar ? sample : packed.pixel;
    const std::ptrdiff_t rowBytes = pixel * shape.width;
    const std::ptrdiff_t row = shape.height > 1 ? array.strides.row : rowBytes;
    const std::ptrdiff_t frame = shape.frames > 1 ? array.strides.frame : 0;
    if (shape.channels > 4 || (shape.width > 1 && array.strides.pixel != pixel) ||
        std::abs(row) < rowBytes || (planar && std::abs(channel) < rowBytes) ||
        (shape.frames > 1 && frame < rowBytes) ||
        (reinterpret_cast<std::intptr_t>(array.data) | row | frame | channel) % sample != 0) {
        return std::nullopt;
    }
    constexpr std::array byCount{ts::Channels::Grey, ts::Channels::GreyAlpha, ts::Channels::Rgb,
                                 ts::Channels::Rgba};
    const std::ptrdiff_t lowest = std::min<std::ptrdiff_t>(row, 0) * (shape.height - 1) +
                                  std::min<std::ptrdiff_t>(channel, 0) * (shape.channels - 1);
    return KernelView{
        {{shape.width, shape.height, byCount.at(static_cast<std::size_t>(shape.channels - 1)),
          shape.type, row < 0 ? ts::RowOrder::BottomFirst : ts::RowOrder::TopFirst},
         static_cast<std::byte*>(array.data) + lowest,
         static_cast<std::size_t>(std::abs(row)),
         planar ? ts::Layout::Planar : ts::Layout::Interleaved,
         shape.frames,
         static_cast<std::size_t>(frame),
         planar ? static_cast<std::size_t>(std::abs(channel)) : 0},
        channel < 0};
}

void bindCards(py::module_& module) {
    py::class_<Card, std::shared_ptr<Card>>(module, "Card")
        .def_readonly("device", &Card::device)
        .def_readonly("stream", &Card::stream)
        .def("precede",
             [](Card& card, std::uintptr_t stream) {
                 withoutGil([&] { card.cuda.precede(handleOf(stream)); });
             })
        .def("allocate",
             [](const std::shared_ptr<Card>& card, std::size_t bytes) {
                 return withoutGil([&] { return CardMemory::on(card, bytes); });
             })
        .def("upload", [](const std::shared_ptr<Card>& card, const py::buffer& packed) {
            const py::buffer_info from = packed.request();
            const auto bytes = static_cast<std::size_t>(from.size * from.itemsize);
            return withoutGil([&] {
                CardMemory memory = CardMemory::on(card, bytes);
                card->upload(static_cast<const std::byte*>(from.ptr),
                             static_cast<std::byte*>(memory.buffer.data()), bytes);
                return memory;
            });
        });
    py::class_<CardMemory>(module, "CardMemory")
        .def_readonly("card", &CardMemory::card)
        .def_readonly("size", &CardMemory::bytes)
        .def_property_readonly("address",
                               [](const CardMemory& memory) {
                                   return reinterpret_cast<std::uintptr_t>(memory.buffer.data());
                               })
        .def("download", [](const CardMemory& memory) {
            return withoutGil([&] {
                std::vector<std::byte> bytes(memory.bytes);
                memory.card->download(static_cast<const std::byte*>(memory.buffer.data()),
                                      bytes.data(), bytes.size());
                return Block::of(std::move(bytes));
            });
        });
    module.def("open_card", Card::open);
    module.def("card_holding", [](std::uintptr_t address) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): Python holds an address as a number.
        return ts::Cuda::deviceOf(reinterpret_cast<const void*>(address));
    });
}

} // namespace binding

#include "card.hpp"

#include <algorithm>

namespace binding {
namespace {

void* handleOf(std::uintptr_t stream) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Python holds a stream as a number.
    return stream <= 1 ? nullptr : reinterpret_cast<void*>(stream);
}

struct OpenCards {
    std::vector<std::shared_ptr<Card>> lasting;
    /// The latest used is first.
    std::vector<std::shared_ptr<Card>> recent;
    int forks = 0;
};

OpenCards& openCards() {
    // It is never destroyed, as the driver may have gone by then.
    static auto& cards = *new OpenCards;
    if (cards.lasting.empty() && cards.recent.empty()) {
        cards.forks = forksSoFar();
    } else if (cards.forks != forksSoFar()) {
        throw ts::DeviceError("CUDA cannot be used in a process that was forked after it started; "
                              "start workers with the spawn method");
    }
    return cards;
}

std::shared_ptr<Card> makeCard(int device, std::uintptr_t stream) {
    const Notices notices;
    const ts::CudaOptions options{.stream = handleOf(stream),
                                  .fallback = {cpuWith(0), notices.listener()}};
    return withoutGil([&] {
        return std::make_shared<Card>(
            Card{ts::Cuda::onDevice(device, options), device, stream, notices});
    });
}

/// The lasting stream of that memory's card, once it is behind the work that makes the memory.
std::shared_ptr<Card> behind(const CardMemory& memory) {
    std::shared_ptr<Card> lasting = Card::lasting(memory.card->device);
    withoutGil([&] { memory.card->precede(lasting->stream); });
    return lasting;
}

Block download(const CardMemory& memory) {
    const std::shared_ptr<Card> lasting = behind(memory);
    Block copy = withoutGil([&] {
        std::vector<std::byte> bytes(memory.bytes);
        copyBytes(*lasting, memory.buffer.data(), bytes.data(), bytes.size(), false);
        return Block::of(std::move(bytes));
    });
    memory.card->warn(0);
    return copy;
}

/// For DLPack, where -1 asks for no order.
void shareWith(const CardMemory& memory, std::intptr_t stream) {
    constexpr std::intptr_t perThread = 2;
    const auto theirs = static_cast<std::uintptr_t>(stream);
    if (theirs != memory.card->stream || stream == perThread) {
        memory.card->cuda.markExported(memory.buffer);
    }
    if (stream != -1) {
        // It may have been changed since, in the lasting stream's order.
        const std::shared_ptr<Card> lasting = Card::lasting(memory.card->device);
        withoutGil([&] {
            memory.card->precede(theirs);
            lasting->precede(theirs);
        });
    }
}

void freeIdleMemory() {
    std::vector<std::shared_ptr<Card>> all = openCards().recent;
    all.insert(all.end(), openCards().lasting.begin(), openCards().lasting.end());
    for (const std::shared_ptr<Card>& card : all) {
        card->warn(0);
        withoutGil([&] { card->cuda.freeIdle(); });
    }
}

} // namespace

std::shared_ptr<Card> Card::open(int device, std::uintptr_t stream) {
    constexpr std::size_t mostKept = 40;
    auto& [lasting, recent, forks] = openCards();
    stream = std::max<std::uintptr_t>(stream, 1);
    const auto isIt = [&](const auto& card) {
        return card->device == device && card->stream == stream;
    };
    if (const auto found = std::ranges::find_if(lasting, isIt); found != lasting.end()) {
        return *found;
    }
    if (const auto found = std::ranges::find_if(recent, isIt); found != recent.end()) {
        std::rotate(recent.begin(), found, found + 1);
        std::shared_ptr<Card> card = recent.front();
        if (stream > 1) {
            // The number may by now be that of a new stream.
            withoutGil([&] { card->cuda.setStream(handleOf(stream)); });
        }
        return card;
    }
    std::shared_ptr<Card> card = makeCard(device, stream);
    recent.insert(recent.begin(), card);
    recent.resize(std::min(recent.size(), mostKept));
    return card;
}

std::shared_ptr<Card> Card::lasting(int device) {
    std::vector<std::shared_ptr<Card>>& cards = openCards().lasting;
    const auto find = [&] { return std::ranges::find(cards, device, &Card::device); };
    if (find() == cards.end()) {
        std::shared_ptr<Card> card = makeCard(device, 1);
        card->stream = reinterpret_cast<std::uintptr_t>(card->cuda.useOwnStream());
        // If another thread has made one meanwhile, that is first.
        cards.push_back(std::move(card));
    }
    return *find();
}

void Card::watch(const ts::Mask& mask) {
    unchecked.push_back(mask);
}

void Card::warn(std::size_t latest) {
    while (unchecked.size() > latest) {
        const ts::Mask oldest = unchecked.front();
        unchecked.pop_front();
        try {
            withoutGil([&] { cuda.check(oldest); });
        } catch (const ts::DeviceError&) {
            throw;
        } catch (const ts::Error& error) {
            notices.listener()(std::string("polygons, of an earlier call: ") + error.what());
        }
    }
    notices.warn();
}

void Card::precede(std::uintptr_t other) {
    cuda.precede(handleOf(other));
}

void copyBytes(Card& card, const void* from, void* to, std::size_t bytes, bool toCard) {
    constexpr std::size_t row = 1 << 16;
    for (std::size_t done = 0; done < bytes;) {
        const std::size_t width = std::min(bytes - done, row);
        const std::size_t height = std::min<std::size_t>((bytes - done) / width, 4096);
        const ts::Format format{static_cast<int>(width), static_cast<int>(height)};
        const ts::View source{format, static_cast<const std::byte*>(from) + done};
        const ts::MutableView target{format, static_cast<std::byte*>(to) + done};
        toCard ? card.cuda.upload(source, target) : card.cuda.download(source, target);
        done += width * height;
    }
}

void bindCards(py::module_& module) {
    py::class_<Card, std::shared_ptr<Card>>(module, "Card")
        .def_readonly("device", &Card::device)
        .def_readonly("stream", &Card::stream)
        .def("follow",
             [](Card& card, std::uintptr_t stream) {
                 withoutGil([&] { card.cuda.follow(handleOf(stream)); });
             })
        .def("allocate", [](const std::shared_ptr<Card>& card, std::size_t bytes) {
            return withoutGil([&] {
                return CardMemory{card, card->cuda.allocate(std::max<std::size_t>(bytes, 1)),
                                  bytes};
            });
        });
    py::class_<CardMemory>(module, "CardMemory")
        .def_readonly("card", &CardMemory::card)
        .def_property_readonly("address",
                               [](const CardMemory& memory) {
                                   return reinterpret_cast<std::uintptr_t>(memory.buffer.data());
                               })
        .def("download", download)
        .def("share_with", shareWith)
        .def("share", [](const CardMemory& memory) {
            memory.card->cuda.markExported(memory.buffer);
            return behind(memory)->stream;
        });
    module.def("open_card", Card::open);
    module.def("free_memory", freeIdleMemory);
    module.def("card_holding", [](std::uintptr_t address) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): Python holds an address as a number.
        return ts::Cuda::deviceOf(reinterpret_cast<const void*>(address));
    });
}

} // namespace binding

// Frames cross the bus in strips of pinned memory, so that the host copies one strip while the card
// moves another.

#include <algorithm>
#include <cstring>

#include "cuda/operations.hpp"

namespace txs::cuda {
namespace {

/// Some rows of one plane.
struct Strip {
    unsigned plane = 0;
    int top = 0;
    int rows = 0;
    std::size_t rowBytes = 0;

    [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(rows) * rowBytes; }
};

std::vector<Strip> stripsOf(const View& view) {
    constexpr std::int64_t stripBytes = 8 << 20;
    const std::int64_t rowBytes = view.width * view.pixelBytes();
    const auto rows = static_cast<int>(std::max<std::int64_t>(stripBytes / rowBytes, 1));
    std::vector<Strip> strips;
    for (unsigned plane = 0; plane < view.planes; ++plane) {
        for (int top = 0; top < view.height; top += rows) {
            strips.push_back({plane, top, std::min(rows, view.height - top),
                              static_cast<std::size_t>(rowBytes)});
        }
    }
    return strips;
}

enum class Way : std::uint8_t { Up, Down };

Fence moveStrip(Queue& queue, Way way, const View& view, const Strip& strip, const Loan& staging) {
    Byte* onCard = view.at(0, strip.plane, 0, strip.top);
    const auto pitch = static_cast<std::size_t>(view.rowStride);
    const Queue::Stage stage{
        way == Way::Up ? StageKind::Upload : StageKind::Download, {}, strip.bytes()};
    return queue.run(stage, [&](Queue::Turn& turn) {
        turn.hold(staging, strip.bytes());
        Byte* to = way == Way::Up ? onCard : staging.get();
        const Byte* from = way == Way::Up ? staging.get() : onCard;
        if (pitch == strip.rowBytes || strip.rows == 1) {
            turn.copy(to, from, strip.bytes());
            return;
        }
        CUDA_MEMCPY2D rows{};
        rows.srcMemoryType = way == Way::Up ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
        rows.dstMemoryType = way == Way::Up ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
        // Each side's type says which of its two addresses is read.
        rows.srcHost = from;
        rows.srcDevice = addressOf(from);
        rows.dstHost = to;
        rows.dstDevice = addressOf(to);
        rows.srcPitch = way == Way::Up ? strip.rowBytes : pitch;
        rows.dstPitch = way == Way::Up ? pitch : strip.rowBytes;
        rows.WidthInBytes = strip.rowBytes;
        rows.Height = static_cast<std::size_t>(strip.rows);
        turn.copyRows(rows);
    });
}

/// Between the host's image and a strip in pinned memory. One thread cannot keep up with the bus.
void stageStrip(Way way, MutableImageView image, const View& view, const Strip& strip,
                Byte* staging, Reorder order, ThreadPool& pool) {
    const ImageFormat line = image.format.resized({view.width, 1});
    const std::size_t sampleBytes = bytesPerSample(line.type);
    const auto copyRow = [&](int row) {
        const int y = order.flipRows ? view.height - 1 - strip.top - row : strip.top + row;
        std::byte* staged =
            reinterpret_cast<std::byte*>(staging) + static_cast<std::size_t>(row) * strip.rowBytes;
        if (view.planes == 1) {
            const MutableImageView here{line, image.row(y), strip.rowBytes};
            const MutableImageView there{line, staged, strip.rowBytes};
            copyReordered(way == Way::Up ? here : there, way == Way::Up ? there : here,
                          {.swapRedAndBlue = order.swapRedAndBlue});
            return;
        }
        const bool swapped = order.swapRedAndBlue && view.planes >= 3 && strip.plane < 3;
        std::byte* sample = image.row(y) + (swapped ? 2 - strip.plane : strip.plane) * sampleBytes;
        for (int x = 0; x < view.width; ++x, sample += line.pixelBytes(), staged += sampleBytes) {
            std::memcpy(way == Way::Up ? staged : sample, way == Way::Up ? sample : staged,
                        sampleBytes);
        }
    };
    constexpr std::size_t taskBytes = 1 << 20;
    const auto rows = static_cast<std::size_t>(strip.rows);
    const std::size_t tasks = divideRoundingUp(strip.bytes(), taskBytes);
    pool.forEach(tasks, [&](std::size_t task) {
        for (std::size_t row = rows * task / tasks; row < rows * (task + 1) / tasks; ++row) {
            copyRow(static_cast<int>(row));
        }
    });
}

} // namespace

void upload(Queue& queue, ImageView from, const View& to, Reorder order, ThreadPool& pool) {
    const MutableImageView onlyRead{from.format, const_cast<std::byte*>(from.data), from.stride};
    for (const Strip& strip : stripsOf(to)) {
        const Loan staging = queue.borrowPinned(strip.bytes());
        stageStrip(Way::Up, onlyRead, to, strip, staging.get(), order, pool);
        moveStrip(queue, Way::Up, to, strip, staging);
    }
}

void download(Queue& queue, const View& from, MutableImageView to, Reorder order,
              ThreadPool& pool) {
    const std::vector<Strip> strips = stripsOf(from);
    const auto fetch = [&](const Strip& strip) {
        const Loan staging = queue.borrowPinned(strip.bytes());
        return std::pair{staging, moveStrip(queue, Way::Down, from, strip, staging)};
    };
    auto next = fetch(strips.front());
    for (std::size_t index = 0; index < strips.size(); ++index) {
        const auto [staging, fence] = next;
        if (index + 1 < strips.size()) {
            next = fetch(strips[index + 1]);
        }
        fence.wait();
        stageStrip(Way::Down, to, from, strips[index], staging.get(), order, pool);
    }
}

} // namespace txs::cuda

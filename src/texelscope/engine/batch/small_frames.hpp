#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/batch/measured.hpp"

namespace txs::engine {

/// Measures frames by the thousand, where a job wants only their totals. On a GPU that is one
/// upload and one dispatch. Each thread has its own.
class SmallFrames {
public:
    static constexpr std::size_t mostFrames = 4096;

    /// Which frames may go this way.
    class Limits {
    public:
        Limits(const Job& job, const device::Device& device, const measures::Columns& columns);
        /// How many of a file's frames are measured at once. 0 if they cannot be.
        [[nodiscard]] std::size_t capacity(const io::ImageInfo& info) const;

    private:
        friend SmallFrames;
        std::size_t bytes_ = 0;
        bool onHost_;
        bool takesFloats_;
        bool takesFiles_;
        Detail detail_;
    };

    SmallFrames(const Limits& limits, device::Device& device, FigureKeeper& figures)
        : limits_(limits), device_(device), figures_(figures) {}

    /// Returns how many frames it has taken. With 0, the earlier ones have their rows, and the
    /// caller does the first.
    std::size_t take(Piece& piece, Source& source, std::size_t first, std::size_t most);
    /// Measures the single images that wait.
    void flush(Piece& piece);

private:
    std::byte* memory();
    void decode(io::ImageFile& file, std::size_t frame);
    void queue(Piece& piece, Source& source, std::size_t capacity);
    void measureRun(Piece& piece, Source& source, std::size_t first, std::size_t count);

    const Limits& limits_;
    device::Device& device_;
    FigureKeeper& figures_;
    std::unique_ptr<device::Batch> meter_;
    Image frame_;
    std::vector<const Input*> queued_;
    ImageFormat queuedFormat_;
    /// Frames before this are read one at a time, to find the one that spoiled a run.
    std::size_t singlyUntil_ = 0;
};

} // namespace txs::engine

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "engine/inputs/input.hpp"

namespace txs::engine {

/// An open input.
struct Source {
    /// Among the `inputs` of its pieces.
    const Input& input;
    std::unique_ptr<io::ImageFile> file{};
    /// What the task reads beside it, frame for frame.
    std::unique_ptr<io::ImageFile> partner{};
    /// How many frames make a piece. With 0, workers tune that as they learn the cost.
    std::size_t framesAtOnce = 0;
    /// Each frame is read again for the one after it.
    bool looksBack = false;
};

/// A source of several frames, which workers share.
struct Stack : Source {
    explicit Stack(Source source) : Source(std::move(source)) {}

    std::atomic<std::size_t> grain{framesAtOnce > 0 ? framesAtOnce : 1};
    /// An earlier frame has failed, so the rest need no work.
    std::atomic<bool> abandoned{false};
};

/// What a task's hands leave in a piece for its sink, besides rows and images.
struct Harvest {
    virtual ~Harvest() = default;
};

/// A run of `inputs` or of a `stack`'s frames, and what came of them.
struct Piece {
    enum class State : std::uint8_t { Waiting, Running, Done };

    std::size_t first = 0;
    std::size_t last = 0;
    /// Pieces that were cut from one share them.
    std::shared_ptr<std::vector<Input>> inputs{};
    std::shared_ptr<Stack> stack{};
    State state = State::Waiting;
    /// Its share of the memory budget.
    std::uint64_t leased = 0;
    /// The bytes of the members that were unpacked for it.
    std::uint64_t held = 0;

    std::size_t framesDone = 0;
    std::string rows{};
    /// A stack's frames, which must be written in order.
    std::vector<std::pair<Image, MissingSamples>> images{};
    std::unique_ptr<Harvest> harvested{};
    /// Of the pixels that wait in those two.
    std::size_t pixelBytes = 0;
    /// One line for each input.
    std::vector<std::string> failures{};
    /// One of those is of an image that a later run might be able to write.
    bool unwritten = false;

    /// A task has one kind, which starts empty.
    template <typename Own> Own& harvest() {
        if (!harvested) {
            harvested = std::make_unique<Own>();
        }
        return static_cast<Own&>(*harvested);
    }

    void addRows(std::string more) {
        rows = rows.empty() ? std::move(more) : std::move(rows) + more;
    }
    /// Notes the exception being handled as that input's failure. One that every input would meet
    /// is thrown on, and ends the batch.
    void fail(const Input& input);
    [[nodiscard]] bool endsStack() const { return stack && last == stack->file->info().frames; }
};

} // namespace txs::engine

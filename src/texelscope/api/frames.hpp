#pragma once

#include <memory>
#include <type_traits>

#include "backend.hpp"

namespace txs::api {

/// Which of a view's channels those of a Frame are.
struct ChannelMap {
    std::size_t first = 0;
    bool reversed = false;

    [[nodiscard]] std::size_t operator()(std::size_t channel) const {
        return reversed ? first - channel : first + channel;
    }
};

// Between a view in the backend's own memory and one of its shape in ordinary memory.
void download(Backend& backend, const Strided& own, const Strided& host);
void upload(Backend& backend, const Strided& host, const Strided& own);

/// A caller's view as Frames of the device that does the work: where they lie if that device can
/// reach them, and otherwise as copies, which go back if they are changed.
class Frames {
public:
    enum class Use : std::uint8_t {
        Read,
        Change,
        /// Every sample is written. Where that needs no Frame to start from, it gets an empty one.
        Overwrite
    };

    /// `worker` is what the backend gave for this view.
    Frames(Backend& backend, device::Device& worker, const Strided& view, Use use = Use::Read);

    /// The view, or its copy in ordinary memory.
    [[nodiscard]] const Strided& view() const { return view_; }
    [[nodiscard]] bool workerIsHost() const { return workerIsHost_; }

    /// Calls `work(first, end)` for runs of frames, on several threads if there are enough for all.
    template <typename Work> void inShares(const Work& work) const {
        const std::size_t shares = countShares();
        if (shares <= 1) {
            work(std::size_t{0}, view_.count());
            return;
        }
        worker_.pool().forEach(shares, [&](std::size_t share) {
            work(share * view_.count() / shares, (share + 1) * view_.count() / shares);
        });
    }

    /// Likewise `work(run, scratch)` for each frame or, if `together` and the device takes a batch,
    /// for all at once. `scratch` is for the two calls below.
    template <typename Work> void inRuns(bool together, const Work& work) const {
        inShares([&](std::size_t first, std::size_t end) {
            Image scratch;
            const std::size_t step = together && !view_.onHost() ? end - first : 1;
            for (std::size_t frame = first; frame < end; frame += step) {
                work(Run{frame, step}, scratch);
            }
        });
    }

    /// For work that treats channels alike: `work(frame, channels)` for each part that they lie in.
    /// Unless the use is Read, it returns the frame, changed.
    template <typename Work> void inAnyOrder(Run run, Image& scratch, const Work& work) const {
        for (int plane = 0; plane < countPlanes(); ++plane) {
            visit(lend(run, plane, false, scratch), run, scratch, work);
        }
    }
    /// Likewise with all channels at once, and true colours.
    template <typename Work> void inTrueColors(Run run, Image& scratch, const Work& work) const {
        visit(lend(run, 0, true, scratch), run, scratch,
              [&](device::Frame frame, ChannelMap) { return work(std::move(frame)); });
    }

    /// Ends a call that has changed them.
    void finish() const;

private:
    struct Piece {
        device::Frame frame{};
        ChannelMap channels{};
        bool copied = false;
        bool swapped = false;
    };

    template <typename Work>
    void visit(Piece piece, Run run, Image& scratch, const Work& work) const {
        if constexpr (std::is_void_v<decltype(work(piece.frame, piece.channels))>) {
            work(std::move(piece.frame), piece.channels);
        } else if (const device::Frame result = work(std::move(piece.frame), piece.channels);
                   piece.copied) {
            putBack(run.first, result, piece.swapped, scratch);
        }
    }

    [[nodiscard]] std::size_t countShares() const;
    [[nodiscard]] int countPlanes() const;
    Piece lend(Run run, int plane, bool trueColors, Image& scratch) const;
    void putBack(std::size_t frame, const device::Frame& result, bool swap, Image& scratch) const;

    Backend& backend_;
    device::Device& worker_;
    const Strided& given_;
    Use use_;
    bool workerIsHost_;
    std::unique_ptr<std::byte[]> onHost_;
    Strided view_;
};

} // namespace txs::api

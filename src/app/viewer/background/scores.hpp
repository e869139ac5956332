#pragma once

#include <mutex>

#include "engine/overlap/overlap_task.hpp"
#include "gl/device.hpp"
#include "io/labels/edited_source.hpp"
#include "viewer/background/frame.hpp"
#include "viewer/background/tasks.hpp"

namespace txs::viewer {

/// The regions of side B, and the true ones that they are set against.
struct ScoreSubject {
    engine::OverlapSpec spec{};
    /// Its file is read when it is first needed, and again once it has changed.
    std::shared_ptr<io::region_io::CurrentSource> found{};
};

/// One frame's matching, and what the canvas shows of it.
struct FrameScore {
    using Masks = std::vector<std::shared_ptr<const gl::RegionMask>>;
    static constexpr std::uint32_t matchedColor = 0xe4e6ea;
    static constexpr std::uint32_t missedColor = 0x3d9bff;
    static constexpr std::uint32_t inventedColor = 0xff4d5e;
    static constexpr std::uint32_t differingColor = 0xffd84d;

    engine::Position position{};
    /// If it is not empty, there is nothing else.
    std::string error{};
    engine::MatchedFrame matched{};
    /// In the order of the matching's.
    std::vector<Rect> trueBounds{};
    std::vector<Rect> foundBounds{};
    /// The true regions that have no partner, the found ones that have none, and the pixels that
    /// only one of a pair has.
    Masks missed{};
    Masks invented{};
    Masks differing{};
};

/// Throws Error.
engine::MatchedFrame matchFrame(const ScoreSubject& subject, const Frame& frame,
                                device::Device& host);
FrameScore scoreFrame(const ScoreSubject& subject, const Frame& frame, device::Device& host,
                      gl::Device& screen);

/// One pass over every frame, as `texelscope overlap` makes it.
class SetScores {
public:
    /// On the task's thread. Returns a line about the inputs that failed, or nothing.
    std::string run(const ScoreSubject& subject, engine::Job job, device::Device& device,
                    Task& task);

    // Any thread may use these.
    /// After an edit. It outlasts what `run` finds for that frame.
    void correct(engine::Position position, const MatchCounts& counts);
    [[nodiscard]] std::size_t frames() const;
    /// One for each of `positions`, which it sets.
    std::vector<double> f1s(std::vector<engine::Position>& positions) const;
    /// NaN if it is not known.
    [[nodiscard]] double f1At(engine::Position position) const;
    [[nodiscard]] MatchCounts total() const;

private:
    mutable std::mutex mutex_;
    /// By input, and then by frame.
    std::map<std::pair<std::size_t, std::size_t>, MatchCounts> counts_;
};

} // namespace txs::viewer

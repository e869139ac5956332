#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "core/tiling.hpp"
#include "engine/inputs/posix_files.hpp"
#include "engine/picture/picture.hpp"

namespace txs::viewer {

/// The reductions of a picture that has none. The smallest is in memory, and can be read from the
/// start. The others are in a temporary file with no name, which not even a crash leaves behind.
class MadeLevels {
public:
    /// Levels that would pass it are not made.
    static constexpr std::uint64_t mostFileBytes = std::uint64_t{512} << 20;

    /// The source has `windows`. It reads a few of its blocks.
    MadeLevels(engine::Picture source, std::int64_t overviewPixels);

    /// By how much each that can be read now is smaller than the source, in rising order.
    [[nodiscard]] std::vector<int> factors() const;
    MissingSamples read(int factor, const Rect& area, Image& into) const;
    [[nodiscard]] std::uint64_t revision() const { return revision_; }
    [[nodiscard]] bool finished() const { return finished_; }

    /// Carries on from where it was stopped. `report` gets the share that is done, and may throw
    /// to stop it. Returns a line about what could not be done, or nothing.
    std::string make(ThreadPool& pool, const std::function<void(double)>& report);

private:
    /// A level's samples and then, if any may be missing, a byte for each that is 0 where it is.
    using Planes = std::vector<Image>;
    struct Reduced {
        Rect area{};
        std::map<int, Planes> byFactor{};
        std::string error{};
    };

    [[nodiscard]] std::vector<ImageFormat> formatsAt(int factor) const;
    [[nodiscard]] Planes planesIn(const Rect& area) const;
    [[nodiscard]] Reduced reduce(const Rect& area) const;
    void sampleRoughly();
    void store(const Reduced& tile);

    engine::Picture source_;
    bool marksMissing_;
    int overviewFactor_ = 2;
    Tiling tiling_{{1, 1}, {1, 1}};
    /// Where each level starts in the file.
    std::map<int, std::uint64_t> places_;
    engine::ScratchFile file_;
    std::atomic<bool> outOfRoom_ = false;
    mutable std::mutex overviewMutex_;
    Planes overview_;

    std::mutex making_;
    std::size_t tilesDone_ = 0;
    std::string problem_;
    std::atomic<std::uint64_t> revision_ = 0;
    std::atomic<bool> finished_ = false;
};

} // namespace txs::viewer

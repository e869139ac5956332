#include "engine/projection/large_set.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "engine/inputs/shared_sets.hpp"
#include "engine/projection/projected_stack.hpp"
#include "engine/tiles/windows.hpp"
#include "io/image/pyramid/pyramid_writer.hpp"

namespace txs::engine {
namespace {

/// They are all open at once.
constexpr std::size_t mostInputsInTiles = 500;

/// The frames of several files of one format, as one stack.
class JoinedStacks final : public io::ImageFile {
public:
    void add(std::unique_ptr<io::ImageFile> file, const std::string& path,
             const io::ReadOptions& options) {
        const io::ImageInfo& own = file->info();
        const ImageFormat format = files_.empty() ? own.format : info_.format;
        if (own.cutShort) {
            Image lost;
            file->readWindow(own.frames - 1, {0, 0, 1, 1}, lost);
        }
        for (std::size_t frame = 0; frame < (own.uniform ? 1 : own.frames); ++frame) {
            requireProjectable(file->gridOf(frame).format, format);
        }
        const Metadata metadata = metadataOfProjection(own.metadata);
        info_.format = format;
        info_.metadata =
            files_.empty() ? metadata : sharedInProjection(info_.metadata, metadata, path, options);
        info_.marksMissing = info_.marksMissing || own.marksMissing;
        for (std::size_t frame = 0; frame < own.frames; ++frame) {
            frames_.emplace_back(file.get(), frame);
        }
        info_.frames = frames_.size();
        files_.push_back(std::move(file));
    }

    [[nodiscard]] const io::ImageInfo& info() const override { return info_; }
    void read(std::size_t frame, Image& into) override {
        frames_.at(frame).first->read(frames_[frame].second, into);
    }
    MissingSamples findMissing(std::size_t frame, ImageView pixels) override {
        return frames_.at(frame).first->findMissing(frames_[frame].second, pixels);
    }
    MissingSamples readWindow(std::size_t frame, const Rect& area, Image& into) override {
        return frames_.at(frame).first->readWindow(frames_[frame].second, area, into);
    }
    [[nodiscard]] io::FrameGrid gridOf(std::size_t frame) const override {
        return frames_.at(frame).first->gridOf(frames_[frame].second);
    }

private:
    std::vector<std::unique_ptr<io::ImageFile>> files_;
    /// Each frame's file, and its number there.
    std::vector<std::pair<io::ImageFile*, std::size_t>> frames_;
    io::ImageInfo info_{.frames = 0};
};

/// By the first input that opens. A video takes long to open, and has no windows.
bool startsLarge(const InputList& inputs, io::ReadOptions options) {
    options.warn = nullptr;
    for (std::size_t entry = 0; entry < inputs.size(); ++entry) {
        const std::string path = inputs.path(entry);
        if (!io::hasImageExtension(path) && !io::isZarrPath(path)) {
            return false;
        }
        try {
            return isTooLargeToKeep(*inputs.input(entry).open(options), options.maxPixels);
        } catch (const Error&) {
            continue; // It is reported in its turn.
        }
    }
    return false;
}

} // namespace

std::optional<SetProjection> projectionInTiles(const Job& job, device::Device& host,
                                               const BatchObserver& observer) {
    const InputList& inputs = *job.inputs;
    io::ReadOptions options = job.read;
    options.inWindows = true;
    options.isInput = options.isInput ? options.isInput : isAmong(job.inputs);
    if (inputs.hasArchives() || inputs.size() > mostInputsInTiles ||
        !startsLarge(inputs, options)) {
        return std::nullopt;
    }
    SetProjection set;
    auto joined = std::make_unique<JoinedStacks>();
    std::vector<std::string> failures;
    for (std::size_t entry = 0; entry < inputs.size(); ++entry) {
        Input input = inputs.input(entry, options.difference);
        try {
            std::unique_ptr<io::ImageFile> file = asProjected(input.open(options), *job.projection);
            if (file->info().frames == 0) {
                continue;
            }
            const bool inOnePiece =
                !file->info().cutShort && !suitsWindows(*file, options.maxPixels);
            joined->add(std::move(file), input.path, options);
            if (inOnePiece) {
                return std::nullopt;
            }
            set.path = set.path.empty() ? input.path : set.path;
        } catch (const Error&) {
            failures.push_back(describeFailure(input.path));
        }
    }
    if (set.path.empty()) {
        return std::nullopt;
    }
    for (const std::string& failure : observer.failed ? failures : std::vector<std::string>()) {
        observer.failed(failure);
    }
    set.progress.inputsDone = inputs.size();
    set.progress.inputsFailed = failures.size();
    set.progress.framesDone = joined->info().frames;
    set.progress.resumable = false;
    set.projection = projectedStack(std::move(joined), *job.projection, host, set.path, nullptr);
    return set;
}

} // namespace txs::engine

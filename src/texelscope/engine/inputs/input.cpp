#include "engine/inputs/input.hpp"

#include <array>

#include <fmt/core.h>

#include "engine/inputs/channel_files.hpp"
#include "io/image/chosen_frames.hpp"

namespace txs::engine {
namespace {

/// One that is open already, and that others may read too.
class SharedFile final : public io::ImageFile {
public:
    explicit SharedFile(std::shared_ptr<io::ImageFile> file) : file_(std::move(file)) {}

    [[nodiscard]] const io::ImageInfo& info() const override { return file_->info(); }
    void read(std::size_t frame, Image& into) override { file_->read(frame, into); }
    MissingSamples findMissing(std::size_t frame, ImageView pixels) override {
        return file_->findMissing(frame, pixels);
    }
    MissingSamples readWindow(std::size_t frame, const Rect& area, Image& into) override {
        return file_->readWindow(frame, area, into);
    }
    [[nodiscard]] io::FrameGrid gridOf(std::size_t frame) const override {
        return file_->gridOf(frame);
    }

private:
    std::shared_ptr<io::ImageFile> file_;
};

/// Two single images, as a stack of two frames.
class TwoInARow final : public io::ImageFile {
public:
    TwoInARow(std::unique_ptr<io::ImageFile> earlier, std::unique_ptr<io::ImageFile> later)
        : files_{std::move(earlier), std::move(later)}, info_(files_[1]->info()) {
        info_.frames = 2;
        info_.marksMissing = info_.marksMissing || files_[0]->info().marksMissing;
    }

    [[nodiscard]] const io::ImageInfo& info() const override { return info_; }
    void read(std::size_t frame, Image& into) override { files_.at(frame)->read(0, into); }
    MissingSamples findMissing(std::size_t frame, ImageView pixels) override {
        return files_.at(frame)->findMissing(0, pixels);
    }
    MissingSamples readWindow(std::size_t frame, const Rect& area, Image& into) override {
        return files_.at(frame)->readWindow(0, area, into);
    }
    [[nodiscard]] io::FrameGrid gridOf(std::size_t frame) const override {
        return files_.at(frame)->gridOf(0);
    }

private:
    std::array<std::unique_ptr<io::ImageFile>, 2> files_;
    io::ImageInfo info_;
};

/// The second of those less the first, as a single image again.
class DifferenceOfTwo final : public io::ImageFile {
public:
    DifferenceOfTwo(std::unique_ptr<io::ImageFile> earlier, std::unique_ptr<io::ImageFile> later,
                    const std::string& name)
        : info_(later->info()),
          both_(io::withChosenFrames(
              std::make_unique<TwoInARow>(std::move(earlier), std::move(later)), name,
              {.difference = true})) {
        info_.format = both_->info().format;
        info_.marksMissing = both_->info().marksMissing;
    }

    [[nodiscard]] const io::ImageInfo& info() const override { return info_; }
    void read(std::size_t /*frame*/, Image& into) override { both_->read(1, into); }
    MissingSamples findMissing(std::size_t /*frame*/, ImageView pixels) override {
        return both_->findMissing(1, pixels);
    }
    MissingSamples readWindow(std::size_t /*frame*/, const Rect& area, Image& into) override {
        return both_->readWindow(1, area, into);
    }
    [[nodiscard]] io::FrameGrid gridOf(std::size_t /*frame*/) const override {
        return both_->gridOf(1);
    }

private:
    io::ImageInfo info_;
    std::unique_ptr<io::ImageFile> both_;
};

} // namespace

std::unique_ptr<io::ImageFile> Input::open(const io::ReadOptions& options) {
    if (!problem.empty()) {
        throw Error(problem);
    }
    if (picture) {
        auto held = std::make_unique<SharedFile>(picture);
        if (held->info().frames > 1) {
            return io::withChosenFrames(std::move(held), path, options);
        }
        return held;
    }
    if (!before || !options.difference) {
        // A slice may leave out a frame that a step reads, so the content is kept.
        if (content && options.frames) {
            return io::openImage(content->part(content->name(), 0, content->size()), options);
        }
        return content                        ? io::openImage(std::move(*content), options)
               : options.channelFiles.empty() ? io::openImage(path, options)
                                              : openChannelFiles(path, options);
    }
    const std::unique_ptr<Input> earlier = std::move(before);
    io::ReadOptions whole = options;
    whole.frames.reset();
    whole.difference = false;
    std::unique_ptr<io::ImageFile> file = open(whole);
    if (file->info().frames != 1) {
        return io::withChosenFrames(std::move(file), path, options);
    }
    std::unique_ptr<io::ImageFile> other;
    try {
        // It gives its notices in its own turn.
        whole.warn = nullptr;
        other = earlier->open(whole);
    } catch (const Error&) {
        throw FileError(path, fmt::format("{}, which is before it, cannot be read, so they have no "
                                          "difference; mend that, or drop it with --exclude",
                                          earlier->path));
    }
    if (other->info().frames != 1) {
        return io::withChosenFrames(std::move(file), path, options);
    }
    if (other->info().format != file->info().format) {
        throw FileError(path,
                        fmt::format("it is {} and {}, which is before it, is {}, so they have "
                                    "no difference; give each sequence a run of its own",
                                    describe(file->info().format), earlier->path,
                                    describe(other->info().format)));
    }
    return io::withChosenFrames(
        std::make_unique<DifferenceOfTwo>(std::move(other), std::move(file), path), path,
        {.warn = options.warn, .frames = options.frames});
}

} // namespace txs::engine

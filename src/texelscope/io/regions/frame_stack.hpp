#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "io/image/image_file.hpp"
#include "io/regions/draft.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {

inline void requireEqualFrames(const ImageFile& file) {
    if (!file.info().uniform) {
        throw Error("its frames differ in size or type; save each kind as a file of its own");
    }
}

/// A stack of masks or labels, which gives each frame of an input its own regions.
class FrameStack final : public RegionSource {
public:
    /// Threads may call it at the same time.
    using ReadFrame = std::function<Draft(std::size_t frame)>;

    FrameStack(std::string path, std::size_t frames, ReadFrame read, RegionOptions options)
        : path_(std::move(path)), frames_(frames), read_(std::move(read)),
          options_(std::move(options)) {}

    std::shared_ptr<const RegionSet> regionsFor(const RegionTarget& target) override {
        return blaming(path_, [&] {
            if (target.frames != frames_) {
                throw Error(fmt::format(
                    "it has {}, {}; give it one frame, or measure a stack with as many",
                    counted(frames_, "frame"),
                    target.frames == 0 ? "and only one set of regions can be used here"
                                       : fmt::format("and the input has {}", target.frames)));
            }
            Draft draft = read_(target.frame);
            draft.from.file = path_;
            return std::make_shared<const RegionSet>(fit(std::move(draft), target, options_));
        });
    }

    [[nodiscard]] bool isPerFrame() const override { return true; }

private:
    std::string path_;
    std::size_t frames_;
    ReadFrame read_;
    RegionOptions options_;
};

} // namespace txs::io::region_io

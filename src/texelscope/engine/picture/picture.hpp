#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "core/recipe.hpp"
#include "core/timeline.hpp"
#include "core/windows.hpp"
#include "engine/picture/notices.hpp"
#include "io/image/image_file.hpp"
#include "measures/definition.hpp"

namespace txs::engine {

/// One frame in ordinary memory, with its missing samples, its place and its metadata. Every face
/// takes it through the same three stages: see stages.hpp.
struct Picture {
    /// As tables and messages name it.
    std::string path{};
    /// Of the stack as it is stored, before any slice.
    std::shared_ptr<const io::ImageInfo> fileInfo{};
    /// Its number in that stack.
    std::size_t index = 0;
    /// They belong to whoever made the picture.
    ImageView pixels{};
    MissingSamples missing{};
    /// Gives the frame before it, for a chain that reads that. With none, it is the first.
    std::function<std::shared_ptr<const StepImage>()> previous{};
    /// Gives an earlier frame of its stack, by its `index`, for a shader that keeps buffers.
    std::function<std::shared_ptr<const StepImage>(std::size_t index)> earlier{};
    /// For a frame that is too large to hold. `pixels` then has only its format.
    std::shared_ptr<const Windows> windows{};
    /// Where the samples have a physical unit: a contrast that is too faint to be an object's.
    double faint = 0;

    /// Of pixels that come from no file.
    static Picture of(ImageView pixels, std::string name);

    [[nodiscard]] const io::ImageInfo& info() const { return *fileInfo; }
    /// Of its own series.
    [[nodiscard]] const Metadata& metadata() const { return info().seriesOf(index).metadata; }
    [[nodiscard]] measures::Place place() const;
    /// As if the file had been read with that pixel size.
    [[nodiscard]] Picture withPixelSize(const std::optional<PixelSize>& given) const;
    /// Its pixels or, if any are missing, `withNan` of them in `scratch`.
    [[nodiscard]] ImageView withNanForMissing(Image& scratch) const;
};

/// A copy with NaN for the missing samples: f32, or f64 for a type that has more digits.
Image withNan(ImageView pixels, const MissingSamples& missing);

/// A file's frame, with those pixels. It is valid while the file is.
Picture pictureOfFrame(const io::ImageFile& file, std::size_t frame, std::string path,
                       ImageView pixels);
/// Decodes a frame into `buffer`. The picture is valid while that and the file are.
Picture readPicture(io::ImageFile& file, std::size_t frame, std::string path, Image& buffer,
                    Timeline* timeline = nullptr);
/// The same with undefined samples, for work that needs only the size of a uniform file's frames.
Picture unreadPicture(const io::ImageFile& file, std::size_t frame, std::string path,
                      Image& buffer);

} // namespace txs::engine

#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "io/image/tiff_layout.hpp"
#include "io/image/tiff_page.hpp"

namespace txs::io {

/// Puts the frames of a series together from its pages. Threads may share one.
class TiffFrames {
public:
    /// `file` and `layout` outlive this. `warn` gets the cause when values change.
    TiffFrames(const InputFile& file, const TiffLayout& layout, const ReadOptions& options,
               std::function<void(const std::string&)> warn)
        : file_(file), layout_(layout), maxPixels_(options.maxPixels), warn_(std::move(warn)) {}

    /// Refuses a frame past the limits, or too large for its file.
    [[nodiscard]] ImageFormat format(const TiffSeries& series, std::size_t frame) const;
    void decode(const TiffSeries& series, std::size_t frame, Image& into);
    /// A page by itself. `storedPalette` keeps a palette's indices.
    [[nodiscard]] Image decodePage(const TiffDirectory& directory, bool storedPalette) const;

private:
    [[nodiscard]] TiffPage pageOf(const TiffSeries& series, std::uint64_t plane) const;
    void decodePage(const TiffPage& page, Image& into) const;
    void decodePlane(const TiffSeries& series, std::uint64_t plane, Image& into) const;
    void interleave(const TiffSeries& series, std::size_t frame, const ImageFormat& whole,
                    Image& into) const;
    void gather(const TiffSeries& series, std::size_t frame, MutableImageView into);
    [[nodiscard]] Buffer storedOrder(const TiffSeries& series, std::uint64_t first,
                                     std::uint64_t last) const;

    const InputFile& file_;
    const TiffLayout& layout_;
    std::uint64_t maxPixels_;
    std::function<void(const std::string&)> warn_;

    /// The planes that a scattered frame was last taken from. The next may lie in the same ones.
    struct Kept {
        const TiffSeries* series = nullptr;
        std::uint64_t first = 0, last = 0;
        Buffer samples{};
    } kept_;
    std::mutex keptMutex_;
};

} // namespace txs::io

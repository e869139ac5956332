#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "io/image/decoder.hpp"
#include "io/image/tiff_handle.hpp"
#include "io/image/tiff_layout.hpp"
#include "io/image/tiff_page.hpp"

namespace txs::io {

/// Puts the frames of a series together from its pages. Threads may share one.
class TiffFrames {
public:
    /// `file` and `layout` outlive this. `warn` gets the cause when values change.
    TiffFrames(const InputFile& file, const TiffLayout& layout, const ReadOptions& options,
               std::function<void(const std::string&)> warn)
        : file_(file), layout_(layout), maxPixels_(frameLimit(options)), warn_(std::move(warn)) {}

    /// Refuses a frame past the limits, or too large for its file.
    [[nodiscard]] ImageFormat format(const TiffSeries& series, std::size_t frame) const;
    [[nodiscard]] FrameGrid grid(const TiffSeries& series, std::size_t frame) const;
    /// An area of whole blocks or, with none, all of the frame.
    void decode(const TiffSeries& series, std::size_t frame, std::optional<Rect> area, Image& into);
    /// Any area of a page by itself, with a palette's indices as they are.
    [[nodiscard]] Image decodeStored(const TiffDirectory& directory, const Rect& area);

private:
    [[nodiscard]] TiffPage pageOf(const TiffSeries& series, std::uint64_t plane) const;
    [[nodiscard]] ImageFormat formatOf(const TiffSeries& series, const TiffPage& page) const;
    void decodePage(const TiffPage& page, const Rect& area, Image& into);
    void decodePlane(const TiffSeries& series, std::uint64_t plane, const Rect& area, Image& into);
    void interleave(const TiffSeries& series, std::size_t frame, const ImageFormat& format,
                    const Rect& area, Image& into);
    void gather(const TiffSeries& series, std::size_t frame, MutableImageView into);
    [[nodiscard]] Buffer storedOrder(const TiffSeries& series, std::uint64_t first,
                                     std::uint64_t last);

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
    IdleTiffHandles idle_;
    /// For `decodeStored`, by the offset of the page.
    BlockReader lonePages_;
};

} // namespace txs::io

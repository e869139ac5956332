#include <algorithm>
#include <array>
#include <new>
#include <optional>
#include <vector>

#include <gif_lib.h>

#include "io/image/animation.hpp"
#include "io/image/format.hpp"

namespace txs::io {
namespace {

struct GifFrame {
    Rect area;
    int disposal = DISPOSAL_UNSPECIFIED;
    int transparent = NO_TRANSPARENT_COLOR;
};

/// One pass of giflib over a file in memory.
class GifStream {
public:
    explicit GifStream(std::string_view bytes) : unread_(bytes) {
        int error = 0;
        gif_ = DGifOpen(this, take, &error);
        if (gif_ == nullptr) {
            fail(error);
        }
    }
    ~GifStream() { DGifCloseFile(gif_, nullptr); }
    GifStream(const GifStream&) = delete;
    GifStream& operator=(const GifStream&) = delete;

    [[nodiscard]] const GifFileType& gif() const { return *gif_; }

    /// Of the current frame, or null.
    [[nodiscard]] const ColorMapObject* palette() const {
        return gif_->Image.ColorMap != nullptr ? gif_->Image.ColorMap : gif_->SColorMap;
    }

    /// Stops before the frame's pixels.
    std::optional<GifFrame> nextFrame() {
        GraphicsControlBlock control{DISPOSAL_UNSPECIFIED, false, 0, NO_TRANSPARENT_COLOR};
        for (GifRecordType record{};
             check(DGifGetRecordType(gif_, &record)), record != TERMINATE_RECORD_TYPE;) {
            if (record == IMAGE_DESC_RECORD_TYPE) {
                // giflib would keep a copy of every frame's palette.
                GifFreeSavedImages(gif_);
                gif_->ImageCount = 0;
                check(DGifGetImageDesc(gif_));
                const GifImageDesc& image = gif_->Image;
                return GifFrame{{image.Left, image.Top, image.Width, image.Height},
                                control.DisposalMode,
                                control.TransparentColor};
            }
            readExtension(control);
        }
        return std::nullopt;
    }

    void skipPixels() {
        GifByteType* block = nullptr;
        do {
            check(DGifGetCodeNext(gif_, &block));
        } while (block != nullptr);
    }

    void readRow(std::vector<GifPixelType>& row) {
        check(DGifGetLine(gif_, row.data(), static_cast<int>(row.size())));
    }

private:
    static int take(GifFileType* gif, GifByteType* into, int wanted) {
        auto& self = *static_cast<GifStream*>(gif->UserData);
        const std::size_t count =
            self.unread_.copy(reinterpret_cast<char*>(into), static_cast<std::size_t>(wanted));
        self.unread_.remove_prefix(count);
        self.ranOut_ |= static_cast<int>(count) < wanted;
        return static_cast<int>(count);
    }

    void readExtension(GraphicsControlBlock& control) {
        int code = 0;
        GifByteType* block = nullptr;
        check(DGifGetExtension(gif_, &code, &block));
        if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr) {
            DGifExtensionToGCB(block[0], block + 1, &control);
        }
        while (block != nullptr) {
            check(DGifGetExtensionNext(gif_, &block));
        }
    }

    void check(int status) const {
        if (status == GIF_ERROR) {
            fail(gif_->Error);
        }
    }

    [[noreturn]] void fail(int error) const {
        if (ranOut_) {
            failTruncated();
        }
        const char* text = GifErrorString(error);
        failDamaged(text != nullptr ? text : "the GIF cannot be understood");
    }

    std::string_view unread_;
    bool ranOut_ = false;
    GifFileType* gif_ = nullptr;
};

/// The rows of a frame in the order that they are stored.
std::vector<int> gifRowOrder(int height, bool interlaced) {
    using Pass = std::pair<int, int>;
    const auto passes =
        interlaced ? std::vector<Pass>{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : std::vector<Pass>{{0, 1}};
    std::vector<int> rows;
    for (const auto& [first, step] : passes) {
        for (int y = first; y < height; y += step) {
            rows.push_back(y);
        }
    }
    return rows;
}

/// Composes frames as browsers do: the canvas starts transparent, and is cleared to transparent.
class GifFile final : public Animation {
public:
    GifFile(InputFile&& input, const ReadOptions& options)
        : Animation(std::move(input), options), bytes_(file().takeAll()) {
        GifStream stream(bytes_.view());
        Size size{stream.gif().SWidth, stream.gif().SHeight};
        std::size_t frames = 0;
        std::optional<std::uint32_t> firstColor;
        bool bare = true;
        bool showsThrough = false;
        for (; const auto frame = stream.nextFrame(); ++frames) {
            const Rect& area = frame->area;
            if (area.width == 0 || area.height == 0) {
                failDamaged("a GIF frame has no pixels");
            }
            if (frames == 0) {
                if (const ColorMapObject* palette = stream.palette()) {
                    const GifColorType color = palette->Colors[0];
                    firstColor = color.Red << 16 | color.Green << 8 | color.Blue;
                }
                size = {std::max(size.width, area.x + area.width),
                        std::max(size.height, area.y + area.height)};
            }
            const bool covers = area.x == 0 && area.y == 0 && area.width >= size.width &&
                                area.height >= size.height && frame->transparent < 0;
            showsThrough |= bare && !covers;
            bare = frame->disposal == DISPOSE_BACKGROUND ||
                   (bare && frame->disposal == DISPOSE_PREVIOUS);
            stream.skipPixels();
        }
        if (frames == 0) {
            failDamaged("the GIF has no frames");
        }
        const auto width = static_cast<std::uint64_t>(size.width);
        const auto height = static_cast<std::uint64_t>(size.height);
        const ImageFormat format =
            checkedFormat(width, height, showsThrough ? 4 : 3, SampleType::U8, options.maxPixels);
        requirePlausible(width * height, bytes_.size(), bestLzwRatio);
        publish({.format = format,
                 .frames = frames,
                 .extension = ".gif",
                 .firstPaletteColor = firstColor});
    }

private:
    using Rgba = std::array<std::uint8_t, 4>;

    void rewind() override {
        stream_.emplace(bytes_.view());
        canvas_.assign(storedFormat().bytes() / storedFormat().pixelBytes(), Rgba{});
        last_ = {};
    }

    /// The part of row `y` of `area` that lies on the canvas.
    std::span<Rgba> canvasRow(const Rect& area, int y) {
        const ImageFormat& format = storedFormat();
        if (area.y + y >= format.height || area.x >= format.width) {
            return {};
        }
        return {canvas_.data() + std::ptrdiff_t{area.y + y} * format.width + area.x,
                static_cast<std::size_t>(std::min(area.width, format.width - area.x))};
    }

    void disposeOfLast() {
        if (last_.disposal == DISPOSE_PREVIOUS) {
            canvas_.swap(saved_);
        }
        for (int y = 0; last_.disposal == DISPOSE_BACKGROUND && y < last_.area.height; ++y) {
            const std::span<Rgba> row = canvasRow(last_.area, y);
            std::fill(row.begin(), row.end(), Rgba{});
        }
    }

    ImageView drawNext() override {
        disposeOfLast();
        const std::optional<GifFrame> frame = stream_->nextFrame();
        const GifFileType& gif = stream_->gif();
        const ColorMapObject* palette = stream_->palette();
        if (!frame || palette == nullptr) {
            failDamaged("a GIF frame or its palette is missing");
        }
        last_ = *frame;
        if (last_.disposal == DISPOSE_PREVIOUS) {
            saved_ = canvas_;
        }
        std::vector<GifPixelType> indices(static_cast<std::size_t>(last_.area.width));
        for (const int y : gifRowOrder(last_.area.height, gif.Image.Interlace)) {
            stream_->readRow(indices);
            const GifPixelType* index = indices.data();
            for (Rgba& pixel : canvasRow(last_.area, y)) {
                const GifColorType color =
                    *index < palette->ColorCount ? palette->Colors[*index] : GifColorType{};
                if (*index++ != last_.transparent) {
                    pixel = {color.Red, color.Green, color.Blue, 255};
                }
            }
        }
        return rgbaCanvas(canvas_.data());
    }

    Buffer bytes_;
    std::optional<GifStream> stream_;
    std::vector<Rgba> canvas_;
    std::vector<Rgba> saved_;
    GifFrame last_;
};

std::unique_ptr<ImageFile> openGif(InputFile&& file, const ReadOptions& options) {
    return std::make_unique<GifFile>(std::move(file), options);
}

} // namespace

FileFormat gifFormat() {
    return {.name = "GIF", .extensions = ".gif", .signature = "GIF8", .open = openGif};
}

} // namespace txs::io

#pragma once

#include "convert.hpp"
#include "core/reorder.hpp"

namespace txs::api {

/// A caller's view that has been checked, and what kind of layout it has.
class Strided {
public:
    enum class Layout : std::uint8_t { Interleaved, Reversed, Planar, Scattered };

    /// A texture's shape is known. Only what came as a MutableView may be changed.
    explicit Strided(const texelscope::View& view);

    [[nodiscard]] const texelscope::View& view() const { return view_; }
    [[nodiscard]] const ImageFormat& format() const { return format_; }
    [[nodiscard]] std::size_t count() const { return view_.shape.frames; }
    [[nodiscard]] Layout layout() const { return layout_; }
    [[nodiscard]] bool onHost() const { return view_.memory == texelscope::Memory::Host; }

    /// How its rows and its channels are stored. Swapped colours mean something only if
    /// `hasTrueColors`.
    [[nodiscard]] Reorder order() const {
        return {view_.blueFirst != (layout_ == Layout::Reversed), view_.strides.row < 0};
    }
    /// Whether `order` says where each colour is.
    [[nodiscard]] bool hasTrueColors() const {
        return layout_ != Layout::Scattered &&
               (layout_ != Layout::Reversed || (format_.channels == 3 && !format_.dataChannels));
    }

    [[nodiscard]] std::byte* at(std::size_t frame, int y, int channel) const;
    /// Rows and channels in memory order. Of a planar frame, that plane.
    [[nodiscard]] MutableImageView stored(std::size_t frame, int plane = 0) const;
    /// Those of a planar frame that is top first, or else none. `swap` exchanges red and blue.
    [[nodiscard]] std::vector<MutableImageView> planes(std::size_t frame, bool swap) const;
    /// From its lowest byte to its highest. Throws Error if no memory could hold that.
    [[nodiscard]] std::span<std::byte> extent() const;

    // In ordinary memory. The copy is top first, and `swap` exchanges its red and blue.
    MutableImageView gather(std::size_t frame, Image& copy, bool swap) const;
    void scatter(std::size_t frame, ImageView copy, bool swap) const;

private:
    [[nodiscard]] Layout classify() const;
    template <typename Move>
    void eachSample(std::size_t frame, ImageView copy, bool swap, Move move) const;

    texelscope::View view_;
    ImageFormat format_;
    Layout layout_ = Layout::Interleaved;
};

/// Throws Error unless they have as many frames.
void checkFrameCounts(const Strided& source, const Strided& target);
/// `work` is such as "objects are found".
void checkOneFrame(const Strided& view, std::string_view work);

} // namespace txs::api

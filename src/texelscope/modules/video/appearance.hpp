#pragma once

#include "ffmpeg.hpp"

namespace txs::io::video {

/// What a container asks to be left off each side of the stored pictures.
struct Margins {
    int top = 0;
    int bottom = 0;
    int left = 0;
    int right = 0;

    /// What is kept of a picture, in whole blocks of its colour. All, if nothing would be left.
    [[nodiscard]] Rect within(Size size, int pixelFormat) const;
    bool operator==(const Margins&) const = default;
};

/// How a stream's pictures become frames.
struct Appearance {
    ImageFormat format{};
    Margins margins{};
    /// As in EXIF. It applies after the margins are cut.
    int orientation = 1;
    /// How many bits a grey frame's samples have.
    int greyBits = 0;
};

/// `first` is the first picture, which may know a rotation or a palette, or null.
Appearance appearanceOf(const VideoInput& input, const AVStream& stream, const AVFrame* first);
bool asksForAnotherTurn(const AVFrame& picture, const Appearance& appearance);

/// By its layout, or by the picture's palette, if that is the ramp of all greys.
bool holdsGrey(const AVPixFmtDescriptor& layout, const AVFrame* picture);
SampleType greyTypeOf(const AVPixFmtDescriptor& layout);

inline bool swapsSides(int orientation) {
    return orientation >= 5;
}

inline Size turned(Size size, int orientation) {
    return swapsSides(orientation) ? Size{size.height, size.width} : size;
}

} // namespace txs::io::video

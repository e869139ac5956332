#pragma once

#include <cstdint>
#include <memory>
#include <new>
#include <string>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include "io/video/codecs.hpp"

namespace txs::io::video {

struct Free {
    void operator()(AVBufferRef* memory) const { av_buffer_unref(&memory); }
    void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
    void operator()(AVFrame* frame) const { av_frame_free(&frame); }
    void operator()(AVPacket* packet) const { av_packet_free(&packet); }
    void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
    void operator()(AVIOContext* bytes) const {
        av_freep(&bytes->buffer);
        avio_context_free(&bytes);
    }
};

template <typename Object> using Owned = std::unique_ptr<Object, Free>;

template <typename Object> Object* allocated(Object* object) {
    return object != nullptr ? object : throw std::bad_alloc();
}

template <typename Object> Owned<Object> own(Object* object) {
    return Owned<Object>(allocated(object));
}

/// `names` are FFmpeg's, such as "mpegts,mpeg".
bool isContainer(const AVFormatContext& container, const char* names);

std::string describeStatus(int status);
/// Throws Error for a negative status. `task` is such as "start the encoder".
void require(int status, const char* task);

/// What a decoder may allocate for frames of up to so many pixels, which it pads.
std::int64_t pixelAllowance(std::uint64_t maxPixels);

/// Of a known pixel format.
inline const AVPixFmtDescriptor& layoutOf(int format) {
    return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(format));
}

/// With padded rows, which the scaler's vector code needs.
Owned<AVFrame> makeFrame(AVPixelFormat format, Size size);
/// Packed pixels that it does not own.
Owned<AVFrame> viewOf(ImageView pixels, AVPixelFormat format);

} // namespace txs::io::video

#include "picture_watch.hpp"

#include <array>
#include <cstring>

namespace txs::io::video {
namespace {

/// Eight samples of noise, at either width. All are valid at any depth.
constexpr std::array<std::uint8_t, 8> narrowMark{0x3B, 0xE6, 0x19, 0xA7, 0x52, 0xF1, 0x8C, 0x2D};
constexpr std::array<std::uint16_t, 8> wideMark{0x3B, 0xE6, 0x19, 0xA7, 0x52, 0xF1, 0x8C, 0x2D};

/// Until `visit` is true, which it then returns. The marks lie where the filtering of a block's
/// neighbours does not reach, and by turns in either field.
template <typename Plane, typename Visit> bool anyMarkPlace(const Plane& plane, Visit visit) {
    const auto each = [&](const auto& mark) {
        constexpr int block = 16;
        for (int top = 0; top + 4 <= plane.size.height; top += block) {
            std::uint8_t* row =
                plane.data + std::ptrdiff_t{top + 2 + top / block % 2} * plane.stride;
            for (int x = 0; x + block / 2 <= plane.size.width; x += block) {
                if (visit(row + x * plane.sampleBytes, mark)) {
                    return true;
                }
            }
        }
        return false;
    };
    return plane.sampleBytes == 1 ? each(narrowMark) : each(wideMark);
}

} // namespace

void PictureWatch::attach(AVCodecContext& decoder) {
    codec_ = decoder.codec_id;
    switch (codec_) {
    case AV_CODEC_ID_H264:
    case AV_CODEC_ID_HEVC:
    case AV_CODEC_ID_MPEG4:
    case AV_CODEC_ID_MJPEG:
        decoder.error_concealment = 0;
        decoder.opaque = this;
        decoder.get_buffer2 = giveMemory;
#if LIBAVCODEC_VERSION_MAJOR < 60
        AV_NOWARN_DEPRECATED(decoder.thread_safe_callbacks = 1;)
#endif
        break;
    default:
        break;
    }
}

int PictureWatch::giveMemory(AVCodecContext* decoder, AVFrame* picture, int flags) {
    const int status = avcodec_default_get_buffer2(decoder, picture, flags);
    // Film grain is drawn into a copy.
    const bool copy =
        decoder->codec_id == AV_CODEC_ID_H264
            ? picture->pict_type == AV_PICTURE_TYPE_NONE
            : decoder->codec_id == AV_CODEC_ID_HEVC && (flags & AV_GET_BUFFER_FLAG_REF) == 0;
    try {
        if (status >= 0 && !copy) {
            static_cast<PictureWatch*>(decoder->opaque)->mark(*picture);
        }
    } catch (const std::bad_alloc&) {
        return AVERROR(ENOMEM);
    }
    return status;
}

void PictureWatch::mark(const AVFrame& picture) {
    Plane plane{own(av_buffer_ref(picture.buf[0])),
                picture.data[0],
                picture.linesize[0],
                {picture.width, picture.height},
                layoutOf(picture.format).comp[0].depth > 8 ? 2 : 1};
    anyMarkPlace(plane, [](std::uint8_t* place, const auto& mark) {
        std::memcpy(place, mark.data(), sizeof mark);
        return false;
    });
    const std::lock_guard lock(mutex_);
    Packet& packet = packets_[picture.pts];
    // H.264 makes its stand-ins before the packet's own picture, and the others after it.
    if (++packet.pictures == 1 || codec_ == AV_CODEC_ID_H264) {
        packet.picture = std::move(plane);
    }
}

std::vector<PictureWatch::Flaw> PictureWatch::takeFlaws(std::int64_t last) {
    std::vector<Flaw> flaws;
    for (;;) {
        std::unique_lock lock(mutex_);
        if (packets_.empty() || packets_.begin()->first > last) {
            return flaws;
        }
        const auto done = packets_.extract(packets_.begin());
        lock.unlock();
        const bool incomplete =
            anyMarkPlace(done.mapped().picture, [](const std::uint8_t* place, const auto& mark) {
                return std::memcmp(place, mark.data(), sizeof mark) == 0;
            });
        // MPEG-4 makes stand-ins that it never uses.
        const bool lacksReference = done.mapped().pictures > 1 &&
                                    (codec_ == AV_CODEC_ID_H264 || codec_ == AV_CODEC_ID_HEVC);
        if (incomplete || lacksReference) {
            flaws.push_back({done.key(), incomplete, lacksReference});
        }
    }
}

void PictureWatch::clear() {
    const std::lock_guard lock(mutex_);
    packets_.clear();
}

} // namespace txs::io::video

#include "sink.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "scaler.hpp"
#include "sound.hpp"

namespace txs::io::video {
namespace {

AVPixelFormat packedFormat(const ImageFormat& format) {
    if (format.type == SampleType::U8) {
        return format.channels == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24;
    }
    return format.channels == 1 ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_RGB48;
}

/// An FFmpeg that is not under the GPL has OpenH264 in place of x264.
bool usesOpenH264() {
    return avcodec_find_encoder_by_name("libx264") == nullptr &&
           avcodec_find_encoder_by_name("libopenh264") != nullptr;
}

const char* h264Encoder() {
    return usesOpenH264() ? "libopenh264" : "libx264";
}

class Sink final : public VideoSink {
public:
    explicit Sink(VideoOutput output)
        : output_(std::move(output)), source_(static_cast<const Source*>(output_.source)),
          muxer_(output_), encoder_(makeEncoder(output_.lossless ? "ffv1" : h264Encoder())) {
        AVDictionary* options = nullptr;
        encoder_->width = output_.format.width;
        encoder_->height = output_.format.height;
        encoder_->thread_count = output_.threads;
        output_.lossless ? chooseFfv1() : chooseH264(options);
        setClock();
        if (source_ != nullptr) {
            encoder_->sample_aspect_ratio = source_->pixelShape();
            // The samples have been through the matrix alone, so these still hold.
            encoder_->color_primaries = source_->stream().codecpar->color_primaries;
            encoder_->color_trc = source_->stream().codecpar->color_trc;
        }
        stream_ = &muxer_.addStream(*encoder_, &options);
        stream_->avg_frame_rate = encoder_->framerate;
        stream_->sample_aspect_ratio = encoder_->sample_aspect_ratio;
        if (source_ != nullptr) {
            lead_ = av_rescale_q(sound_.emplace(*source_, output_, muxer_).lead(), microsecond,
                                 encoder_->time_base);
        }
        muxer_.begin();
    }

    void append(ImageView pixels) override {
        const Size size{encoder_->width, encoder_->height};
        const Owned<AVFrame> frame = makeFrame(encoder_->pix_fmt, size);
        frame->colorspace = encoder_->colorspace;
        frame->color_range = encoder_->color_range;
        if (encoder_->pix_fmt == AV_PIX_FMT_GBRP16) {
            splitPlanes(pixels, *frame);
        } else {
            scaler_.convert(padded(pixels), *frame);
        }
        frame->pts = nextStamp();
        send(frame.get());
    }

    void finish() override {
        send(nullptr);
        if (sound_) {
            sound_->finish();
        }
        muxer_.finish();
    }

private:
    /// Of the source's grey, which is read as it is stored. 0 if the output has other samples.
    [[nodiscard]] int greyBits() const {
        const bool same = source_ != nullptr && output_.format.channels == 1 &&
                          source_->facts().format.type == output_.format.type;
        return same ? source_->appearance().greyBits : 0;
    }

    [[nodiscard]] AVColorRange rangeOfSamples() const {
        const bool narrow =
            greyBits() > 0 && source_->stream().codecpar->color_range == AVCOL_RANGE_MPEG;
        return narrow ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
    }

    /// H.264 shows deep grey as its source is shown, where white may be 1023 or 4095.
    void fillRange(AVFrame& grey) const {
        const int bits = greyBits();
        for (int y = 0; y < grey.height; ++y) {
            auto* row = reinterpret_cast<std::uint16_t*>(grey.data[0] +
                                                         std::ptrdiff_t{y} * grey.linesize[0]);
            for (std::uint16_t& sample : std::span(row, static_cast<std::size_t>(grey.width))) {
                if (sample >> bits != 0) {
                    throw Error("some samples are past the " + std::to_string(bits) +
                                " bits of their source, so white is not known; write .mkv, or end "
                                "with -f convert:type=u8");
                }
                sample =
                    static_cast<std::uint16_t>(sample << (16 - bits) | sample >> (2 * bits - 16));
            }
        }
    }

    void chooseFfv1() {
        const ImageFormat& format = output_.format;
        encoder_->pix_fmt = format.channels == 1            ? packedFormat(format)
                            : format.type == SampleType::U8 ? AV_PIX_FMT_0RGB32
                                                            : AV_PIX_FMT_GBRP16;
        encoder_->color_range = rangeOfSamples();
        // Version 3 has checksums, and slices for threads. FFmpeg gets it wrong for a thinner
        // frame, which goes by Matroska's checksums alone.
        constexpr int leastSideForSlices = 3;
        encoder_->level = std::min(format.width, format.height) < leastSideForSlices ? 1 : 3;
        // With keyframes alone, any frame is read at once.
        encoder_->gop_size = 1;
    }

    void chooseH264(AVDictionary*& options) {
        encoder_->pix_fmt = AV_PIX_FMT_YUV420P;
        encoder_->colorspace = AVCOL_SPC_BT709;
        encoder_->color_range = AVCOL_RANGE_MPEG;
        encoder_->width += encoder_->width % 2;
        encoder_->height += encoder_->height % 2;
        if (Size{encoder_->width, encoder_->height} != output_.format.size()) {
            output_.notice("players need even sides, so the edge is repeated to make it " +
                           std::to_string(encoder_->width) + "x" +
                           std::to_string(encoder_->height));
        }
        constexpr int quality = 18;
        if (usesOpenH264()) {
            const auto blocks = [](std::int64_t side) { return (side + 15) / 16; };
            if (std::min(encoder_->width, encoder_->height) < 16 ||
                blocks(encoder_->width) * blocks(encoder_->height) > blocks(4096) * blocks(2304)) {
                throw Error("this H.264 encoder takes frames from 16x16 to the area of 4096x2304; "
                            "write .mkv, or resize them");
            }
            // It has no constant quality, so its quantiser is held still.
            encoder_->qmin = encoder_->qmax = quality;
            av_dict_set(&options, "profile", "high", 0);
            av_dict_set(&options, "coder", "cabac", 0);
        } else {
            av_dict_set(&options, "preset", "veryfast", 0);
            av_dict_set_int(&options, "crf", quality, 0);
        }
    }

    void setClock() {
        // Matroska counts in milliseconds.
        encoder_->time_base = output_.lossless     ? AVRational{1, 1000}
                              : source_ != nullptr ? source_->stream().time_base
                                                   : AVRational{1, 90000};
        const std::vector<double>& seconds = output_.seconds;
        const double interval =
            seconds.back() > 0 ? seconds.back() / static_cast<double>(seconds.size() - 1) : 0.04;
        encoder_->framerate = av_d2q(1 / interval, 100'000);
        if (source_ != nullptr) {
            // Rounded times blur a rate such as 30000/1001.
            const AVRational stated = source_->stream().avg_frame_rate;
            if (stated.den > 0 && std::abs(av_q2d(stated) * interval - 1) < 0.01) {
                encoder_->framerate = stated;
            }
        }
        duration_ = std::max<std::int64_t>(ticks(interval), 1);
    }

    [[nodiscard]] std::int64_t ticks(double seconds) const {
        return std::llround(seconds / av_q2d(encoder_->time_base));
    }

    std::int64_t nextStamp() {
        const std::int64_t own = lead_ + ticks(output_.seconds[written_]);
        if (written_++ > 0 && own <= lastStamp_) {
            output_.notice("some frames are closer in time than this format can tell, and are "
                           "spread out; .tif keeps their times");
            return ++lastStamp_;
        }
        return lastStamp_ = own;
    }

    /// A copy that the scaler may read past the end of, with the edge repeated to the full size.
    const AVFrame& padded(ImageView pixels) {
        if (!padded_) {
            padded_ = makeFrame(packedFormat(pixels.format), {encoder_->width, encoder_->height});
            padded_->color_range = rangeOfSamples();
        }
        const std::size_t rowBytes = pixels.format.rowBytes();
        const std::size_t pixelBytes = pixels.format.pixelBytes();
        for (int y = 0; y < padded_->height; ++y) {
            std::uint8_t* row = padded_->data[0] + std::ptrdiff_t{y} * padded_->linesize[0];
            std::memcpy(row, pixels.row(std::min(y, pixels.format.height - 1)), rowBytes);
            if (padded_->width > pixels.format.width) {
                std::memcpy(row + rowBytes, row + rowBytes - pixelBytes, pixelBytes);
            }
        }
        if (!output_.lossless && greyBits() > 8) {
            fillRange(*padded_);
        }
        return *padded_;
    }

    static void splitPlanes(ImageView pixels, AVFrame& frame) {
        constexpr int channels = 3;
        for (int plane = 0; plane < channels; ++plane) {
            const int channel = (plane + 1) % channels; // Green, blue, red.
            for (int y = 0; y < frame.height; ++y) {
                const std::uint16_t* from = pixels.row<std::uint16_t>(y) + channel;
                auto* to = reinterpret_cast<std::uint16_t*>(
                    frame.data[plane] + std::ptrdiff_t{y} * frame.linesize[plane]);
                for (std::ptrdiff_t x = 0; x < frame.width; ++x) {
                    to[x] = from[x * channels];
                }
            }
        }
    }

    void send(const AVFrame* frame) {
        encode(*encoder_, frame, [&](AVPacket& packet) {
            if (sound_) {
                sound_->writeUntil(av_rescale_q(packet.dts, encoder_->time_base, microsecond));
            }
            packet.duration = duration_;
            muxer_.write(packet, encoder_->time_base, *stream_);
        });
    }

    VideoOutput output_;
    const Source* source_;
    Muxer muxer_;
    Owned<AVCodecContext> encoder_;
    AVStream* stream_ = nullptr;
    std::optional<Sound> sound_;
    Scaler scaler_;
    Owned<AVFrame> padded_;

    // In the encoder's time base.
    std::int64_t lead_ = 0;
    std::int64_t duration_ = 1;
    std::int64_t lastStamp_ = 0;
    std::size_t written_ = 0;
};

} // namespace

std::unique_ptr<VideoSink> createSink(VideoOutput output) {
    return std::make_unique<Sink>(std::move(output));
}

} // namespace txs::io::video

#include "demuxer.hpp"

#include <algorithm>
#include <cstdio>
#include <span>
#include <vector>

namespace txs::io::video {
namespace {

/// Each holds its own pictures. A playlist is not among them.
constexpr const char* demuxers =
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,mxf,nut,dv,ivf,yuv4mpegpipe,h264,hevc,m4v,"
    "mjpeg";
constexpr int readBlockBytes = 64 << 10;

int refuseToOpen(AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) {
    return AVERROR(EPERM);
}

/// With the limit on pixels, so that a false header allocates nothing of its size.
int examineStreams(AVFormatContext& container, std::uint64_t maxPixels) {
    std::vector<AVDictionary*> options(container.nb_streams);
    for (AVDictionary*& ofStream : options) {
        av_dict_set_int(&ofStream, "max_pixels", pixelAllowance(maxPixels), 0);
    }
    const int status = avformat_find_stream_info(&container, options.data());
    for (AVDictionary*& ofStream : options) {
        av_dict_free(&ofStream);
    }
    return status;
}

} // namespace

Demuxer::Demuxer(const VideoInput& input, bool examine) : input_(input) {
    auto* block = static_cast<unsigned char*>(allocated(av_malloc(readBlockBytes)));
    bytes_ = own(avio_alloc_context(block, readBlockBytes, 0, this, readBytes, nullptr, seekBytes));

    AVFormatContext* container = allocated(avformat_alloc_context());
    container->pb = bytes_.get();
    container->io_open = refuseToOpen;
    container->format_whitelist = allocated(av_strdup(demuxers));
    container->protocol_whitelist = allocated(av_strdup("none"));
    const AVInputFormat* format = nullptr;
    av_probe_input_buffer2(bytes_.get(), &format, "", nullptr, 0, 0);
    // A short run of JPEGs is taken for one picture. A camera's server puts text between them.
    if (format != nullptr && av_match_list(format->name, "jpeg_pipe,mpjpeg", ',') > 0) {
        format = av_find_input_format("mjpeg");
    }
    if (format == nullptr || av_match_list(format->name, demuxers, ',') <= 0) {
        avformat_free_context(container);
        rethrowFailedRead();
        throw Error("not a video in a known container; use MP4, MOV, MKV, WebM or AVI, since a "
                    "playlist is never followed");
    }
    int status = avformat_open_input(&container, "", format, nullptr);
    container_.reset(container);
    // Where streams turn up along the way, they are numbered alike only if all are found now.
    if (status >= 0 && (examine || (container->ctx_flags & AVFMTCTX_NOHEADER) != 0)) {
        for (const AVStream* stream : std::span(container->streams, container->nb_streams)) {
            if (stream->codecpar->width > 0 && stream->codecpar->height > 0) {
                input.checkSize({stream->codecpar->width, stream->codecpar->height});
            }
        }
        status = examineStreams(*container, input.maxPixels);
    }
    rethrowFailedRead();
    if (status < 0) {
        throw Error("the video is cut short or damaged (its header or index cannot be read); "
                    "copy it again");
    }
}

void Demuxer::keepOnly(AVMediaType type) {
    for (AVStream* stream : std::span(container_->streams, container_->nb_streams)) {
        stream->discard = stream->codecpar->codec_type == type ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
    }
}

AVPacket* Demuxer::next() {
    av_packet_unref(packet_.get());
    const int status = av_read_frame(container_.get(), packet_.get());
    rethrowFailedRead();
    damage_ = status < 0 && status != AVERROR_EOF ? describeStatus(status) : "";
    return status < 0 ? nullptr : packet_.get();
}

AVPacket* Demuxer::next(int stream) {
    AVPacket* packet = nullptr;
    do {
        packet = next();
    } while (packet != nullptr && (packet->stream_index != stream || packet->size == 0));
    return packet;
}

bool Demuxer::seek(int stream, std::int64_t stamp) {
    const int status = av_seek_frame(container_.get(), stream, stamp, AVSEEK_FLAG_BACKWARD);
    rethrowFailedRead();
    return status >= 0;
}

bool Demuxer::startsAnywhere() const {
    return isContainer(*container_, "mpegts,mpeg,mpegvideo,h264,hevc,m4v,mjpeg");
}

bool Demuxer::seekToByte(std::int64_t offset) {
    const int status = av_seek_frame(container_.get(), -1, offset, AVSEEK_FLAG_BYTE);
    rethrowFailedRead();
    return status >= 0;
}

void Demuxer::rethrowFailedRead() const {
    if (failedRead_) {
        std::rethrow_exception(failedRead_);
    }
}

int Demuxer::readBytes(void* self, std::uint8_t* into, int most) {
    auto& demuxer = *static_cast<Demuxer*>(self);
    const std::uint64_t left = demuxer.input_.size - std::min(demuxer.offset_, demuxer.input_.size);
    const std::size_t count = std::min(left, static_cast<std::uint64_t>(most));
    if (count == 0) {
        return AVERROR_EOF;
    }
    try {
        demuxer.input_.read(demuxer.offset_, count, into);
    } catch (...) {
        demuxer.failedRead_ = std::current_exception();
        return AVERROR(EIO);
    }
    demuxer.offset_ += count;
    return static_cast<int>(count);
}

std::int64_t Demuxer::seekBytes(void* self, std::int64_t distance, int whence) {
    auto& demuxer = *static_cast<Demuxer*>(self);
    if (whence == AVSEEK_SIZE) {
        return static_cast<std::int64_t>(demuxer.input_.size);
    }
    if (whence != SEEK_SET || distance < 0) {
        return AVERROR(EINVAL);
    }
    demuxer.offset_ = static_cast<std::uint64_t>(distance);
    return distance;
}

} // namespace txs::io::video

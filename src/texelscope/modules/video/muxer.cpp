#include "muxer.hpp"

#include <cstdio>

namespace txs::io::video {

Muxer::Muxer(const VideoOutput& output) : output_(output) {
    constexpr int blockBytes = 256 << 10;
    auto* block = static_cast<unsigned char*>(allocated(av_malloc(blockBytes)));
    bytes_ = own(avio_alloc_context(block, blockBytes, 1, this, nullptr, writeBytes, seekOutput));
    AVFormatContext* container = nullptr;
    check(avformat_alloc_output_context2(&container, nullptr, output.lossless ? "matroska" : "mp4",
                                         nullptr));
    container_.reset(container);
    container->pb = bytes_.get();
    // With no random identifier, the same frames make the same file.
    container->flags |= AVFMT_FLAG_BITEXACT;
}

AVStream& Muxer::addStream() {
    return *allocated(avformat_new_stream(container_.get(), nullptr));
}

AVStream& Muxer::addStream(AVCodecContext& encoder, AVDictionary** options) {
    encoder.flags |= AV_CODEC_FLAG_GLOBAL_HEADER | AV_CODEC_FLAG_BITEXACT;
    const int status = avcodec_open2(&encoder, nullptr, options);
    if (options != nullptr) {
        av_dict_free(options);
    }
    require(status, "encode this");
    AVStream& stream = addStream();
    check(avcodec_parameters_from_context(stream.codecpar, &encoder));
    stream.time_base = encoder.time_base;
    return stream;
}

void Muxer::begin() {
    check(avformat_write_header(container_.get(), nullptr));
}

void Muxer::write(AVPacket& packet, AVRational timeBase, const AVStream& stream) {
    av_packet_rescale_ts(&packet, timeBase, stream.time_base);
    packet.stream_index = stream.index;
    check(av_write_frame(container_.get(), &packet));
}

void Muxer::finish() {
    check(av_write_trailer(container_.get()));
}

void Muxer::check(int status) const {
    if (failedWrite_) {
        std::rethrow_exception(failedWrite_);
    }
    require(status, "write this video");
}

int Muxer::writeBytes(void* self, Byte* bytes, int count) {
    auto& muxer = *static_cast<Muxer*>(self);
    const auto block = std::as_bytes(std::span(bytes, static_cast<std::size_t>(count)));
    try {
        muxer.output_.write(muxer.offset_, block);
    } catch (...) {
        muxer.failedWrite_ = std::current_exception();
        return AVERROR(EIO);
    }
    muxer.offset_ += block.size();
    return count;
}

std::int64_t Muxer::seekOutput(void* self, std::int64_t offset, int whence) {
    if (whence != SEEK_SET || offset < 0) {
        return AVERROR(EINVAL);
    }
    static_cast<Muxer*>(self)->offset_ = static_cast<std::uint64_t>(offset);
    return offset;
}

Owned<AVCodecContext> makeEncoder(const char* name) {
    const AVCodec* encoder = avcodec_find_encoder_by_name(name);
    if (encoder == nullptr) {
        throw Error(std::string("this FFmpeg has no ") + name +
                    " encoder; install one that has, or use another format");
    }
    return own(avcodec_alloc_context3(encoder));
}

void encode(AVCodecContext& encoder, const AVFrame* frame,
            const std::function<void(AVPacket&)>& take) {
    require(avcodec_send_frame(&encoder, frame), "encode this");
    const Owned<AVPacket> packet = own(av_packet_alloc());
    for (;;) {
        const int status = avcodec_receive_packet(&encoder, packet.get());
        if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) {
            return;
        }
        require(status, "encode this");
        take(*packet);
    }
}

} // namespace txs::io::video

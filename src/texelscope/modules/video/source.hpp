#pragma once

#include <optional>

#include "frame_index.hpp"
#include "frame_maker.hpp"

namespace txs::io::video {

/// The exact frames of a file's main video stream, in any order.
class Source final : public VideoSource {
public:
    explicit Source(VideoInput input);

    [[nodiscard]] const VideoFacts& facts() const override { return facts_; }
    void decodeTo(std::size_t frame, const Take& take) override;

    // For a sink.
    [[nodiscard]] const VideoInput& input() const { return input_; }
    [[nodiscard]] const AVFormatContext& container() const { return demuxer_.container(); }
    [[nodiscard]] const AVStream& stream() const { return stream_; }
    [[nodiscard]] std::int64_t stampOf(std::size_t frame) const { return index_.stamps[frame]; }
    [[nodiscard]] const std::vector<Recording>& recordings() const { return index_.recordings; }
    [[nodiscard]] const Appearance& appearance() const { return appearance_; }
    /// Of an upright pixel. Its numerator is 0 if it is not known.
    [[nodiscard]] AVRational pixelShape() const;

private:
    /// Null where it tells nothing of the appearance, or cannot be decoded alone.
    [[nodiscard]] Owned<AVFrame> firstKeyframe() const;
    /// Starts at a keyframe, and trusts the frames from a later one, or the same.
    void startAt(std::size_t key, std::size_t trusted);
    /// False if the decoder gave no picture until after that frame.
    bool runTo(std::size_t frame, const Take& take);

    VideoInput input_;
    Demuxer demuxer_;
    AVStream& stream_;
    FrameIndex index_;
    VideoFacts facts_;
    Appearance appearance_;
    FrameMaker maker_{input_, appearance_};

    std::optional<Playhead> playhead_;
    /// The playhead gives this frame next or, until it is `inStep_`, none that counts before it.
    /// Nothing if it has to start afresh.
    std::optional<std::size_t> next_;
    bool inStep_ = false;
};

} // namespace txs::io::video

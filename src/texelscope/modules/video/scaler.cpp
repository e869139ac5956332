#include "scaler.hpp"

namespace txs::io::video {
namespace {

void setMatrices(SwsContext& context, const AVFrame& from, const AVFrame& to) {
    int* fromTable = nullptr;
    int* toTable = nullptr;
    int fromFull = 0;
    int toFull = 0;
    int brightness = 0;
    int contrast = 0;
    int saturation = 0;
    sws_getColorspaceDetails(&context, &fromTable, &fromFull, &toTable, &toFull, &brightness,
                             &contrast, &saturation);
    const auto isFull = [](const AVFrame& frame, int byFormat) {
        return frame.color_range == AVCOL_RANGE_UNSPECIFIED
                   ? byFormat
                   : static_cast<int>(frame.color_range == AVCOL_RANGE_JPEG);
    };
    const AVColorSpace space =
        to.colorspace != AVCOL_SPC_UNSPECIFIED ? to.colorspace : from.colorspace;
    // A matrix that it does not know, or none, is taken for BT.601.
    const int* table = sws_getCoefficients(space == AVCOL_SPC_RGB ? SWS_CS_DEFAULT : int{space});
    sws_setColorspaceDetails(&context, table, isFull(from, fromFull), table, isFull(to, toFull),
                             brightness, contrast, saturation);
}

} // namespace

void Scaler::convert(const AVFrame& from, AVFrame& to) {
    const auto settingsOf = [](const AVFrame& frame) {
        return Settings{frame.format, frame.width, frame.height, frame.colorspace,
                        frame.color_range};
    };
    if (!context_ || settingsOf(from) != from_ || settingsOf(to) != to_) {
        // Rounding counts where samples are written. Reading keeps to the command's default.
        const int flags = SWS_BICUBIC | (to.format == AV_PIX_FMT_YUV420P ? SWS_ACCURATE_RND : 0);
        context_.reset(sws_getContext(
            from.width, from.height, static_cast<AVPixelFormat>(from.format), to.width, to.height,
            static_cast<AVPixelFormat>(to.format), flags, nullptr, nullptr, nullptr));
        require(context_ ? 0 : AVERROR(EINVAL), "convert these pixels");
        setMatrices(*context_, from, to);
        from_ = settingsOf(from);
        to_ = settingsOf(to);
    }
    require(
        sws_scale(context_.get(), from.data, from.linesize, 0, from.height, to.data, to.linesize),
        "convert these pixels");
}

} // namespace txs::io::video

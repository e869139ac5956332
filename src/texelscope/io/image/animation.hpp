#pragma once

#include <deque>
#include <mutex>

#include "io/image/decoder.hpp"

namespace txs::io {

/// A format in which each frame is drawn over the one before, so that frames come only in order.
/// Recent ones are kept, for threads that ask a little out of order and for stepping back.
class Animation : public Decoder {
protected:
    using Decoder::Decoder;

    virtual void rewind() = 0;
    /// The canvas with the next frame drawn on it: of the stored format, or else RGBA for RGB.
    virtual ImageView drawNext() = 0;
    [[nodiscard]] ImageView rgbaCanvas(const void* pixels) const;

private:
    void decode(std::size_t frame, Image& into) final;
    void advance();

    std::mutex mutex_;
    /// 0 also after a failure, so that the next read starts afresh.
    std::size_t drawn_ = 0;
    std::deque<Image> recent_;
};

} // namespace txs::io

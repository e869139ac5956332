#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "io/image/image_file.hpp"
#include "io/video/codecs.hpp"

namespace txs::io {

/// The pictures near the last that was read, in bounded memory, for threads that ask a little out
/// of order and for stepping back. Any thread may call it.
class PictureCache {
public:
    /// From now on it keeps a picture only until it has been read so often.
    void expect(ExpectedReads reads);

    /// Counts as a read. Null if it is not here.
    std::shared_ptr<const VideoPicture> take(std::size_t frame);
    /// Makes room by dropping those that are furthest from `focus`.
    void add(std::size_t frame, std::shared_ptr<const VideoPicture> picture, std::size_t focus);
    /// The expected frames in [from, to) that are not here, in order: the last few, if they would
    /// not all fit.
    [[nodiscard]] std::vector<std::size_t> awaited(std::size_t from, std::size_t to) const;

private:
    struct Entry {
        std::shared_ptr<const VideoPicture> picture;
        int readsLeft;
    };

    [[nodiscard]] std::size_t capacity() const;

    mutable std::mutex mutex_;
    ExpectedReads expected_;
    std::map<std::size_t, Entry> entries_;
    /// Of the latest, or 0.
    std::size_t pictureBytes_ = 0;
};

} // namespace txs::io

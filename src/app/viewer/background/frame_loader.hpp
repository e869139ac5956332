#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include "viewer/background/frame.hpp"

namespace txs::viewer {

/// Decodes the wanted frame on its own thread, then the next few, into a bounded cache.
class FrameLoader {
public:
    struct Loaded {
        engine::Position position{};
        /// Null if it could not be read.
        std::shared_ptr<const Frame> frame{};
        std::string error{};
    };

    /// `first` has been read already.
    FrameLoader(const std::shared_ptr<const engine::InputList>& inputs,
                const io::ReadOptions& options, const std::shared_ptr<const Frame>& first);
    /// Waits for the decode in progress.
    ~FrameLoader();
    FrameLoader(const FrameLoader&) = delete;
    FrameLoader& operator=(const FrameLoader&) = delete;

    /// The latest call wins. Frames are fetched ahead in that direction.
    void want(engine::Position position, int direction);
    /// As FrameReader's.
    void holdWhole();
    /// A frame that was wanted, once.
    std::optional<Loaded> take();

private:
    void serve();
    Loaded fetch(engine::Position position);

    std::size_t inputs_;
    /// The reader and the cache belong to the thread. The cache's front is the latest used.
    FrameReader reader_;
    std::deque<Loaded> cache_;

    std::atomic<bool> holdsWhole_ = false;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::optional<engine::Position> wanted_;
    int direction_ = 1;
    std::optional<Loaded> ready_;
    bool stopping_ = false;
    std::thread thread_;
};

} // namespace txs::viewer

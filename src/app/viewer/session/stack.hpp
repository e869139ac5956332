#pragma once

#include "document/axes.hpp"
#include "document/playback.hpp"
#include "viewer/background/frame_loader.hpp"

namespace txs::viewer {

/// The open image, stack or folder, and the place in it.
class Stack {
public:
    /// `given` are the paths that `inputs` was listed from.
    Stack(std::vector<std::string> given, std::shared_ptr<const engine::InputList> inputs,
          const io::ReadOptions& options, std::shared_ptr<const Frame> first);

    [[nodiscard]] const std::vector<std::string>& given() const { return given_; }
    [[nodiscard]] const std::shared_ptr<const engine::InputList>& inputs() const { return inputs_; }

    /// The frame to show: the last one that could be read, or a projection.
    [[nodiscard]] const std::shared_ptr<const Frame>& frame() const {
        return derived_ ? derived_ : frame_;
    }
    /// The same, but never a projection of all frames. Moving about goes by this one.
    [[nodiscard]] const Frame& stored() const { return *frame_; }
    /// Where the user has gone, which `frame` follows.
    [[nodiscard]] engine::Position position() const { return position_; }
    /// Why the frame at that position cannot be shown. Empty if it can.
    [[nodiscard]] const std::string& error() const { return error_; }
    [[nodiscard]] bool loading() const { return loading_; }

    /// Of the file at `position`, or 1 while that is unknown.
    [[nodiscard]] std::size_t framesInFile() const;
    [[nodiscard]] bool hasManyFrames() const {
        return inputs_->size() > 1 || frame_->info().frames > 1;
    }

    void go(engine::Position position, int direction = 1);
    /// Of `position`, if its frames have named axes.
    [[nodiscard]] std::optional<document::Axes> axes() const;
    /// Along T, where there is Z too.
    void step(int direction);
    void stepSlice(int direction);
    void goToEnd();
    /// Playback's next step, which sets `nextFrameTime`. With a rate of its own, the file keeps to
    /// the clock, and passes over frames that are late, unless `everyFrame` is needed.
    void advance(double now, bool everyFrame = false);
    /// Frames a second, if the file on screen records a rate that is fit for playing.
    [[nodiscard]] std::optional<double> ownRate() const;
    /// Until the next move.
    void showDerived(std::shared_ptr<const Frame> frame);
    void leaveDerived() { derived_.reset(); }

    /// Reads the frame at `position` again. If that fails, the one on screen stays.
    void reload();
    /// Reads its large frames whole from now on, if they are within the limit of pixels.
    void holdWhole();
    /// Why the frame on screen is an earlier version than the one on disk. Empty if it is not.
    [[nodiscard]] const std::string& reloadError() const { return reloadError_; }

    /// Takes a frame that has arrived. True if one had.
    bool update();

    bool playing = false;
    float framesPerSecond = 15;
    double nextFrameTime = 0;

private:
    std::vector<std::string> given_;
    std::shared_ptr<const engine::InputList> inputs_;
    std::shared_ptr<const Frame> frame_;
    std::shared_ptr<const Frame> derived_;
    engine::Position position_;
    std::string error_;
    std::string reloadError_;
    bool loading_ = false;
    bool holdsWhole_ = false;
    /// Set while `advance` alone has moved, since it put the stack at `played_`.
    std::optional<document::VideoClock> clock_;
    engine::Position played_;
    float clockRate_ = 0;
    FrameLoader loader_;
};

} // namespace txs::viewer

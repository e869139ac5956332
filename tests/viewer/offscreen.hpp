#pragma once

#include <deque>
#include <memory>

#include <gmock/gmock.h>

#include "gl/plumbing/context.hpp"
#include "support/files.hpp"
#include "viewer/app.hpp"

namespace txs::test {

/// Runs the viewer's whole frames, from injected input to drawn pixels, with no window and no
/// display. It is 1280x720, in a scratch folder with XDG folders of its own.
class Offscreen : public testing::Test {
protected:
    Offscreen();
    ~Offscreen() override;

    /// Returns once the results are in.
    void start(const viewer::ViewerOptions& options);
    [[nodiscard]] viewer::Session& session() const { return app->session(); }

    // Each of these returns once its input has been handled, which starts work but need not end it.
    /// The first key of the command with this label.
    void press(std::string_view label);
    void key(int code, int modifiers = 0);
    void type(std::string_view text);
    void click(Point at);
    void drop(const std::string& path, Point at);
    /// In the image's pixels.
    void drag(Point from, Point to);

    /// Runs frames until it holds.
    testing::AssertionResult runUntil(const std::function<bool()>& holds);
    /// Until the results are in, and every task has ended.
    void settle();
    /// 0xRRGGBB, where the canvas shows that pixel of the image.
    std::uint32_t shownAt(Point pixel);
    /// Of the first channel of the region in that place, once the results are in.
    double meanOf(std::size_t region);

    /// Runs the command with this label, and settles.
    void run(std::string_view label);
    /// Likewise, with this name in its dialog. Returns the path.
    std::string exported(std::string_view label, const std::string& name);
    /// The output of a shell command in the folder, which starts with texelscope.
    std::string printed(const std::string& command);

    /// Returns the path.
    std::string save(const std::string& name, const Image& image);

    TempFolder folder;
    std::unique_ptr<viewer::App> app;

private:
    void send(std::initializer_list<viewer::InputEvent> events);

    /// It finds the display and loads the functions. The viewer's contexts then share with `own_`.
    gl::HeadlessContext loader_;
    std::shared_ptr<void> own_;
    std::deque<viewer::InputEvent> events_;
};

} // namespace txs::test

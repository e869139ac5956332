#pragma once

#include <deque>
#include <map>
#include <optional>

#include "viewer/background/work_device.hpp"
#include "viewer/input.hpp"

namespace txs::viewer {

/// Ends `Window::wait`. Any thread may call it while the window exists.
void wakeWindow();

/// What the interface needs of its surroundings.
struct Host {
    /// Null if there is none.
    GLFWwindow* window = nullptr;
    std::function<SharedContext()> shareContext{};
};

/// The GLFW window, whose context is current on the thread that makes it.
class Window {
public:
    /// `exact` wins over `remembered`, which is kept within the screen. Throws Error.
    Window(std::optional<Size> exact, Size remembered);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    [[nodiscard]] GLFWwindow* handle() const { return window_; }
    [[nodiscard]] Host host() const;
    [[nodiscard]] Size size() const { return size_; }
    [[nodiscard]] Size framebufferSize() const { return framebuffer_; }
    /// The desktop's own scaling.
    [[nodiscard]] float contentScale() const;

    void setTitle(const std::string& title);
    /// One of GLFW's standard cursors.
    void setCursor(int shape);

    /// Gathers events, waiting at most this long for one. True if the window needs drawing again
    /// for a reason that is no input event.
    bool wait(double seconds);
    std::deque<InputEvent>& events() { return events_; }

private:
    struct Library {
        Library();
        ~Library();
        Library(const Library&) = delete;
        Library& operator=(const Library&) = delete;
    };

    static Window& of(GLFWwindow* window);
    void listen();
    void measure();
    void movePointer(double x, double y);
    void push(InputEvent event);

    /// Closing the library closes the window and its cursors.
    Library library_;
    GLFWwindow* window_ = nullptr;
    std::map<int, GLFWcursor*> cursors_;
    int cursor_ = 0;
    std::deque<InputEvent> events_;
    std::string title_;
    Size size_;
    Size framebuffer_;
    double density_ = 1;
    Point pointer_;
    bool damaged_ = false;
};

} // namespace txs::viewer

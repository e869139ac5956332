#include "viewer/window.hpp"

#include <array>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "core/error.hpp"
#include "gl/plumbing/context.hpp"
#include "gl/plumbing/errors.hpp"
#include "viewer/x11_errors.hpp"

namespace txs::viewer {
namespace {

constexpr Size smallestWindow{640, 400};

std::string lastGlfwError() {
    const char* description = nullptr;
    glfwGetError(&description);
    return description != nullptr ? description : "no reason given";
}

GLFWwindow* createHidden(Size size, GLFWwindow* shared) {
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    // silent-reset. GLFW passes over it where the driver cannot tell of one.
    glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, GLFW_LOSE_CONTEXT_ON_RESET);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    // Only the real window may answer to the name, or a script's search would find a hidden one.
    const char* name = shared == nullptr ? "texelscope" : "worker";
    glfwWindowHintString(GLFW_X11_CLASS_NAME, name);
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, name);
    GLFWwindow* window = glfwCreateWindow(size.width, size.height, name, nullptr, shared);
    if (window == nullptr) {
        throw Error("cannot open an OpenGL 4.5 window (" + lastGlfwError() +
                    "); install your GPU's driver or libgl1-mesa-dri");
    }
    return window;
}

Rect startingPlace(std::optional<Size> exact, Size remembered) {
    Rect screen{0, 0, 1280, 720};
    float scale = 1;
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
        glfwGetMonitorWorkarea(monitor, &screen.x, &screen.y, &screen.width, &screen.height);
        glfwGetMonitorContentScale(monitor, &scale, nullptr);
    }
    const Size roomy{std::max(static_cast<int>(1440 * scale), screen.width * 4 / 5),
                     std::max(static_cast<int>(900 * scale), screen.height * 4 / 5)};
    const bool usable =
        remembered.width >= smallestWindow.width && remembered.height >= smallestWindow.height;
    const Size wanted = usable ? remembered : roomy;
    const Size size = exact.value_or(
        Size{std::min(wanted.width, screen.width), std::min(wanted.height, screen.height)});
    return {screen.x + std::max(0, screen.width - size.width) / 2,
            screen.y + std::max(0, screen.height - size.height) / 2, size.width, size.height};
}

/// assets/texelscope.svg in brief: texels, of which those under a polygon are lit.
void setIcon(GLFWwindow* window) {
    constexpr std::array<const char*, 6> texels{"      ", " ..#. ", " .### ",
                                                " #### ", " .##. ", "      "};
    constexpr std::size_t side = 48;
    std::vector<unsigned char> pixels;
    for (std::size_t y = 0; y < side; ++y) {
        for (std::size_t x = 0; x < side; ++x) {
            const char texel = x % 8 == 7 || y % 8 == 7 ? ' ' : texels.at(y / 8)[x / 8];
            const std::uint32_t color = texel == '#'   ? 0xffc233
                                        : texel == '.' ? 0x39506e
                                                       : 0x1b1e24;
            for (const std::uint32_t level : {color >> 16U, color >> 8U, color, 255U}) {
                pixels.push_back(static_cast<unsigned char>(level));
            }
        }
    }
    const GLFWimage icon{side, side, pixels.data()};
    glfwSetWindowIcon(window, 1, &icon);
}

/// GLFW names keys by their place on a US keyboard. Shortcuts follow the letter on the key.
int keyByLayout(int key) {
    const char* name =
        key > GLFW_KEY_SPACE && key < GLFW_KEY_ESCAPE ? glfwGetKeyName(key, 0) : nullptr;
    if (name != nullptr && name[0] >= 'a' && name[0] <= 'z' && name[1] == 0) {
        return GLFW_KEY_A + (name[0] - 'a');
    }
    return key == GLFW_KEY_KP_ENTER ? GLFW_KEY_ENTER : key;
}

int heldModifiers(GLFWwindow* window) {
    const auto held = [&](int left, int right, int modifier) {
        return glfwGetKey(window, left) + glfwGetKey(window, right) != 0 ? modifier : 0;
    };
    return held(GLFW_KEY_LEFT_SHIFT, GLFW_KEY_RIGHT_SHIFT, GLFW_MOD_SHIFT) |
           held(GLFW_KEY_LEFT_CONTROL, GLFW_KEY_RIGHT_CONTROL, GLFW_MOD_CONTROL);
}

/// GLFW takes calls from other threads only while it is initialised.
std::atomic<bool>& glfwRuns() {
    static std::atomic<bool> runs = false;
    return runs;
}

} // namespace

void wakeWindow() {
    if (glfwRuns()) {
        glfwPostEmptyEvent();
    }
}

Window::Library::Library() {
#ifdef GLFW_PLATFORM_X11
    // GLFW 3.4 would try Wayland first, which complains on a desktop that has none.
    if (std::getenv("DISPLAY") != nullptr) {
        glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
    }
#endif
    if (glfwInit() == GLFW_FALSE) {
        throw Error("cannot open a window (" + lastGlfwError() +
                    "); run it on a desktop, or use the commands, which need no display");
    }
    surviveVanishedWindows();
    glfwRuns() = true;
}

Window::Library::~Library() {
    glfwRuns() = false;
    glfwTerminate();
}

Window::Window(std::optional<Size> exact, Size remembered) {
    const Rect place = startingPlace(exact, remembered);
    window_ = createHidden(place.size(), nullptr);
    glfwSetWindowPos(window_, place.x, place.y);
    glfwSetWindowSizeLimits(window_, std::min(place.width, smallestWindow.width),
                            std::min(place.height, smallestWindow.height), GLFW_DONT_CARE,
                            GLFW_DONT_CARE);
    setIcon(window_);
    glfwMakeContextCurrent(window_);
    gl::loadFunctions(glfwGetProcAddress);
    gl::enableDebugOutput();
    glfwSwapInterval(1);
    listen();
    // Shown before anything slow, so that a script which finds it by name can type into it.
    glfwShowWindow(window_);
    measure();
    Point at;
    glfwGetCursorPos(window_, &at.x, &at.y);
    movePointer(at.x, at.y);
}

Host Window::host() const {
    return {window_, [shared = window_]() -> SharedContext {
                const std::shared_ptr<GLFWwindow> hidden(createHidden({1, 1}, shared),
                                                         glfwDestroyWindow);
                return [hidden] {
                    glfwMakeContextCurrent(hidden.get());
                    return std::shared_ptr<void>(hidden.get(),
                                                 [](void*) { glfwMakeContextCurrent(nullptr); });
                };
            }};
}

Window& Window::of(GLFWwindow* window) {
    return *static_cast<Window*>(glfwGetWindowUserPointer(window));
}

void Window::listen() {
    using Kind = InputEvent::Kind;
    glfwSetWindowUserPointer(window_, this);
    glfwSetCursorPosCallback(window_,
                             [](GLFWwindow* w, double x, double y) { of(w).movePointer(x, y); });
    glfwSetMouseButtonCallback(window_, [](GLFWwindow* w, int button, int action, int modifiers) {
        of(w).push({.kind = action == GLFW_PRESS ? Kind::Press : Kind::Release,
                    .code = button,
                    .modifiers = modifiers});
    });
    glfwSetScrollCallback(window_, [](GLFWwindow* w, double x, double y) {
        of(w).push({.kind = Kind::Scroll, .modifiers = heldModifiers(w), .scroll = {x, y}});
    });
    glfwSetKeyCallback(window_, [](GLFWwindow* w, int key, int, int action, int modifiers) {
        if (action != GLFW_RELEASE && key != GLFW_KEY_UNKNOWN && key < GLFW_KEY_LEFT_SHIFT) {
            of(w).push({.kind = Kind::Key, .code = keyByLayout(key), .modifiers = modifiers});
        }
    });
    glfwSetCharCallback(window_, [](GLFWwindow* w, unsigned letter) {
        of(w).push({.kind = Kind::Text, .code = static_cast<int>(letter)});
    });
    glfwSetDropCallback(window_, [](GLFWwindow* w, int count, const char** paths) {
        of(w).push({.kind = Kind::Drop, .paths = {paths, paths + count}});
    });
    glfwSetWindowCloseCallback(window_, [](GLFWwindow* w) { of(w).push({.kind = Kind::Close}); });
    glfwSetWindowRefreshCallback(window_, [](GLFWwindow* w) { of(w).damaged_ = true; });
    glfwSetFramebufferSizeCallback(window_, [](GLFWwindow* w, int, int) { of(w).measure(); });
}

void Window::movePointer(double x, double y) {
    pointer_ = {x * density_, y * density_};
    push({.kind = InputEvent::Kind::Move, .modifiers = heldModifiers(window_)});
}

void Window::push(InputEvent event) {
    event.at = pointer_;
    events_.push_back(std::move(event));
}

void Window::measure() {
    glfwGetWindowSize(window_, &size_.width, &size_.height);
    glfwGetFramebufferSize(window_, &framebuffer_.width, &framebuffer_.height);
    density_ = size_.width > 0 ? 1.0 * framebuffer_.width / size_.width : 1.0;
    damaged_ = true;
}

float Window::contentScale() const {
    float scale = 1;
    glfwGetWindowContentScale(window_, &scale, nullptr);
    return scale;
}

void Window::setTitle(const std::string& title) {
    if (title != title_) {
        title_ = title;
        glfwSetWindowTitle(window_, title.c_str());
    }
}

void Window::setCursor(int shape) {
    if (std::exchange(cursor_, shape) != shape) {
        if (!cursors_.contains(shape)) {
            cursors_[shape] = glfwCreateStandardCursor(shape);
        }
        glfwSetCursor(window_, cursors_[shape]);
    }
}

bool Window::wait(double seconds) {
    if (seconds <= 0) {
        glfwPollEvents();
    } else if (std::isinf(seconds)) {
        glfwWaitEvents();
    } else {
        glfwWaitEventsTimeout(seconds);
    }
    return std::exchange(damaged_, false);
}

} // namespace txs::viewer

#include "offscreen.hpp"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>

#include "io/image/image_writer.hpp"
#include "process.hpp"

namespace txs::test {
namespace {

using viewer::InputEvent;

#define EGL(name) reinterpret_cast<decltype(&(name))>(dlsym(dlopen("libEGL.so.1", RTLD_NOW), #name))

constexpr Size offscreenSize{1280, 720};

std::shared_ptr<void> newContext(EGLDisplay display, EGLContext shared) {
    // clang-format off
    constexpr std::array<EGLint, 7> attributes{
        EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5,
        EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
    // clang-format on
    EGLContext context =
        EGL(eglCreateContext)(display, EGL_NO_CONFIG_KHR, shared, attributes.data());
    if (context == EGL_NO_CONTEXT) {
        throw std::runtime_error("no shared OpenGL context");
    }
    return {context, [display](EGLContext made) { EGL(eglDestroyContext)(display, made); }};
}

void setContext(EGLDisplay display, EGLContext context) {
    EGL(eglBindAPI)(EGL_OPENGL_API);
    EGL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

} // namespace

Offscreen::Offscreen() : own_(newContext(EGL(eglGetCurrentDisplay)(), EGL_NO_CONTEXT)) {
    setContext(EGL(eglGetCurrentDisplay)(), own_.get());
    setenv("XDG_CONFIG_HOME", (folder / "config").c_str(), 1);
    setenv("XDG_STATE_HOME", (folder / "state").c_str(), 1);
}

Offscreen::~Offscreen() {
    app.reset();
    loader_.makeCurrent();
}

void Offscreen::start(const viewer::ViewerOptions& options) {
    const auto share = [display = EGL(eglGetCurrentDisplay)(),
                        shared = own_]() -> viewer::SharedContext {
        return [display, context = newContext(display, shared.get())] {
            setContext(display, context.get());
            return std::shared_ptr<void>(context.get(),
                                         [display](void*) { setContext(display, EGL_NO_CONTEXT); });
        };
    };
    app.reset();
    app = std::make_unique<viewer::App>(options, document::Settings{.timings = false},
                                        viewer::Host{nullptr, share});
    app->resize(offscreenSize, 1);
    app->advance(events_, true);
    settle();
}

void Offscreen::send(std::initializer_list<InputEvent> events) {
    events_.insert(events_.end(), events);
    EXPECT_TRUE(runUntil([&] { return events_.empty(); }));
}

void Offscreen::key(int code, int modifiers) {
    send({{.kind = InputEvent::Kind::Key, .code = code, .modifiers = modifiers}});
}

void Offscreen::press(std::string_view label) {
    for (int code = GLFW_KEY_SPACE; code <= GLFW_KEY_F12; ++code) {
        for (int modifiers = 0; modifiers < GLFW_MOD_SUPER; ++modifiers) {
            if (viewer::commandFor(
                    {.kind = InputEvent::Kind::Key, .code = code, .modifiers = modifiers}) ==
                &viewer::command(label)) {
                key(code, modifiers);
                return;
            }
        }
    }
    ADD_FAILURE() << label << " has no key";
}

void Offscreen::type(std::string_view text) {
    for (const char letter : text) {
        send({{.kind = InputEvent::Kind::Text, .code = letter}});
    }
}

void Offscreen::click(Point at) {
    send({{InputEvent::Kind::Move, at},
          {InputEvent::Kind::Press, at},
          {InputEvent::Kind::Release, at}});
}

void Offscreen::drop(const std::string& path, Point at) {
    send({{InputEvent::Kind::Move, at},
          {.kind = InputEvent::Kind::Drop, .at = at, .paths = {path}}});
}

void Offscreen::drag(Point from, Point to) {
    from = session().look.view.toWindow(from);
    to = session().look.view.toWindow(to);
    send({{InputEvent::Kind::Move, from},
          {InputEvent::Kind::Press, from},
          {InputEvent::Kind::Move, to},
          {InputEvent::Kind::Release, to}});
}

testing::AssertionResult Offscreen::runUntil(const std::function<bool()>& holds) {
    return testing::AssertionResult(eventually([&] {
        app->advance(events_);
        return holds();
    }));
}

void Offscreen::settle() {
    EXPECT_TRUE(runUntil([&] { return session().settled() && session().tasks.running().empty(); }));
}

std::uint32_t Offscreen::shownAt(Point pixel) {
    settle();
    const Image shot = app->screenshot();
    const Point at = session().look.view.toWindow({pixel.x + 0.5, pixel.y + 0.5});
    std::uint32_t color = 0;
    for (int channel = 0; channel < 3; ++channel) {
        color =
            color << 8U | static_cast<std::uint32_t>(sampleAt(shot.view(), static_cast<int>(at.x),
                                                              static_cast<int>(at.y), channel));
    }
    return color;
}

double Offscreen::meanOf(std::size_t region) {
    settle();
    return session().live.results->regions.at(region).statistics->front().mean();
}

void Offscreen::run(std::string_view label) {
    viewer::command(label).run(session());
    settle();
    settle();
}

std::string Offscreen::exported(std::string_view label, const std::string& name) {
    run(label);
    std::exchange(session().dialogs.fileRequest, std::nullopt).value().chosen(folder / name);
    settle();
    settle();
    return folder / name;
}

std::string Offscreen::printed(const std::string& command) {
    EXPECT_EQ(Process(fmt::format("cd '{}'; PATH='{}':$PATH; {} >printed 2>errors", folder.path(),
                                  buildPath(""), command))
                  .wait(),
              0)
        << command << "\n"
        << slurp(folder / "errors");
    return slurp(folder / "printed");
}

std::string Offscreen::save(const std::string& name, const Image& image) {
    io::writeImage(folder.write(name, ""), image.view());
    return folder / name;
}

} // namespace txs::test

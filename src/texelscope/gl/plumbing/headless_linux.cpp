// Contexts with no display, through EGL. It is loaded on first use, so that a run on the CPU
// neither needs it nor pays for it.

#include <algorithm>
#include <array>
#include <numeric>
#include <string_view>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include "core/error.hpp"
#include "gl/plumbing/context.hpp"
#include "gl/plumbing/errors.hpp"

namespace txs::gl {
namespace {

constexpr std::string_view installAdvice = "install the GPU's driver or Mesa's (libegl1 "
                                           "libegl-mesa0 libgl1-mesa-dri)";

struct Egl {
    PFNEGLGETPROCADDRESSPROC lookUp = nullptr;

    template <typename Function> Function get(const char* name) const {
        return reinterpret_cast<Function>(lookUp(name));
    }
};

const Egl& egl() {
    static const Egl loaded = [] {
        void* library = dlopen("libEGL.so.1", RTLD_NOW | RTLD_LOCAL);
        void* lookUp = library == nullptr ? nullptr : dlsym(library, "eglGetProcAddress");
        if (lookUp == nullptr) {
            throw DeviceError(
                fmt::format("no OpenGL: libEGL.so.1 was not found; {}", installAdvice));
        }
        return Egl{reinterpret_cast<PFNEGLGETPROCADDRESSPROC>(lookUp)};
    }();
    return loaded;
}

#define TEXELSCOPE_EGL(name) egl().get<decltype(&(name))>(#name)

struct EglDevice {
    EGLenum platform = EGL_PLATFORM_DEVICE_EXT;
    void* handle = nullptr;
    bool software = false;
};

bool listsExtension(const char* extensions, std::string_view name) {
    return extensions != nullptr && std::string_view(extensions).find(name) != std::string::npos;
}

std::vector<EglDevice> eglDevices() {
    const char* extensions = TEXELSCOPE_EGL(eglQueryString)(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    const auto query = egl().get<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
    const auto describe = egl().get<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT");
    std::vector<EglDevice> devices;
    std::array<EGLDeviceEXT, 64> handles{};
    EGLint count = 0;
    if (listsExtension(extensions, "EGL_EXT_platform_device") && query != nullptr &&
        query(handles.size(), handles.data(), &count) == EGL_TRUE) {
        for (std::size_t index = 0; index < static_cast<std::size_t>(count); ++index) {
            devices.push_back({.handle = handles[index],
                               .software = listsExtension(describe(handles[index], EGL_EXTENSIONS),
                                                          "EGL_MESA_device_software")});
        }
    }
    if (devices.empty() && listsExtension(extensions, "EGL_MESA_platform_surfaceless")) {
        devices.push_back({.platform = EGL_PLATFORM_SURFACELESS_MESA});
    }
    if (devices.empty()) {
        throw DeviceError(fmt::format("no OpenGL: EGL found no driver; {}", installAdvice));
    }
    return devices;
}

} // namespace

struct HeadlessContext::State {
    // Never terminated: EGL gives every user of a device the same display.
    EGLDisplay display = EGL_NO_DISPLAY;
    EGLContext context = EGL_NO_CONTEXT;

    State() = default;
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
        if (context != EGL_NO_CONTEXT) {
            if (currentContext() == context) {
                setCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
            }
            destroyContext(display, context);
        }
    }

    /// Returns why it failed, or nothing.
    std::string open(const EglDevice& device) {
        display = TEXELSCOPE_EGL(eglGetPlatformDisplay)(device.platform, device.handle, nullptr);
        if (TEXELSCOPE_EGL(eglInitialize)(display, nullptr, nullptr) != EGL_TRUE) {
            return "its driver does not start";
        }
        TEXELSCOPE_EGL(eglBindAPI)(EGL_OPENGL_API);
        // silent-reset. A driver that cannot tell of one refuses the request.
        for (const EGLint last : {EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_NONE}) {
            // clang-format off
            const std::array<EGLint, 9> attributes{
                EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5,
                EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                last, EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE};
            // clang-format on
            context = TEXELSCOPE_EGL(eglCreateContext)(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
                                                       attributes.data());
            if (context != EGL_NO_CONTEXT) {
                break;
            }
        }
        if (context == EGL_NO_CONTEXT) {
            const char* vendor = TEXELSCOPE_EGL(eglQueryString)(display, EGL_VENDOR);
            return fmt::format("its driver ({}) has no OpenGL 4.5", vendor ? vendor : "unnamed");
        }
        makeCurrent();
        loadFunctions(egl().lookUp);
        enableDebugOutput();
        return {};
    }

    [[nodiscard]] bool enter() const {
        return currentContext() == context ||
               setCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_TRUE;
    }

    void makeCurrent() const {
        if (!enter()) {
            throw Error("the OpenGL context cannot be made current: another thread holds it, or "
                        "this thread holds a window's context");
        }
    }

    PFNEGLMAKECURRENTPROC setCurrent = TEXELSCOPE_EGL(eglMakeCurrent);
    PFNEGLGETCURRENTCONTEXTPROC currentContext = TEXELSCOPE_EGL(eglGetCurrentContext);
    PFNEGLDESTROYCONTEXTPROC destroyContext = TEXELSCOPE_EGL(eglDestroyContext);
};

HeadlessContext::HeadlessContext(std::optional<int> device) {
    const std::vector<EglDevice> devices = eglDevices();
    std::vector<std::size_t> candidates(devices.size());
    std::iota(candidates.begin(), candidates.end(), std::size_t{0});
    std::stable_partition(candidates.begin(), candidates.end(),
                          [&](std::size_t index) { return !devices[index].software; });
    if (device) {
        if (*device < 0 || static_cast<std::size_t>(*device) >= devices.size()) {
            throw Error(fmt::format("there is no device gl:{}, as EGL found {}; `texelscope "
                                    "devices` lists them",
                                    *device, devices.size()));
        }
        candidates = {static_cast<std::size_t>(*device)};
    }
    std::string problems;
    for (const std::size_t index : candidates) {
        state_ = std::make_unique<State>();
        const std::string problem = state_->open(devices[index]);
        if (problem.empty()) {
            return;
        }
        problems += fmt::format("found gl:{}, but {}; ", index, problem);
    }
    throw DeviceError(fmt::format("no usable OpenGL: {}{}", problems, installAdvice));
}

HeadlessContext::~HeadlessContext() = default;

void HeadlessContext::makeCurrent() const {
    state_->makeCurrent();
}

bool HeadlessContext::visit(const std::function<void()>& work) const {
    EGLContext before = state_->currentContext();
    EGLDisplay display = TEXELSCOPE_EGL(eglGetCurrentDisplay)();
    const auto surface = TEXELSCOPE_EGL(eglGetCurrentSurface);
    const std::array surfaces{surface(EGL_DRAW), surface(EGL_READ)};
    if (!state_->enter()) {
        return false;
    }
    work();
    if (before != EGL_NO_CONTEXT) {
        state_->setCurrent(display, surfaces[0], surfaces[1], before);
    }
    return true;
}

int HeadlessContext::countDevices() {
    return static_cast<int>(eglDevices().size());
}

void keepLoaded(void* function) {
    if (Dl_info library{}; dladdr(function, &library) != 0) {
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
}

bool hardwareMayExist() {
    constexpr std::array nodes{"/dev/dri", "/dev/nvidiactl", "/dev/dxg"};
    return std::any_of(nodes.begin(), nodes.end(),
                       [](const char* node) { return access(node, F_OK) == 0; });
}

} // namespace txs::gl

#include "viewer/x11_errors.hpp"

#include <X11/Xlib.h>
#include <dlfcn.h>

namespace txs::viewer {
namespace {

XErrorHandler usualHandler = nullptr;

int passOverBadWindow(Display* display, XErrorEvent* error) {
    return error->error_code == BadWindow ? 0 : usualHandler(display, error);
}

} // namespace

void surviveVanishedWindows() {
    // GLFW has loaded it. To link it would stop the commands on a server that has none.
    void* xlib = ::dlopen("libX11.so.6", RTLD_LAZY | RTLD_NOLOAD);
    if (xlib == nullptr) {
        return;
    }
    const auto setHandler =
        reinterpret_cast<decltype(&XSetErrorHandler)>(::dlsym(xlib, "XSetErrorHandler"));
    if (const XErrorHandler before = setHandler(passOverBadWindow); before != passOverBadWindow) {
        usualHandler = before;
    }
}

} // namespace txs::viewer

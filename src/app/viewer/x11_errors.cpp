#include "viewer/x11_errors.hpp"

#include <X11/Xlib.h>

namespace txs::viewer {
namespace {

XErrorHandler usualHandler = nullptr;

int passOverBadWindow(Display* display, XErrorEvent* error) {
    return error->error_code == BadWindow ? 0 : usualHandler(display, error);
}

} // namespace

void surviveVanishedWindows() {
    if (const XErrorHandler before = XSetErrorHandler(passOverBadWindow);
        before != passOverBadWindow) {
        usualHandler = before;
    }
}

} // namespace txs::viewer

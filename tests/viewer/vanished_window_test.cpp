#include "desktop.hpp"

#include <X11/Xlib.h>

namespace txs::test {
namespace {

TEST_F(Desktop, OutlivesAProgramThatExitsInMidDrag) {
    save("a.png", filled({200, 100}, 90));
    start("a.png");
    const Window target = std::stoul(shell("xdotool search --onlyvisible --class texelscope"));

    Display* display = XOpenDisplay(screen.name().c_str());
    ASSERT_NE(display, nullptr);
    const Window source =
        XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
    XDestroyWindow(display, source);
    // The viewer answers a position, to a window that has gone.
    for (const char* step : {"XdndEnter", "XdndPosition"}) {
        XEvent event{};
        event.xclient = {.type = ClientMessage,
                         .window = target,
                         .message_type = XInternAtom(display, step, False),
                         .format = 32};
        event.xclient.data.l[0] = static_cast<long>(source);
        XSendEvent(display, target, False, NoEventMask, &event);
    }
    XCloseDisplay(display);

    save("b.png", filled({200, 100}, 30));
    answer("ctrl+o", "b.png");
    EXPECT_TRUE(titleBecomes("b.png"));
    EXPECT_EQ(quit(), 0);
}

} // namespace
} // namespace txs::test

#include "viewer/viewer.hpp"

#include "io/file_ledger.hpp"
#include "io/image/image_writer.hpp"
#include "viewer/app.hpp"

namespace txs::viewer {
namespace {

int writeScreenshot(App& app) {
    const Session& session = app.session();
    io::refuseIfRead(session.options.screenshot);
    io::writeImage(session.options.screenshot, app.screenshot().view());
    const Results& results = *session.live.results;
    const bool sound = results.chainError.empty() && results.comparison.error.empty();
    return sound && !session.notices.anyFailed() ? 0 : 1;
}

void rememberSettings(Session& session, Size window) {
    document::Settings& settings = session.settings;
    settings.snapping = session.work.tools.snapping;
    settings.keptPanels = session.panels.kept();
    if (!session.options.windowSize) {
        settings.window = window;
    }
    try {
        document::writeSettings(document::settingsPath(), settings);
    } catch (const Error& error) {
        session.notices.post(Severity::Warning, error.what());
    }
}

} // namespace

int run(const ViewerOptions& options) {
    const document::Settings settings = document::readSettings(document::settingsPath());
    Window window(options.windowSize, settings.window);
    App app(options, settings, window.host());
    window.setTitle(app.title());
    // It draws on change only, and sleeps in between.
    for (bool damaged = true;; damaged = window.wait(app.idleSeconds(window.events()))) {
        app.resize(window.framebufferSize(), window.contentScale());
        if (app.advance(window.events(), damaged) && window.framebufferSize().area() > 0) {
            window.setTitle(app.title());
            window.setCursor(app.cursor());
            app.render(0);
            glfwSwapBuffers(window.handle());
        }
        if (app.finished()) {
            break;
        }
    }
    if (!options.screenshot.empty()) {
        return writeScreenshot(app);
    }
    glfwHideWindow(window.handle());
    app.session().recovery.drop();
    rememberSettings(app.session(), window.size());
    return 0;
}

} // namespace txs::viewer

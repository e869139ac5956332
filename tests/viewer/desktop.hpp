#pragma once

#include <memory>
#include <vector>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/project.hpp"
#include "io/image/image_file.hpp"
#include "io/image/image_writer.hpp"
#include "io/regions/project_file.hpp"
#include "process.hpp"
#include "support/csv.hpp"
#include "support/images.hpp"

namespace txs::test {

using testing::HasSubstr;

/// Drives the real window with xdotool, on a 1280x720 screen that it fills, in a scratch folder
/// with XDG folders of its own. Input is never paced: the viewer must keep its order by itself.
class Desktop : public testing::Test {
protected:
    /// Returns as soon as the window can be found.
    void start(const std::string& arguments);
    /// Ctrl+Q, with nothing left to save. Returns the exit status.
    int quit();

    /// Standard output, of a script that must succeed.
    std::string shell(const std::string& script);
    /// The status of a `--screenshot shot.png` run.
    int screenshot(const std::string& arguments);

    /// Such as "ctrl+s p Return".
    void keys(const std::string& names) { shell("xdotool key " + names); }
    /// Opens a dialog with this key, and answers it.
    void answer(const std::string& key, const std::string& text);

    /// Presses 1, after which `click` and `drag` take the pixels of an image of this size.
    /// `side` is whether a side panel is open.
    void showActualPixels(Size image, bool stack = false, bool side = false);
    void click(const Ring& places);
    void drag(const Ring& path);
    std::uint32_t shownAt(Point pixel) const;

    std::string title();
    testing::AssertionResult titleBecomes(const std::string& part);
    testing::AssertionResult showsAt(Point pixel, std::uint32_t color);
    testing::AssertionResult reports(const std::string& part);
    /// Presses the keys until the clipboard holds text with `part` in it, and returns that.
    std::string copied(const std::string& names, const std::string& part);
    /// Waits for the file, and returns its path.
    std::string written(const std::string& name);
    /// Ctrl+S into project.json.
    Project saved();

    Image save(const std::string& name, Image image);

    TempFolder folder;
    Screen screen{{1280, 720}};
    std::unique_ptr<Process> viewer;

private:
    std::string environment() const;
    std::string moveTo(Point pixel) const;

    Point origin_;
};

} // namespace txs::test

#include "desktop.hpp"

#include <unistd.h>

#include <cstdio>

namespace txs::test {

std::string Desktop::environment() const {
    return fmt::format("cd '{0}'; export DISPLAY={1} XDG_CONFIG_HOME='{0}/config' "
                       "XDG_STATE_HOME='{0}/state' LC_ALL=C.UTF-8 PATH='{2}':\"$PATH\"\n",
                       folder.path(), screen.name(), buildPath(""));
}

std::string Desktop::shell(const std::string& script) {
    EXPECT_EQ(Process(environment() + "{ " + script + "\n} >.output").wait(), 0) << script;
    return slurp(folder / ".output");
}

void Desktop::start(const std::string& arguments) {
    viewer =
        std::make_unique<Process>(environment() + "exec texelscope " + arguments + " 2>.errors");
    if (!eventually([&] { return viewer->status() || !title().empty(); }) || viewer->status()) {
        throw std::runtime_error("no window opened: " + slurp(folder / ".errors"));
    }
}

int Desktop::quit() {
    keys("ctrl+q");
    return viewer->wait();
}

int Desktop::screenshot(const std::string& arguments) {
    return Process(environment() + "exec texelscope --screenshot shot.png " + arguments +
                   " 2>.errors")
        .wait();
}

void Desktop::answer(const std::string& key, const std::string& text) {
    shell(fmt::format("xdotool key {} type --delay 4 '{}' && xdotool key Return", key, text));
}

void Desktop::showActualPixels(Size image, bool stack, bool side) {
    keys("1");
    // A stack's slider takes 38 rows from the canvas, and the side panels 300 columns.
    origin_ = {(side ? 490 : 640) - image.width / 2.0, (stack ? 341 : 360) - image.height / 2.0};
}

std::string Desktop::moveTo(Point pixel) const {
    return fmt::format(" mousemove {} {}", origin_.x + pixel.x, origin_.y + pixel.y);
}

void Desktop::click(const Ring& places) {
    std::string script = "xdotool";
    for (const Point place : places) {
        script += moveTo(place) + " mousedown 1 mouseup 1";
    }
    shell(script);
}

void Desktop::drag(const Ring& path) {
    std::string script = "xdotool";
    for (const Point& place : path) {
        script += moveTo(place) + (&place == path.data() ? " mousedown 1" : "");
    }
    shell(script + " mouseup 1");
}

std::uint32_t Desktop::shownAt(Point pixel) const {
    return screen.pixel(static_cast<int>(origin_.x + pixel.x),
                        static_cast<int>(origin_.y + pixel.y));
}

std::string Desktop::title() {
    return shell(
        "xdotool search --onlyvisible --class texelscope getwindowname 2>/dev/null || true");
}

testing::AssertionResult Desktop::titleBecomes(const std::string& part) {
    return testing::AssertionResult(
               eventually([&] { return title().find(part) != std::string::npos; }))
           << "the title is " << title() << slurp(folder / ".errors");
}

testing::AssertionResult Desktop::showsAt(Point pixel, std::uint32_t color) {
    return testing::AssertionResult(eventually([&] { return shownAt(pixel) == color; }))
           << fmt::format("the screen shows {:06x}\n", shownAt(pixel)) << slurp(folder / ".errors");
}

testing::AssertionResult Desktop::reports(const std::string& part) {
    const auto errors = [&] { return slurp(folder / ".errors"); };
    return testing::AssertionResult(
               eventually([&] { return errors().find(part) != std::string::npos; }))
           << errors();
}

std::string Desktop::copied(const std::string& names, const std::string& part) {
    std::string text;
    EXPECT_TRUE(eventually([&] {
        text = shell("xdotool key " + names +
                     " sleep 0.1; xclip -o -selection clipboard 2>/dev/null || true");
        return text.find(part) != std::string::npos;
    })) << "the clipboard holds "
        << text;
    return text;
}

std::string Desktop::written(const std::string& name) {
    EXPECT_TRUE(eventually([&] { return access((folder / name).c_str(), F_OK) == 0; }))
        << name << " was not written: " << slurp(folder / ".errors");
    return folder / name;
}

Project Desktop::saved() {
    std::remove((folder / "project.json").c_str());
    keys("ctrl+s");
    return io::readProject(written("project.json"));
}

Image Desktop::save(const std::string& name, Image image) {
    io::writeImage(folder.write(name, ""), image.view());
    return image;
}

} // namespace txs::test

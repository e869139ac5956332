#include "shell.hpp"

#include <cstdlib>
#include <sstream>

#include <sys/wait.h>
#include <unistd.h>

#include "io/image/image_file.hpp"
#include "io/image/image_writer.hpp"
#include "support/images.hpp"

namespace txs::test {

std::vector<std::string> linesOf(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
        lines.push_back(line);
    }
    return lines;
}

Outcome Shell::run(const std::string& script) const {
    const std::string file = captured_.write("script", script);
    const std::string command = "cd '" + folder.path() + "' && PATH='" + buildPath("") +
                                "':$PATH timeout -k 5 300 bash -e -o pipefail '" + file + "' >'" +
                                captured_ / "out" + "' 2>'" + captured_ / "err" + "' </dev/null";
    const int status = std::system(command.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            slurp(captured_ / "out"), slurp(captured_ / "err")};
}

std::string Shell::ok(const std::string& script) const {
    const Outcome outcome = run(script);
    EXPECT_EQ(outcome.status, 0) << script;
    EXPECT_EQ(outcome.err, "") << script;
    return outcome.out;
}

std::string Shell::fails(int status, const std::string& script) const {
    const Outcome outcome = run(script);
    EXPECT_EQ(outcome.status, status) << script << "\n" << outcome.err;
    EXPECT_EQ(linesOf(outcome.err).size(), 1U) << script << "\n" << outcome.err;
    return outcome.err;
}

void Shell::save(const std::string& name, const Image& image) const {
    io::writeImage(folder.write(name, ""), image.view());
}

std::vector<Image> Shell::saveStack(const std::string& name, const ImageFormat& format,
                                    std::size_t frames) const {
    std::vector<Image> images;
    const auto writer = io::createImage(folder.write(name, ""), format, frames);
    for (std::uint32_t frame = 0; frame < frames; ++frame) {
        writer->append(images.emplace_back(randomImage(format, frame + 1)).view());
    }
    writer->finish();
    return images;
}

void Shell::saveFrames(const std::string& name, int count) const {
    for (int number = 1; number <= count; ++number) {
        folder.write(name + "/" + std::to_string(number) + ".png",
                     io::encodePng(filled({8, 8}, number % 256).view()));
    }
}

Image Shell::load(const std::string& name) const {
    return io::readImage(folder / name);
}

bool Shell::exists(const std::string& name) const {
    return ::access((folder / name).c_str(), F_OK) == 0;
}

double totalOf(const Image& image, int channel, const Rect& area) {
    double total = 0;
    for (int y = area.y; y < area.bottom(); ++y) {
        for (int x = area.x; x < area.right(); ++x) {
            total += sampleAt(image.view(), x, y, channel);
        }
    }
    return total;
}

} // namespace txs::test

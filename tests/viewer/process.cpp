#include "process.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <stdexcept>
#include <thread>

#include <fmt/core.h>

namespace txs::test {

bool eventually(const std::function<bool()>& holds) {
    using namespace std::chrono_literals;
    const auto deadline = std::chrono::steady_clock::now() + 60s;
    while (!holds()) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        std::this_thread::sleep_for(15ms);
    }
    return true;
}

Process::Process(const std::string& script) : id_(fork()) {
    if (id_ < 0) {
        throw std::runtime_error("cannot fork");
    }
    if (id_ == 0) {
        // A test that crashes leaves no server behind.
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        execlp("bash", "bash", "-c", script.c_str(), nullptr);
        _exit(127);
    }
}

Process::~Process() {
    signal(SIGTERM);
    wait();
}

void Process::signal(int number) {
    if (!status()) {
        kill(id_, number);
    }
}

std::optional<int> Process::status() {
    if (int code = 0; !status_ && waitpid(id_, &code, WNOHANG) == id_) {
        status_ = WIFEXITED(code) ? WEXITSTATUS(code) : 128 + WTERMSIG(code);
    }
    return status_;
}

int Process::wait() {
    eventually([&] { return status().has_value(); });
    return status_.value_or(-1);
}

Screen::Screen(Size size)
    : server_(fmt::format("cd '{}' && exec Xvfb -displayfd 3 -screen 0 {}x{}x24 -fbdir . -noreset "
                          "-nolisten tcp 3>number 2>log",
                          folder_.path(), size.width, size.height)) {
    eventually([&] {
        std::ifstream file(folder_ / "number");
        return server_.status() || (std::getline(file, name_) && !file.eof());
    });
    if (name_.empty()) {
        throw std::runtime_error("Xvfb did not start: " + slurp(folder_ / "log"));
    }
    name_.insert(0, ":");
}

std::uint32_t Screen::pixel(int x, int y) const {
    // The server's memory is this XWD file: a big-endian header, a palette, then the pixels.
    std::ifstream file(folder_ / "Xvfb_screen0", std::ios::binary);
    const auto word = [&](std::uint32_t offset, bool bigEndian) {
        file.seekg(offset);
        std::uint32_t value = 0;
        for (int i = 0; i < 4; ++i) {
            value |= static_cast<std::uint32_t>(file.get()) << (8 * (bigEndian ? 3 - i : i));
        }
        return value;
    };
    const std::uint32_t start = word(0, true) + 12 * word(76, true);
    return word(start + y * word(48, true) + 4 * x, false) & 0xffffffU;
}

} // namespace txs::test

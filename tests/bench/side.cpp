#include "side.hpp"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <stdexcept>

namespace bench {
namespace {

double secondsOf(const Case& prepared) {
    const auto start = std::chrono::steady_clock::now();
    prepared.run();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The median of as many runs as fit a twentieth of a second.
double timeTurn(const Case& prepared) {
    std::vector<double> runs;
    for (double total = 0; total < 0.05;) {
        total += runs.emplace_back(secondsOf(prepared));
    }
    std::sort(runs.begin(), runs.end());
    return runs[(runs.size() - 1) / 2];
}

} // namespace

Settings::Settings(int argc, char** argv) {
    if (argc != 4) {
        throw std::invalid_argument("this program is run by scripts/bench");
    }
    threads = std::stoi(argv[1]);
    folder = argv[2];
    files = std::stoul(argv[3]);
}

int serve(const std::string& about, const Cases& cases) {
    std::cout.precision(17);
    std::cout << about << '\n';
    for (const auto& entry : cases) {
        std::cout << entry.first << ' ';
    }
    std::cout << '\n';
    std::map<std::string, Case> prepared;
    for (std::string request, name; std::cin >> request; std::cout << '\n') {
        if (request == "forget") {
            prepared.clear();
            continue;
        }
        std::cin >> name;
        if (!prepared.contains(name)) {
            prepared[name] = cases.at(name)();
        }
        const Case& current = prepared[name];
        for (const double value :
             request == "time" ? Answer{timeTurn(current)} : current.answer()) {
            std::cout << value << ' ';
        }
    }
    return 0;
}

Answer fingerprint(std::span<const std::uint8_t> samples) {
    std::uint32_t checksum = 0;
    for (const std::uint8_t sample : samples) {
        checksum = checksum * 16777619 + sample;
    }
    Answer answer{static_cast<double>(checksum)};
    for (std::size_t i = 0; i < samples.size(); i += 10007) {
        answer.push_back(samples[i]);
    }
    return answer;
}

} // namespace bench

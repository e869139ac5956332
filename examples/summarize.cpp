// Prints each channel's mean over some images, folders, archives or videos.

#include <iostream>

#include <texelscope/texelscope.hpp>

namespace ts = texelscope;

int main(int argc, char** argv) try {
    ts::Inputs inputs;
    inputs.paths.assign(argv + 1, argv + argc);
    ts::BatchOptions options;
    options.failed = [](const std::string& line) { std::cerr << line << '\n'; };

    const ts::Summary summary = ts::summarize(inputs, options);
    for (const ts::SummaryRow& row : summary.rows()) {
        std::cout << "Channel " << row.channel << " of " << row.frames << " frames has a mean of "
                  << row.mean << ".\n";
    }
    return summary.inputsFailed() > 0 ? 1 : 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

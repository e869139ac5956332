#pragma once

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "core/image.hpp"
#include "support/csv.hpp"
#include "support/files.hpp"
#include "support/images.hpp"

namespace txs::test {

struct Outcome {
    /// 128 plus the signal's number if one ended it.
    int status = 0;
    std::string out;
    std::string err;
};

std::vector<std::string> linesOf(const std::string& text);

/// Runs bash scripts in a scratch folder, with the built `texelscope` on the PATH.
class Shell : public testing::Test {
protected:
    Outcome run(const std::string& script) const;
    /// Standard output, of a script that must succeed in silence.
    std::string ok(const std::string& script) const;
    /// The one line on standard error, of a script that must end with this status.
    std::string fails(int status, const std::string& script) const;

    /// Makes any folders on the way.
    void save(const std::string& name, const Image& image) const;
    /// Seeded noise. Returns the frames.
    std::vector<Image> saveStack(const std::string& name, const ImageFormat& format,
                                 std::size_t frames) const;
    /// NAME/1.png to NAME/COUNT.png, each 8x8 and filled with its number modulo 256.
    void saveFrames(const std::string& name, int count) const;
    Image load(const std::string& name) const;
    std::string text(const std::string& name) const { return slurp(folder / name); }
    bool exists(const std::string& name) const;

    TempFolder folder;

private:
    TempFolder captured_;
};

/// By a plain loop.
double totalOf(const Image& image, int channel, const Rect& area);

} // namespace txs::test

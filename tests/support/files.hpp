#pragma once

#include <string>
#include <string_view>

namespace txs::test {

/// A new folder that is removed with everything in it.
class TempFolder {
public:
    TempFolder();
    ~TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;

    const std::string& path() const { return path_; }
    std::string operator/(const std::string& name) const { return path_ + "/" + name; }
    /// Makes any folders on the way, and returns the file's path.
    std::string write(const std::string& name, std::string_view content) const;

private:
    std::string path_;
};

std::string slurp(const std::string& path);

std::string sourcePath(const std::string& name);
std::string buildPath(const std::string& name);

/// Whether TEXELSCOPE_TEST_DATA names the folder of public test files.
bool hasTestData();
std::string dataPath(const std::string& name);

} // namespace txs::test

#define REQUIRE_TEST_DATA()                                                                        \
    if (!txs::test::hasTestData())                                                                 \
    GTEST_SKIP() << "TEXELSCOPE_TEST_DATA is not set"

#include "support/files.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace txs::test {
namespace fs = std::filesystem;

TempFolder::TempFolder() : path_((fs::temp_directory_path() / "texelscope-XXXXXX").string()) {
    if (mkdtemp(path_.data()) == nullptr) {
        throw std::runtime_error("cannot make " + path_);
    }
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

std::string TempFolder::write(const std::string& name, std::string_view content) const {
    std::string file = *this / name;
    fs::create_directories(fs::path(file).parent_path());
    std::ofstream(file, std::ios::binary) << content;
    return file;
}

std::string slurp(const std::string& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw std::runtime_error("cannot read " + path);
    }
    std::ostringstream content;
    content << file.rdbuf();
    return content.str();
}

std::string sourcePath(const std::string& name) {
    // The card kit takes the programs away from the source.
    const char* moved = std::getenv("TEXELSCOPE_TEST_SOURCE");
    return std::string(moved != nullptr ? moved : SOURCE_DIR) + "/" + name;
}

std::string buildPath(const std::string& name) {
    return BUILD_DIR "/" + name;
}

bool hasTestData() {
    const char* folder = std::getenv("TEXELSCOPE_TEST_DATA");
    return folder != nullptr && *folder != '\0';
}

std::string dataPath(const std::string& name) {
    return std::string(hasTestData() ? std::getenv("TEXELSCOPE_TEST_DATA") : ".") + "/" + name;
}

} // namespace txs::test

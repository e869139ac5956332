#include "helpers.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace txs::test {
namespace {

void readEveryFrame(io::ImageFile& file) {
    for (std::size_t frame = 0; frame < file.info().frames; ++frame) {
        frameOf(file, frame);
    }
}

} // namespace

Values valuesOf(const Image& image) {
    return withAnySampleType(image.format().type, [&]<typename Sample>(Sample) {
        return Values(image.samples<Sample>().begin(), image.samples<Sample>().end());
    });
}

Image imageOf(const ImageFormat& format, const Values& values) {
    return imageFrom(format, [&](int x, int y, int c) {
        return values.at((y * format.width + x) * format.channels + c);
    });
}

Image imageFrom(const ImageFormat& format, const std::function<double(int, int, int)>& sample) {
    Image image(format);
    withAnySampleType(format.type, [&]<typename Sample>(Sample) {
        for (int y = 0; y < format.height; ++y) {
            for (int i = 0; i < format.width * format.channels; ++i) {
                image.view().row<Sample>(y)[i] =
                    static_cast<Sample>(sample(i / format.channels, y, i % format.channels));
            }
        }
    });
    return image;
}

std::string bytesOf(const Image& image) {
    return {image.samples<char>().data(), image.format().bytes()};
}

std::string samplePath(const std::string& name) {
    return sourcePath("tests/unit/image_io/files/" + name);
}

std::string sampleFile(const std::string& name) {
    return slurp(samplePath(name));
}

std::string littleEndian(std::uint64_t value, int bytes) {
    std::string text;
    for (; bytes > 0; --bytes, value >>= 8) {
        text += static_cast<char>(value);
    }
    return text;
}

std::string bigEndian(std::uint64_t value, int bytes) {
    const std::string little = littleEndian(value, bytes);
    return {little.rbegin(), little.rend()};
}

std::string exifBlock(int orientation, bool big) {
    const auto number = big ? bigEndian : littleEndian;
    return (big ? "MM" : "II") + number(42, 2) + number(8, 4) + number(1, 2) + number(0x112, 2) +
           number(3, 2) + number(1, 4) + number(orientation, 2) + number(0, 6);
}

void keepSeed(const std::string& target, const std::string& bytes) {
    const char* root = std::getenv("TEXELSCOPE_FUZZ_SEEDS");
    if (root != nullptr && bytes.size() <= 16384) {
        const auto folder = std::filesystem::path(root) / target;
        std::filesystem::create_directories(folder);
        std::ofstream(folder / std::to_string(std::hash<std::string>()(bytes)), std::ios::binary)
            << bytes;
    }
}

std::unique_ptr<io::ImageFile> opened(const std::string& bytes, const io::ReadOptions& options) {
    const bool tiff = bytes.starts_with("II") || bytes.starts_with("MM");
    keepSeed(bytes.starts_with("\x89PNG") ? "png" : tiff ? "tiff" : "raster", bytes);
    return io::openImageBytes(bytes, "sample", options);
}

Image decoded(const std::string& bytes, const io::ReadOptions& options) {
    const auto file = opened(bytes, options);
    Image image = frameOf(*file, 0);
    EXPECT_EQ(describe(image.format()), describe(file->info().format));
    return image;
}

std::vector<std::string> warningsOf(const std::string& bytes) {
    std::vector<std::string> warnings;
    readEveryFrame(
        *opened(bytes, {.warn = [&](const std::string& line) { warnings.push_back(line); }}));
    return warnings;
}

Image frameOf(io::ImageFile& file, std::size_t frame) {
    Image image;
    file.read(frame, image);
    return image;
}

std::string failureOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const FileError& error) {
        EXPECT_THAT(error.what(), testing::Not(HasSubstr("\n")));
        return error.what();
    }
    return "no error";
}

std::string refusalOf(const std::string& bytes, const io::ReadOptions& options) {
    return failureOf([&] { readEveryFrame(*opened(bytes, options)); });
}

void expectEveryCutRefused(const std::string& bytes, std::size_t spare) {
    ASSERT_EQ(refusalOf(bytes), "no error");
    for (std::size_t size = 0; size + spare < bytes.size(); ++size) {
        ASSERT_THAT(
            failureOf([&] { readEveryFrame(*io::openImageBytes(bytes.substr(0, size), "cut")); }),
            testing::StartsWith("cut: "))
            << "at " << size << " of " << bytes.size() << " bytes";
    }
}

} // namespace txs::test

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "io/image/image_file.hpp"
#include "io/image/image_writer.hpp"
#include "support/files.hpp"
#include "support/images.hpp"

namespace txs::test {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum SampleType;

using Values = std::vector<double>;

Values valuesOf(const Image& image);
Image imageOf(const ImageFormat& format, const Values& values);
/// From a function of x, y and channel.
Image imageFrom(const ImageFormat& format, const std::function<double(int, int, int)>& sample);
std::string bytesOf(const Image& image);

/// In the folder of files that other programs wrote.
std::string samplePath(const std::string& name);
std::string sampleFile(const std::string& name);

std::string littleEndian(std::uint64_t value, int bytes);
std::string bigEndian(std::uint64_t value, int bytes);
/// An EXIF block that holds only an orientation.
std::string exifBlock(int orientation, bool big = false);

/// Where TEXELSCOPE_FUZZ_SEEDS is set, keeps `bytes` as a seed for the fuzz target `target`.
void keepSeed(const std::string& target, const std::string& bytes);

/// These three keep their input as a seed. Messages call it "sample".
std::unique_ptr<io::ImageFile> opened(const std::string& bytes,
                                      const io::ReadOptions& options = {});
Image decoded(const std::string& bytes, const io::ReadOptions& options = {});
std::vector<std::string> warningsOf(const std::string& bytes);

Image frameOf(io::ImageFile& file, std::size_t frame);
/// The one-line message of the FileError that `action` throws, or "no error".
std::string failureOf(const std::function<void()>& action);
/// The same for opening `bytes` and reading every frame.
std::string refusalOf(const std::string& bytes, const io::ReadOptions& options = {});
/// Every proper prefix of `bytes`, but for the last `spare` bytes, must be refused.
void expectEveryCutRefused(const std::string& bytes, std::size_t spare = 0);

} // namespace txs::test

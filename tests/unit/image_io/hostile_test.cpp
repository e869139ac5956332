#include <sys/resource.h>
#include <zlib.h>

#include "tiff_files.hpp"

namespace txs::test {
namespace {

/// Caps the address space at 1 GB while it lives, except under a sanitizer, which reserves more.
class MemoryCap {
public:
    MemoryCap() {
        getrlimit(RLIMIT_AS, &before_);
        const rlim_t pagesInUse = std::stoull(slurp("/proc/self/statm"));
        const rlimit capped{1'000'000'000, before_.rlim_max};
        applied_ = pagesInUse * 4096 < capped.rlim_cur / 2 && setrlimit(RLIMIT_AS, &capped) == 0;
    }
    ~MemoryCap() { setrlimit(RLIMIT_AS, &before_); }
    bool applied() const { return applied_; }

private:
    rlimit before_{};
    bool applied_;
};

std::string pngClaiming(std::uint32_t side) {
    std::string file = io::encodePng(Image::zeros({1, 1, 4}).view());
    file.replace(16, 8, bigEndian(side, 4) + bigEndian(side, 4));
    return file.replace(29, 4,
                        bigEndian(crc32(0, reinterpret_cast<const Bytef*>(&file[12]), 17), 4));
}

/// A file of a few bytes in each format, whose header claims `side` pixels each way.
std::vector<std::string> filesClaiming(std::uint32_t side) {
    const TempFolder folder;
    const auto written = [&](const std::string& name) {
        io::writeImage(folder / name, Image::zeros({1, 1, 3}).view());
        return slurp(folder / name);
    };
    const auto twice = [&](int bytes) {
        return littleEndian(side, bytes) + littleEndian(side, bytes);
    };
    const std::string text = std::to_string(side);
    std::string jpeg = written("a.jpg");
    std::string npy = written("a.npy");
    const std::string shape = "(" + text + "," + text + ", 3)}";
    std::vector<std::string> files{
        pngClaiming(side),
        jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, bigEndian(side, 2) + bigEndian(side, 2)),
        npy.replace(npy.find('('), shape.size(), shape),
        written("a.bmp").replace(18, 8, twice(4)),
        written("a.bmp")
                .replace(10, 1, littleEndian(58, 1))
                .replace(18, 8, twice(4))
                .replace(28, 3, "\10\0\1"s) +
            "\0\1"s,
        written("a.tga").replace(12, 4, twice(2)),
        "P6 " + text + " " + text + " 255\nabc",
        "P3 " + text + " " + text + " 255\n1 2 3",
        "PF " + text + " " + text + " -1\nabcd",
        "#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y " + text + " +X " + text + "\nabcd",
        "GIF89a" + twice(2) + "\x80\0\0abcdef,\0\0\0\0"s + twice(2) + "\0\2\2\x44\1\0;"s};
    for (const std::uint32_t compression :
         {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_ZSTD}) {
        files.push_back(bareTiff({{256, side},
                                  {257, side},
                                  {258, 16},
                                  {259, compression},
                                  {262, 1},
                                  {273, 512},
                                  {279, 4}},
                                 "abcd"));
    }
    return files;
}

TEST(HostileImage, IsRefusedOnOpeningAndNamesThePixelLimit) {
    const MemoryCap cap;
    for (const std::string& file : filesClaiming(60000)) {
        EXPECT_THAT(
            failureOf([&] { opened(file); }),
            AllOf(HasSubstr("60000x60000"), HasSubstr("1073741824"), HasSubstr("--max-pixels")));
    }
}

TEST(HostileImage, BelowTheLimitIsRefusedForHoldingTooLittle) {
    const MemoryCap cap;
    for (const std::string& file : filesClaiming(30000)) {
        EXPECT_THAT(failureOf([&] { opened(file); }), HasSubstr("truncated")) << file.substr(0, 4);
    }
    EXPECT_THAT(refusalOf(bareTiff({{256, 1},
                                    {257, 1},
                                    {258, 8},
                                    {259, 5},
                                    {262, 1},
                                    {322, 40000},
                                    {323, 40000},
                                    {324, 512},
                                    {325, 4}},
                                   "abcd")),
                HasSubstr("truncated"));
}

TEST(HostileImage, ThePixelLimitIsExactAndCanBeMoved) {
    const std::string file = io::encodePng(Image::zeros({10, 10}).view());
    EXPECT_EQ(refusalOf(file, {.maxPixels = 100}), "no error");
    EXPECT_THAT(refusalOf(file, {.maxPixels = 99}), HasSubstr("limit of 99 pixels"));
    EXPECT_THAT(refusalOf("P6 4294967296 1 255\n", {.maxPixels = UINT64_MAX}),
                HasSubstr("along a side"));
    EXPECT_THAT(refusalOf("P7\nWIDTH 1\nHEIGHT 1\nDEPTH 5000\nMAXVAL 9\nENDHDR\n"),
                HasSubstr("limit of 4096"));
}

TEST(HostileImage, RunningOutOfMemoryIsAnErrorThatNamesTheFile) {
    std::string file = bareTiff(
        {{256, 32000}, {257, 32000}, {258, 8}, {259, 5}, {262, 1}, {273, 512}, {279, 400000}},
        std::string(400000, 0));
    const MemoryCap cap;
    if (!cap.applied()) {
        GTEST_SKIP() << "a sanitizer needs more address space than the cap allows";
    }
    EXPECT_THAT(refusalOf(file), HasSubstr("sample: there is not enough memory"));
}

} // namespace
} // namespace txs::test

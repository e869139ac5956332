#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>

#include "helpers.hpp"

namespace txs::test {
namespace {

std::string npyFile(const std::string& type, const std::string& shape, const std::string& data,
                    bool fortran = false, int version = 1) {
    const std::string header = "{'descr': " + (type.starts_with('[') ? type : "'" + type + "'") +
                               ", 'fortran_order': " + (fortran ? "True" : "False") +
                               ", 'shape': (" + shape + "), }  \n";
    return "\x93NUMPY" + littleEndian(version, 2) +
           littleEndian(header.size(), version == 1 ? 2 : 4) + header + data;
}

template <typename Number>
std::string numberBytes(const std::vector<Number>& numbers, bool big = false) {
    std::string bytes(reinterpret_cast<const char*>(numbers.data()),
                      numbers.size() * sizeof(Number));
    for (auto at = bytes.begin(); big && at != bytes.end(); at += sizeof(Number)) {
        std::reverse(at, at + sizeof(Number));
    }
    return bytes;
}

template <typename Number>
void expectNpyType(const std::string& code, const std::vector<Number>& stored, SampleType type,
                   const Values& expected) {
    for (const bool big : {false, true}) {
        const std::string file =
            npyFile((big ? ">" : "<") + code, "1, " + std::to_string(expected.size()),
                    numberBytes(stored, big));
        EXPECT_EQ(decoded(file).format().type, type) << code;
        EXPECT_EQ(valuesOf(decoded(file)), expected) << code;
        EXPECT_THAT(warningsOf(file), IsEmpty()) << code;
    }
}

TEST(Npy, ReadsEveryNumericTypeInBothByteOrders) {
    expectNpyType<std::uint8_t>("b1", {0, 1, 255}, U8, {0, 1, 1});
    expectNpyType<std::uint8_t>("u1", {0, 200}, U8, {0, 200});
    expectNpyType<std::uint16_t>("u2", {258, 65535}, U16, {258, 65535});
    expectNpyType<std::uint32_t>("u4", {7, 1U << 31}, U32, {7, 0x1p31});
    expectNpyType<std::uint64_t>("u8", {7, 1ULL << 63}, U64, {7, 0x1p63});
    expectNpyType<std::int8_t>("i1", {-128, 127}, I8, {-128, 127});
    expectNpyType<std::int16_t>("i2", {-300, 32767}, I16, {-300, 32767});
    expectNpyType<std::int32_t>("i4", {-70000, 1}, I32, {-70000, 1});
    expectNpyType<std::int64_t>("i8", {-5, 1LL << 40}, I64, {-5, 0x1p40});
    expectNpyType<std::uint16_t>("f2", {0x3C00, 0xC100, 1, 0x7BFF, 0xFC00}, F16,
                                 {1, -2.5, 0x1p-24, 65504, -INFINITY});
    expectNpyType<float>("f4", {0.25F, -3}, F32, {0.25, -3});
    expectNpyType<double>("f8", {0.25, INFINITY}, F64, {0.25, INFINITY});
    expectNpyType<long double>("f" + std::to_string(sizeof(long double)), {0.5L, -8}, F64,
                               {0.5, -8});
    expectNpyType<float>("c8", {1, 0, -2, 0}, F32, {1, -2});
    expectNpyType<double>("c16", {1, 0, -2, 0}, F64, {1, -2});
}

TEST(Npy, KeepsEveryDigitOrWarnsOnce) {
    const std::string large =
        npyFile(">i8", "1, 1", numberBytes<std::int64_t>({(1LL << 60) + 1}, true));
    EXPECT_EQ(exactSampleAt(decoded(large).view(), 0, 0, 0), (1LL << 60) + 1);
    EXPECT_THAT(valuesOf(decoded(npyFile("<f8", "1, 1", numberBytes<double>({0.1})))),
                ElementsAre(0.1));
    EXPECT_THAT(warningsOf(npyFile("<c8", "2, 1, 1, 1", numberBytes<float>({1, 2, 3, 4}))),
                ElementsAre(AllOf(HasSubstr("sample: "), HasSubstr("real part"))));
    EXPECT_TRUE(opened(npyFile("|b1", "1, 1", "\1"))->info().boolean);
}

TEST(Npy, OnlyFourChannelsOfBytesOrWordsEndInAlpha) {
    const auto hasAlpha = [](const char* type, const char* shape, const char* axes = "") {
        return opened(npyFile(type, shape, std::string(16, '\0')), {.axes = axes})
            ->info()
            .format.hasAlpha();
    };
    EXPECT_TRUE(hasAlpha("|u1", "1, 1, 4"));
    EXPECT_TRUE(hasAlpha("<u2", "1, 1, 4"));
    EXPECT_FALSE(hasAlpha("|u1", "1, 1, 2"));
    EXPECT_FALSE(hasAlpha("<f4", "1, 1, 2"));
    EXPECT_FALSE(hasAlpha("<f4", "1, 1, 4"));
    EXPECT_FALSE(hasAlpha("|u1", "4, 2, 2", "CHW"));
}

TEST(Npy, SaysWhenTheLastAxisCouldBeChannels) {
    const std::string samples(28 * 28 * 28, '\0');
    EXPECT_THAT(warningsOf(npyFile("|u1", "28, 28, 5", samples)),
                ElementsAre(HasSubstr("--axes HWC")));
    EXPECT_THAT(warningsOf(npyFile("|u1", "28, 28, 28", samples)), IsEmpty());
}

TEST(Npy, ReadsEveryVersionAndSpelling) {
    for (const int version : {1, 2, 3}) {
        EXPECT_THAT(valuesOf(decoded(npyFile("|u1", "1L,2L,", "\5\6", false, version))),
                    ElementsAre(5, 6));
    }
    const std::string header = R"({"shape":(1,2),"fortran_order":False,"descr":"u1"})";
    EXPECT_THAT(
        valuesOf(decoded("\x93NUMPY\1\0"s + littleEndian(header.size(), 2) + header + "\5\6")),
        ElementsAre(5, 6));
    EXPECT_THAT(refusalOf(npyFile("|u1", "1, 1", "x", false, 4)), HasSubstr("version 4"));
}

TEST(Npy, GuessesTheAxes) {
    const auto guess = [](const std::string& shape) {
        const io::ImageInfo info = opened(npyFile("|u1", shape, std::string(500, 0)))->info();
        return std::to_string(info.frames) + " of " + describe(info.format);
    };
    EXPECT_EQ(guess("5, 3"), "1 of 3x5 grey u8");
    EXPECT_EQ(guess("5, 6, 4"), "1 of 6x5 RGBA u8");
    EXPECT_EQ(guess("3, 6, 5"), "3 of 5x6 grey u8");
    EXPECT_EQ(guess("2, 5, 6, 3"), "2 of 6x5 RGB u8");
}

/// Numbers the samples in file order, and works out by arithmetic where each must land.
void expectNpyOrder(const std::string& axes, bool fortran) {
    const std::string letters = "TZHWC";
    const std::array lengths{2, 3, 4, 5, 6};
    std::array<int, 5> strides{};
    std::string shape;
    int samples = 1;
    for (std::size_t i = 0; i < axes.size(); ++i) {
        const std::size_t axis = letters.find(axes[fortran ? i : axes.size() - 1 - i]);
        strides[axis] = samples;
        samples *= lengths[axis];
        shape += std::to_string(lengths[letters.find(axes[i])]) + ", ";
    }
    std::vector<std::uint16_t> numbers(samples);
    std::iota(numbers.begin(), numbers.end(), 0);
    const auto file =
        opened(npyFile(">u2", shape, numberBytes(numbers, true), fortran), {.axes = axes});
    ASSERT_EQ(file->info().frames, 6);
    const bool zFirst = axes.find('Z') < axes.find('T');
    for (const int frame : {4, 0, 5}) {
        const int start = zFirst ? frame % 2 * strides[0] + frame / 2 * strides[1]
                                 : frame / 3 * strides[0] + frame % 3 * strides[1];
        const Image expected = imageFrom({5, 4, 6, U16, true}, [&](int x, int y, int c) {
            return start + y * strides[2] + x * strides[3] + c * strides[4];
        });
        ASSERT_TRUE(samePixels(frameOf(*file, frame).view(), expected.view())) << axes << fortran;
    }
}

TEST(Npy, ReadsEveryOrderOfAxesInCAndFortranOrder) {
    std::string axes = "CHTWZ";
    do {
        expectNpyOrder(axes, false);
        expectNpyOrder(axes, true);
    } while (std::next_permutation(axes.begin(), axes.end()));
}

TEST(Npy, ReadsRunsOfFramesFromALongFortranStack) {
    constexpr int frames = 70000;
    std::vector<float> numbers(frames * 5);
    std::iota(numbers.begin(), numbers.end(), 0);
    const TempFolder folder;
    const auto file = io::openImage(
        folder.write("a.npy", npyFile("<f4", "70000, 1, 5", numberBytes(numbers), true)));
    std::vector<float> run(10);
    file->readFrames(59999, 2, reinterpret_cast<std::byte*>(run.data()));
    EXPECT_THAT(run, ElementsAre(59999, 129999, 199999, 269999, 339999, 60000, 130000, 200000,
                                 270000, 340000));
    EXPECT_THAT(failureOf([&] { frameOf(*file, frames); }), HasSubstr("no frame 70000"));
}

TEST(Npy, RefusesWhatIsNoImageByName) {
    const std::string data(900, 0);
    EXPECT_THAT(refusalOf(npyFile("|O", "2, 2", data)), HasSubstr("object array"));
    EXPECT_THAT(refusalOf(npyFile("[('a', '<f4')]", "2, 2", data)), HasSubstr("structured"));
    EXPECT_THAT(refusalOf(npyFile("<U3", "2, 2", data)), HasSubstr("'<U3'"));
    EXPECT_THAT(refusalOf(npyFile("<i3", "2, 2", data)), HasSubstr("'<i3'"));
    EXPECT_THAT(refusalOf(npyFile("|u1", "9,", data)), HasSubstr("shape (9)"));
    EXPECT_THAT(refusalOf(npyFile("|u1", "0, 5, 5", data)), HasSubstr("no frames"));
    EXPECT_THAT(refusalOf(npyFile("|u1", "5, 0", data)), HasSubstr("no pixels"));
    EXPECT_THAT(refusalOf(npyFile("|u1", "-5, 2", data)), HasSubstr("header"));
    EXPECT_THAT(refusalOf(npyFile("|u1", "2, 3, 8, 8", data)), HasSubstr("--axes"));
    EXPECT_THAT(refusalOf(npyFile("|u1", "2, 3", data), {.axes = "NHW"}), HasSubstr("--axes NHW"));
    EXPECT_THAT(refusalOf(npyFile("<f8", "4611686018427387904, 8, 8", data)),
                HasSubstr("truncated"));
    expectEveryCutRefused(npyFile("<u2", "2, 2, 5", std::string(40, 1)));
}

TEST(Npy, ChecksAxisLetters) {
    for (const char* axes : {"", "nhw", "TZCYX"}) {
        EXPECT_NO_THROW(io::checkAxes(axes)) << axes;
    }
    for (const char* axes : {"H", "HWQ", "HHW", "CCHW"}) {
        EXPECT_THROW(io::checkAxes(axes), UsageError) << axes;
    }
}

TEST(Npy, WritesTheHeaderThatNumPyDoes) {
    const TempFolder folder;
    io::writeImage(folder / "a.npy", imageOf({2, 1, 1, U16}, {258, 3}).view());
    EXPECT_EQ(slurp(folder / "a.npy"),
              "\x93NUMPY\1\0v\0{'descr': '<u2', 'fortran_order': False, 'shape': (1, 2), }"s +
                  std::string(58, ' ') + "\n\2\1\3\0"s);
}

} // namespace
} // namespace txs::test

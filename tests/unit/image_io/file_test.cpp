#include "io/file.hpp"

#include <csignal>
#include <filesystem>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "helpers.hpp"

namespace txs::test {
namespace {

namespace fs = std::filesystem;

std::ptrdiff_t entriesIn(const TempFolder& folder) {
    return std::distance(fs::directory_iterator(folder.path()), {});
}

TEST(InputFile, ReadsEverySizeAroundItsFirstBlock) {
    const TempFolder folder;
    for (const int size : {0, 1, 32767, 32768, 32769, 200000}) {
        const std::string content = bytesOf(randomImage({size, 1}, 1));
        EXPECT_TRUE(io::readFile(folder.write("data", content)) == content) << size;
    }
}

TEST(InputFile, NamesTheFileAndTheCause) {
    const TempFolder folder;
    EXPECT_THAT(failureOf([&] { io::readImage(folder / "gone.png"); }),
                AllOf(HasSubstr("gone.png: "), HasSubstr("No such file")));
    EXPECT_THAT(failureOf([&] { io::readImage(folder.path()); }), HasSubstr("directory"));
    EXPECT_THAT(refusalOf(""), HasSubstr("sample: the file is empty"));
    EXPECT_THAT(refusalOf("BMX bikes, and other things that are not pictures"),
                HasSubstr("not an image"));
}

TEST(InputFile, ReadsAnImageFromAPipe) {
    int ends[2];
    ASSERT_EQ(pipe(ends), 0);
    const std::string image = "P5 2 1 255\n\x07\x09";
    ASSERT_EQ(write(ends[1], image.data(), image.size()), image.size());
    close(ends[1]);
    EXPECT_THAT(valuesOf(io::readImage("/dev/fd/" + std::to_string(ends[0]))), ElementsAre(7, 9));
    close(ends[0]);
}

TEST(InputFile, NoticesAFileThatShrinks) {
    const TempFolder folder;
    io::writeImage(folder / "a.npy", Image::zeros({300, 300}).view());
    const auto file = io::openImage(folder / "a.npy");
    fs::resize_file(folder / "a.npy", 50000);
    EXPECT_THAT(failureOf([&] { frameOf(*file, 0); }), HasSubstr("truncated"));
}

TEST(AtomicFile, LeavesTheOldFileUntilCommitted) {
    const TempFolder folder;
    const std::string path = folder.write("table.csv", "old");
    {
        io::AtomicFile file(path);
        file.write(std::as_bytes(std::span("new")));
        EXPECT_EQ(slurp(path), "old");
    }
    EXPECT_EQ(slurp(path), "old");
    EXPECT_EQ(entriesIn(folder), 1);
}

TEST(AtomicFile, LeavesTheOldFileWhenAWriteFails) {
    const TempFolder folder;
    const std::string path = folder.write("out.npy", "old");
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit small{1000, before.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    const std::string failure = failureOf([&] {
        io::writeImage(path, Image::zeros({99, 99}).view());
    });
    setrlimit(RLIMIT_FSIZE, &before);
    std::signal(SIGXFSZ, handler);
    EXPECT_THAT(failure, HasSubstr("out.npy: cannot write"));
    EXPECT_EQ(slurp(path), "old");
    EXPECT_EQ(entriesIn(folder), 1);
}

TEST(AtomicFile, KeepsPermissionsAndLinks) {
    const TempFolder folder;
    const std::string target = folder.write("real/project.json", "old");
    fs::permissions(target, fs::perms{0660});
    fs::create_symlink("real/project.json", folder / "link");
    io::writeFile(folder / "link", "new");
    EXPECT_TRUE(fs::is_symlink(folder / "link"));
    EXPECT_EQ(slurp(target), "new");
    EXPECT_EQ(fs::status(target).permissions(), fs::perms{0660});

    fs::create_symlink("not-yet", folder / "dangling");
    io::writeFile(folder / "dangling", "made");
    EXPECT_EQ(slurp(folder / "not-yet"), "made");
    fs::create_symlink("loop", folder / "loop");
    EXPECT_THAT(failureOf([&] { io::writeFile(folder / "loop", ""); }),
                HasSubstr("symbolic links"));
}

TEST(AtomicFile, TakesTheLongestNameAndRefusesAFolder) {
    const TempFolder folder;
    io::writeFile(folder / std::string(255, 'n'), "text");
    EXPECT_EQ(slurp(folder / std::string(255, 'n')), "text");
    EXPECT_THAT(failureOf([&] { io::writeFile(folder.path(), ""); }), HasSubstr("directory"));
    EXPECT_THAT(failureOf([&] { io::writeFile(folder / "no/such", ""); }),
                HasSubstr("check the path"));
}

TEST(AtomicFile, WritesThroughANamedPipe) {
    const TempFolder folder;
    ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
    const int reader = open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
    io::writeFile(folder / "pipe", "rows");
    char text[8] = {};
    EXPECT_EQ(read(reader, text, sizeof text), 4);
    EXPECT_STREQ(text, "rows");
    EXPECT_TRUE(fs::is_fifo(folder / "pipe"));
    close(reader);
}

TEST(AtomicFile, AddsToARedirectedDescriptor) {
    const TempFolder folder;
    const int log = open(folder.write("log", "").c_str(), O_WRONLY);
    EXPECT_EQ(write(log, "before ", 7), 7);
    io::writeFile("/dev/fd/" + std::to_string(log), "during ");
    EXPECT_EQ(write(log, "after", 5), 5);
    close(log);
    EXPECT_EQ(slurp(folder / "log"), "before during after");
}

} // namespace
} // namespace txs::test

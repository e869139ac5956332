// The library's table of files, held to the command's over seeded mixes of options.
#include <cmath>
#include <cstdlib>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <texelscope/batches.hpp>

#include "support/csv.hpp"
#include "support/files.hpp"

namespace txs::test {
namespace {

namespace ts = texelscope;

class FileOptions : public testing::Test {
protected:
    FileOptions() {
        std::mt19937 random(1);
        for (int file = 0; file < 4; ++file) {
            std::string text = "P2 12 10 255";
            for (int pixel = 0; pixel < 120; ++pixel) {
                text += fmt::format(" {}", 1 + random() % 9);
            }
            folder.write(fmt::format("in/{}.pgm", file), text + "\n");
        }
    }

    std::string printed(const std::string& flags) const {
        const std::string command =
            fmt::format("'{}' measure '{}' {} -o '{}' 2>/dev/null", buildPath("texelscope"),
                        folder / "in", flags, folder / "table.csv");
        EXPECT_EQ(std::system(command.c_str()), 0)
            << command; // NOLINT(concurrency-mt-unsafe,cert-env33-c)
        return slurp(folder / "table.csv");
    }

    TempFolder folder;
    std::string boxes = folder.write("boxes.json", "[[1, 1, 6, 5], [4, 3, 8, 7]]");
};

TEST_F(FileOptions, AnyMixGivesTheCommandsTable) {
    using Options = ts::BatchOptions;
    const std::vector<std::pair<std::string, void (*)(Options&)>> choices{
        {"--nodata 5", [](Options& it) { it.read.nodata = 5; }},
        {"--pixel-size 2um", [](Options& it) { it.read.pixelSize = "2um"; }},
        {"--rule opencv", [](Options& it) { it.regionOptions.rule = ts::FillRule::OpenCv; }},
        {"--select 2", [](Options& it) { it.select = {"2"}; }},
        {"-f median", [](Options& it) { it.filters = {{"median"}}; }},
        {"--background 1", [](Options& it) { it.named.emplace_back("background", "1"); }},
        {"--baseline 0:2", [](Options& it) { it.named.emplace_back("baseline", "0:2"); }},
        {"--interval 0.5", [](Options& it) { it.named.emplace_back("interval", "0.5"); }},
        {"--projection max --along inputs", [](Options& it) {
             it.named.insert(it.named.end(), {{"projection", "max"}, {"along", "inputs"}});
         }}};
    std::mt19937 random(2);
    for (int round = 0; round < 30; ++round) {
        const std::string shapes = round % 2 == 0 ? "xywh" : "xyxy";
        Options options{.regionFile = boxes, .regionOptions = {.named = {{"shapes", shapes}}}};
        std::string flags =
            fmt::format("--regions '{}' --shapes {} --columns mean,p30,area,time", boxes, shapes);
        for (const auto& [flag, set] : choices) {
            if (random() % 3 == 0) {
                flags += " " + flag;
                set(options);
            }
        }
        SCOPED_TRACE(flags);
        const std::vector<Row> rows = csvRows(printed(flags));
        const ts::FileFigures found =
            ts::measureFiles({{folder / "in"}}, {"mean", "p30", "area", "time"}, options);
        ASSERT_EQ(found.columns, Row(rows[0].begin() + 4, rows[0].end()));
        ASSERT_EQ(found.rows.size(), rows.size() - 1);
        for (std::size_t at = 0; at < found.values.size(); ++at) {
            const std::size_t row = at / found.columns.size();
            const std::string& cell = rows[row + 1][4 + at % found.columns.size()];
            EXPECT_THAT(found.values[at],
                        testing::NanSensitiveDoubleEq(cell.empty() ? NAN : std::stod(cell)));
            EXPECT_EQ(found.texts[found.rows[row].file], rows[row + 1][0]);
            EXPECT_EQ(found.texts[found.rows[row].region], rows[row + 1][2]);
        }
    }
}

TEST_F(FileOptions, AnErrorNamesAnOptionByItsKeyword) {
    const auto messageOf = [&](const ts::NamedOptions& named) -> std::string {
        try {
            static_cast<void>(
                ts::RegionFile::open(boxes, {.named = named}).regionsFor({"", 12, 10}));
        } catch (const ts::Error& error) {
            return error.what();
        }
        return {};
    };
    EXPECT_THAT(messageOf({}), testing::HasSubstr("say which with `shapes=xywh`"));
    EXPECT_THAT(messageOf({{"shapes", "boxes"}}), testing::StartsWith("`shapes` takes polygon, "));
    EXPECT_THAT(messageOf({{"nodata", "0"}}), testing::HasSubstr("no option 'nodata'"));
    EXPECT_THAT(messageOf({{"rescale", "false"}}), testing::HasSubstr("is a switch"));
    EXPECT_EQ(messageOf({{"shapes", "xyxy"}}), "");
}

} // namespace
} // namespace txs::test

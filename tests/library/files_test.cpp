// Arrays, region sets, files and batches.

#include <cmath>
#include <type_traits>

#include <gmock/gmock.h>

#include "cuda_card.hpp"

namespace files_test {
namespace {

using namespace texelscope;
using testing::ElementsAre;
using testing::HasSubstr;
using txs::test::TempFolder;
using Bytes = std::vector<unsigned char>;
using Lines = std::vector<std::string>;

static_assert(std::is_base_of_v<Error, FileError> && std::is_base_of_v<Error, DeviceError> &&
              std::is_base_of_v<Error, Cancelled>);

/// For frames of 3 by 2: the first two pixels of the top row, and the last of the bottom one.
RegionSet twoZones() {
    const NamedRegion top{
        "top", Region::polygon({{0, 0}, {1, 0}}), {}, 0xFF0000U, PlanePosition{0, 0, 0, 0}};
    return {{top, {"corner", {}, {PixelRun{1, 2, 3}}}}, 3, 2, "a.pgm"};
}

MutableView greyFrames(Bytes& samples) {
    const ArrayShape shape{samples.size() / 6, 2, 3, 1, SampleType::U8, false};
    return {shape, samples.data(), packedStrides(shape)};
}

TEST(Arrays, PlanarArrays) {
    Cpu cpu;
    const CpuMask mask = cpu.rasterize(twoZones(), 3, 2);
    Bytes planes{1, 2, 3, 4, 5, 6, 10, 20, 30, 40, 50, 60};
    const MutableView array{
        {1, 2, 3, 2, SampleType::U8, true}, planes.data(), Strides{12, 3, 1, 6}};
    const ArrayView readable = array;
    EXPECT_THAT(cpu.figures(readable, {{"sum"}}).values, ElementsAre(21, 210));
    EXPECT_THAT(cpu.figures(readable, mask, {{"max"}}).values, ElementsAre(2, 20, 6, 60));
    cpu.fill(array, mask, {0, 9}, Side::Outside);
    EXPECT_THAT(planes, ElementsAre(1, 2, 0, 0, 0, 6, 10, 20, 9, 9, 9, 60));
    cpu.filterInside(array, {"scale:factor=2"}, mask);
    cpu.filter(array, {"threshold:level=11"}, array);
    EXPECT_THAT(planes, ElementsAre(0, 0, 0, 0, 0, 255, 255, 255, 0, 0, 0, 255));
    EXPECT_EQ(filteredShape({5, 2, 3, 3}, {"gray"}).channels, 1);
    EXPECT_THROW(cpu.rasterize(twoZones(), 4, 2), Error);
    EXPECT_THROW(cpu.figures({array.shape, nullptr, array.strides}, {{"sum"}}), Error);
}

TEST(Arrays, LabelsInstancesAndObjects) {
    Cpu cpu;
    const CpuMask mask = cpu.rasterize(twoZones(), 3, 2);
    Bytes labels(6);
    Bytes instances(12);
    cpu.drawLabels(greyFrames(labels), mask);
    cpu.drawInstances(greyFrames(instances), mask, 7);
    EXPECT_THAT(labels, ElementsAre(1, 1, 0, 0, 0, 2));
    EXPECT_THAT(instances, ElementsAre(7, 7, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7));
    EXPECT_THROW(cpu.drawInstances(greyFrames(labels), mask), Error);

    const RegionSet found = cpu.findObjects(greyFrames(labels), "level:value=1", Notify{});
    ASSERT_EQ(found.regions.size(), 1);
    const PixelRun run = found.regions[0].runs.at(0);
    EXPECT_EQ(std::tuple(found.regions[0].name, run.y, run.begin, run.end),
              std::tuple("1", 1, 2, 3));
}

class Files : public testing::Test {
protected:
    TempFolder folder;
    const std::string first = folder.write("in/a.pgm", "P2 3 2 255 1 2 3 4 5 6");
    const std::string second = folder.write("in/b.pgm", "P2 3 2 255 7 7 7 7 7 7");
    const Inputs both{{folder / "in"}, {}, {}, 0, 1, [](const std::string&) { return false; }};
    Lines lines;
    const Notify keep = [this](const std::string& line) { lines.push_back(line); };
};

TEST_F(Files, Stacks) {
    const ReadOptions options{
        true, "", FrameSlice{0, 1, 1}, false, std::nullopt, false, "0.5x2mm", 100, 1, keep};
    const Stack stack = Stack::open(first, options);
    const StackInfo& info = stack.info();
    EXPECT_EQ(
        std::tuple(info.path, info.shape.frames, info.shape.height, info.shape.width, info.uniform),
        std::tuple(first, 1U, 2, 3, true));
    EXPECT_EQ(std::tuple(info.pixelWidth, info.pixelHeight, info.unit), std::tuple(0.5, 2.0, "mm"));
    EXPECT_EQ(info.depth + info.timePoints + info.channelNames.size(), 0);
    EXPECT_FALSE(info.interval);

    const DecodedFrame frame = Stack::open(first).read(0);
    EXPECT_TRUE(frame.owner);
    EXPECT_EQ(Cpu().figures(frame.view, {{"sum"}}).values.at(0), 21);
    Bytes pixels(6);
    stack.readInto(0, 1, pixels.data(), pixels.size());
    EXPECT_THAT(pixels, ElementsAre(1, 2, 3, 4, 5, 6));
    EXPECT_THROW(stack.readInto(0, 1, pixels.data(), 5), Error);
    EXPECT_THROW(std::ignore = stack.read(1), Error);
    EXPECT_THROW(Stack::open(first, {.maxPixels = 5}), FileError);
}

TEST_F(Files, InputsGoOnAfterABadOne) {
    EXPECT_THAT(listInputs(both), ElementsAre(first, second));
    EXPECT_THAT(listInputs({.paths = both.paths, .exclude = {"a.*"}}), ElementsAre(second));
    InputReader reader({{folder / "absent.png", second}}, {});
    EXPECT_THROW(reader.next(), FileError);
    EXPECT_EQ(reader.next().value().info().path, second);
    EXPECT_FALSE(reader.next());
}

TEST_F(Files, RegionFiles) {
    RegionSet square{{{"cat", Region::polygon({{0, 0}, {2, 0}, {2, 2}, {0, 2}})}}, 3, 2, "a.pgm"};
    square.regions[0].outline.rule = FillRule::Coco;
    writeRegions(folder / "coco.json", square, "coco", keep);
    const RegionOptions options{FillRule::Center, true, false, false, false, false, keep};
    const RegionFile file = RegionFile::open(folder / "coco.json", options);
    EXPECT_EQ(file.images().at(0).image, "a.pgm");
    const RegionSet doubled = file.regionsFor(RegionTarget{first, 6, 4, 0, 0});
    const NamedRegion& cat = doubled.regions.at(0);
    EXPECT_EQ(std::tuple(cat.name, cat.outline.rule, cat.outline.parts.at(0).at(0).at(2).x,
                         doubled.width),
              std::tuple("cat", FillRule::Center, 4.0, 6));
    EXPECT_THROW(RegionFile::open(folder.write("bad.json", "{")), FileError);
}

TEST_F(Files, Summaries) {
    const Summary whole = summarize(both);
    const SummaryRow row = whole.rows(1).at(0);
    EXPECT_EQ(std::tuple(row.region, row.type, row.channel, row.frames, row.integerSum,
                         row.integerSumHigh),
              std::tuple("", SampleType::U8, 0U, 2U, 63U, 0U));
    EXPECT_DOUBLE_EQ(row.stddev, std::sqrt((91 + 6 * 49 - 63 * 63 / 12.0) / 11));

    Bytes sevens(6, 7);
    const Summary part = summarize({.paths = both.paths, .shard = 0, .shards = 2});
    EXPECT_TRUE(part != whole);
    EXPECT_TRUE(Summary() + part + Cpu().summarize(greyFrames(sevens)) == whole);
    whole.save(folder / "state.json");
    EXPECT_TRUE(Summary::load(folder / "state.json") == Summary::fromText(whole.toText()));
    EXPECT_TRUE(whole.notices().empty());
    EXPECT_THROW(std::ignore = whole + summarize(both, {.filters = {"invert"}}), Error);

    const RegionSet zones = twoZones();
    EXPECT_EQ(Cpu().summarize(greyFrames(sevens), &zones).rows().at(1).integerSum, 14);
}

TEST_F(Files, Batches) {
    folder.write("in/c.png", "no picture");
    EXPECT_THROW(summarize(both), FileError);
    BatchProgress latest;
    BatchOptions options{ReadOptions{.pixelSize = "2mm"},
                         {},
                         twoZones(),
                         "",
                         "",
                         RegionOptions{},
                         {"top"},
                         "cpu",
                         keep,
                         [&](const BatchProgress& now) { latest = now; },
                         [] { return false; }};
    const FileFigures table = measureFiles(both, {"sum", "area", "unit"}, options, 0);
    ASSERT_EQ(table.rows.size(), 2);
    const FileFigures::Row& row = table.rows[1];
    EXPECT_EQ(std::tuple(table.texts.at(row.file), row.frame, table.texts.at(row.region),
                         row.channel, table.texts.at(row.unit)),
              std::tuple(second, 0U, "top", 0U, "mm"));
    EXPECT_EQ(
        std::tuple(table.columns.at(1), table.values.at(3), table.values.at(4), table.integers),
        std::tuple("area", 14.0, 8.0, true));
    EXPECT_THAT(lines, ElementsAre(HasSubstr("c.png")));
    EXPECT_EQ(std::tuple(latest.inputsDone, latest.inputsFailed, latest.framesDone, latest.inputs),
              std::tuple(3U, 1U, 2U, 3U));
    EXPECT_EQ(summarize(both, options).inputsFailed(), 1);
    EXPECT_GE(fileColumns().size(), 4);

    options.objects = "no_such_finder";
    EXPECT_THROW(summarize(both, options), Error);
    EXPECT_THROW(summarize(both, {.failed = keep, .cancelled = [] { return true; }}), Cancelled);
}

using Card = library_test::OnCard;

TEST_F(Card, RegionSetsAndStreams) {
    const CudaBuffer memory = cuda().allocate(6);
    EXPECT_EQ(Cuda::deviceOf(memory.data()), cuda().device());
    cuda().drawLabels({{3, 2}, memory.data()}, cuda().rasterize(twoZones(), 3, 2));
    cuda().precede(nullptr);
    Bytes labels(6);
    cuda().download({{3, 2}, memory.data()}, {{3, 2}, labels.data()});
    EXPECT_THAT(labels, ElementsAre(1, 1, 0, 0, 0, 2));
    EXPECT_THROW(Cuda::deviceOf(labels.data()), Error);
}

} // namespace
} // namespace files_test

#include <gmock/gmock.h>

#include "io/image/image_file.hpp"
#include "shell.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Objects : public Shell {
protected:
    void SetUp() override { ok("cp '" + sourcePath("tests/cli/files") + "'/*.tif ."); }

    /// The cells of the second channel's rows, with spaces between.
    static std::string ofSecondChannel(const std::string& table, const std::string& heading) {
        const Row cells = column(table, heading);
        std::string words;
        for (std::size_t row = 1; row < cells.size(); row += 2) {
            words += (row > 1 ? " " : "") + cells[row];
        }
        return words;
    }

    /// scikit-image's six whole nuclei.
    const std::string spec = " --objects otsu:channel=DAPI,min=50,holes=0";
    const Row areas{"85", "149", "253", "441", "137", "81"};
};

TEST_F(Objects, AreThoseOfScikitImageAndSciPy) {
    const std::vector<Row> cases = csvRows(slurp(sourcePath("tests/cli/files/objects.csv")));
    ASSERT_GT(cases.size(), 20U);
    for (const Row& row : std::span(cases).subspan(1)) {
        const Outcome outcome = run("texelscope measure " + row[0] + " --objects " + row[1]);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(ofSecondChannel(outcome.out, "count"), row[2]) << row[0] << " " << row[1];
        if (row[0] == "nuclei.tif") {
            EXPECT_EQ(ofSecondChannel(outcome.out, "sum"), row[3]) << row[1];
        }
    }
}

TEST_F(Objects, AreFoundBeforeFiltersAndOnEveryDevice) {
    const std::string table = ok("texelscope measure nuclei.tif -f invert --device cpu" + spec);
    EXPECT_EQ(ofSecondChannel(table, "count"), "85 149 253 441 137 81");
    EXPECT_EQ(ofSecondChannel(table, "region"), "1 2 3 4 5 6");
    EXPECT_EQ(ok("texelscope measure nuclei.tif -f invert --device gl" + spec), table);
}

TEST_F(Objects, GoWhereverRegionsDo) {
    const std::string table = ok("texelscope measure nuclei.tif" + spec);
    EXPECT_EQ(column(ok("texelscope regions nuclei.tif" + spec), "count"), areas);
    EXPECT_EQ(column(ok("texelscope regions --like nuclei.tif" + spec), "count"), areas);
    for (const std::string file : {"rois.zip", "shapes.geojson", "drawn.json"}) {
        ok("texelscope regions nuclei.tif -o " + file + spec);
        EXPECT_EQ(ok("texelscope measure nuclei.tif --regions " + file), table) << file;
    }
    ok("texelscope mask --like nuclei.tif --labels -o labels.tif" + spec);
    EXPECT_EQ(ok("texelscope measure nuclei.tif --regions labels.tif"), table);
    EXPECT_EQ(io::openImage(folder / "labels.tif")->info().metadata.pixelSize,
              (PixelSize{0.5, 0.5, "µm"}));
    ok("texelscope fill nuclei.tif --value 0 -o blank.tif" + spec);
    EXPECT_THAT(column(ok("texelscope sum blank.tif --nodata 0"), "count"),
                ElementsAre("4998", "4998"));
}

TEST_F(Objects, EachFrameHasItsOwn) {
    const std::vector<Image> frames = saveStack("s.tif", {16, 16}, 4);
    const std::string rare = " --objects level:value=240";
    std::vector<int> counts(frames.size());
    const std::string table = ok("texelscope measure s.tif" + rare);
    for (const Row& row : csvRows(table.substr(table.find('\n') + 1))) {
        counts.at(std::stoul(row[1])) += std::stoi(row[4]);
    }
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
        const auto samples = frames[frame].samples<std::uint8_t>();
        EXPECT_EQ(counts[frame], std::count_if(samples.begin(), samples.end(),
                                               [](int sample) { return sample > 240; }));
    }
    ok("texelscope mask --like s.tif --labels -o labels.tif" + rare +
       "; texelscope regions s.tif -o rois.zip" + rare);
    EXPECT_EQ(ok("texelscope measure s.tif --regions labels.tif"), table);
    EXPECT_EQ(ok("texelscope measure s.tif --regions rois.zip --positions | cut -d, -f2,4-"),
              ok("texelscope measure s.tif" + rare + " | cut -d, -f2,4-"));
    EXPECT_EQ(column(ok("texelscope regions s.tif" + rare), "frame"), column(table, "frame"));
}

TEST_F(Objects, AProjectStoresThem) {
    folder.write("p.json", R"({"format": "texelscope-project", "version": 2, "image": "nuclei.tif",
                              "objects": "otsu:channel=0,min=50,holes=0", "pixelSize": "3nm"})");
    const std::string table = ok("texelscope measure nuclei.tif" + spec);
    EXPECT_EQ(ok("texelscope run p.json --images out | cut -d, -f2-"),
              ok("texelscope measure nuclei.tif" + spec + " | cut -d, -f2-"));
    EXPECT_EQ(io::openImage(folder / "out/nuclei.tif")->info().metadata.pixelSize,
              (PixelSize{3, 3, "nm"}));
    EXPECT_EQ(ok("texelscope measure nuclei.tif --regions p.json"), table);
    EXPECT_THAT(run("texelscope regions p.json").err, HasSubstr("objects"));
    ok("sed -i s/otsu/other/ p.json");
    EXPECT_THAT(fails(1, "texelscope run p.json"), AllOf(HasSubstr("p.json"), HasSubstr("other")));
}

TEST_F(Objects, MistakesAndGuessesAreNamed) {
    for (const std::string wrong :
         {"yen", "level", "otsu:value=1", "otsu:size=3", "otsu:min=-1", "otsu:min=5,max=4",
          "otsu:dark=2", "otsu:sigma=900", "otsu:min=1,min=2", "otsu:channel=0.5", "otsu:3"}) {
        EXPECT_THAT(fails(2, "texelscope measure nuclei.tif --objects " + wrong),
                    HasSubstr("objects: "));
    }
    EXPECT_THAT(fails(1, "texelscope measure nuclei.tif --objects otsu:channel=2"),
                AllOf(HasSubstr("nuclei.tif"), HasSubstr("0 to 1"), HasSubstr("GFP")));
    EXPECT_THAT(run("texelscope measure nuclei.tif --objects otsu").err, HasSubstr("channel=N"));
    EXPECT_THAT(run("texelscope measure nuclei.tif --objects level:value=9e9,channel=0").err,
                HasSubstr("no object"));
}

TEST_F(Objects, MillionsAreRefusedUntilMinDropsThem) {
    Image specks = Image::zeros({2002, 2002});
    for (int y = 0; y < 2002; y += 2) {
        for (int x = 0; x < 2002; x += 2) {
            specks.view().row<std::uint8_t>(y)[x] = 9;
        }
    }
    specks.view().row<std::uint8_t>(0)[1] = 9;
    save("specks.npy", specks);
    EXPECT_THAT(
        fails(1, "texelscope measure specks.npy --objects otsu"),
        AllOf(HasSubstr("1002000 objects"), HasSubstr("limit of 1000000"), HasSubstr("min")));
    EXPECT_THAT(column(ok("texelscope measure specks.npy --objects otsu:min=2"), "count"),
                ElementsAre("3"));
}

} // namespace
} // namespace txs::test

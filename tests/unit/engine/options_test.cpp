#include <gmock/gmock.h>

#include "engine/job/identity.hpp"

namespace txs::test {
namespace {

using engine::Face;
using engine::OptionTexts;
using testing::ElementsAre;

OptionTexts respelled(const OptionTexts& typed) {
    return engine::spellOptions(engine::parseOptions(typed));
}

TEST(Options, EachHasOneSpellingThatReadsBack) {
    // Flag, as it might be typed, and as it is spelt.
    const std::vector<std::array<std::string, 3>> samples{
        {"--frames", "0:10", ":10:1"},
        {"--difference", "true", ""},
        {"--no-orient", "true", ""},
        {"--axes", "nhw", "NHW"},
        {"--channel-files", "DAPI, GFP", "DAPI,GFP"},
        {"--level", "02", "2"},
        {"--nodata", "9.999e3", "9999"},
        {"--pixel-size", "0.50um", "0.5µm"},
        {"--max-pixels", "0100", "100"},
        {"--regions", "a b.json", "a b.json"},
        {"--objects", "otsu:min=20,sigma=1.0", "otsu:sigma=1,min=20"},
        {"--prepare", "gaussian:sigma=2.0", "gaussian:sigma=2"},
        {"--within", "Li: Holes=1, channel=01", "li:channel=1"},
        {"--per-region", "true", ""},
        {"--grow", "05", "5"},
        {"--ring", "3", "3"},
        {"--where", "5e1 <= Area", "area>=50"},
        {"--mask", "m.png", "m.png"},
        {"--positions", "true", ""},
        {"--select", "cat", "cat"},
        {"--rule", "coco", "coco"},
        {"--rescale", "true", ""},
        {"--fractions", "true", ""},
        {"--shapes", "xyxy", "xyxy"},
        {"--region-columns", "name,-,x,y", "name,-,x,y"},
        {"--ignore-folders", "true", ""},
        {"--filter", "sharpen:sigma=2.0,amount=3", "sharpen:amount=3,sigma=2"},
        {"--stage", "fragment", "fragment"},
        {"--projection", "stddev", "stddev"},
        {"--along", "inputs", "inputs"},
        {"--device", "gl:01", "gl:1"},
        {"--threads", "01", "1"},
        {"--texture-limit", "64", "64"},
        {"--columns", "Mean,P50", "mean,p50"},
        {"--ddof", "1", "1"},
        {"--background", "dark", "dark"},
        {"--baseline", ":", "0:"},
        {"--interval", ".50", "0.5"}};
    EXPECT_EQ(samples.size(), engine::optionTable().size()) << "a new option needs a sample here";
    for (const auto& [flag, typed, spelt] : samples) {
        const OptionTexts wanted{{{flag, {spelt}}}};
        EXPECT_EQ(respelled({{{flag, {typed}}}}).options, wanted.options);
        EXPECT_EQ(respelled(wanted).options, wanted.options);
    }
    EXPECT_TRUE(engine::spellOptions({}).options.empty());
}

TEST(Options, StoredSettingsAreSpeltAgainAndStepsKeepTheirOrder) {
    EXPECT_THAT(engine::respelt({"--select b", "--nodata 9999.0", "--select a", "--select b",
                                 "--rescale", "--filter invert", "--filter gaussian:sigma=2.0",
                                 "--regions of checksum 0a0b0c0d"}),
                ElementsAre("--nodata 9999", "--rescale", "--select a", "--select b",
                            "--filter invert", "--filter gaussian:sigma=2",
                            "--regions of checksum 0a0b0c0d"));
}

TEST(Options, EachFaceNamesThemInItsOwnWords) {
    const std::string message =
        "a--rule.png: no region is called 'x --rule y'; give --nodata none, or "
        "use --region-columns, as --nodata leaves none out";
    EXPECT_EQ(engine::inWordsOf(Face::Library, message),
              "a--rule.png: no region is called 'x --rule y'; give `nodata=none`, or "
              "use `region_columns`, as `nodata` leaves none out");
    EXPECT_EQ(engine::inWordsOf(Face::Viewer, "it's too small; use --rescale to scale them"),
              "it's too small; use “Rescale to fit” to scale them (see File › Reading options)");
    EXPECT_EQ(engine::inWordsOf(Face::Library, "use .tif, in the name or with --ext"), "use .tif");
    EXPECT_EQ(engine::inWordsOf(Face::Viewer, "with oiiotool --flatten"),
              "with oiiotool --flatten");
}

} // namespace
} // namespace txs::test

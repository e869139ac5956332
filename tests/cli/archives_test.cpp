#include <fmt/core.h>
#include <gmock/gmock.h>

#include "shell.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// GNU tar and Python make the archives.
class Archives : public Shell {
protected:
    /// NAME.tar, .tar.gz, .tar.zst and .zip, of these files in this order.
    void pack(const std::string& name, const std::string& files) const {
        ok("n=" + name + "; tar cf $n.tar " + files +
           "; gzip -k $n.tar; zstd -q $n.tar; python3 -m zipfile -c $n.zip $(tar tf $n.tar | "
           "cut -d / -f 1 | uniq)");
    }

    /// Of members that are copies of in/1.png.
    void packNames(const std::string& names) const {
        ok("python3 -c 'import io, tarfile, zipfile\n"
           "data = open(\"in/1.png\", \"rb\").read()\n"
           "with tarfile.open(\"a.tar\", \"w\") as t, zipfile.ZipFile(\"a.zip\", \"w\") as z:\n"
           "    for name in " +
           names +
           ":\n"
           "        info = tarfile.TarInfo(name); info.size = len(data)\n"
           "        t.addfile(info, io.BytesIO(data)); z.writestr(name, data)' 2> /dev/null");
    }

    /// 1.png to COUNT.png in this folder, each of noise that does not compress.
    std::string saveNoise(int count, int side = 40) const {
        std::string names;
        for (int number = 1; number <= count; ++number) {
            const std::string name = std::to_string(number) + ".png";
            save(name, randomImage({side, side}, static_cast<std::uint32_t>(number)));
            names += name + " ";
        }
        return names;
    }

    const Row kinds{"a.tar", "a.tar.gz", "a.tar.zst", "a.zip"};
};

TEST_F(Archives, AnArchiveIsAFolderInItsStoredOrder) {
    saveNoise(3);
    saveStack("s.tif", {300, 200, 1, SampleType::U16}, 5);
    ok("echo notes > notes.txt; cp 1.png ._1.png; echo '[[1,1],[30,2],[9,33]]' > z.json");
    pack("a", "3.png notes.txt s.tif ._1.png 1.png 2.png");
    for (const std::string how :
         {"sum", "sum --device gl", "measure --regions z.json -f median --threads 5"}) {
        const std::string expected = ok("texelscope " + how + " 3.png s.tif 1.png 2.png");
        for (const std::string& kind : kinds) {
            EXPECT_EQ(ok(fmt::format("texelscope {0} {1} | sed 's|^{1}/||'", how, kind)), expected)
                << how << kind;
        }
    }
    EXPECT_EQ(column(ok("cat a.tar.gz a.tar.gz > two.TGZ; texelscope sum two.TGZ"), "file").size(),
              16U);
}

TEST_F(Archives, NamesAreKeptInAnyLocale) {
    saveFrames("in", 1);
    const std::string deep = std::string(150, 'd') + "/x.png";
    packNames("[\"./a/./b.png\", \"zellkern ü 細胞.png\", \"" + deep + "\", \".git/c.png\"]");
    for (const std::string kind : {"a.tar", "a.zip"}) {
        EXPECT_EQ(column(ok("LC_ALL=C texelscope sum " + kind), "file"),
                  (Row{kind + "/a/b.png", kind + "/zellkern ü 細胞.png",
                       fmt::format("{}/{}", kind, deep)}));
    }
}

TEST_F(Archives, RegionsAreMatchedToMembersByName) {
    saveFrames("in", 2);
    folder.write("labels/1.txt", "0 0.5 0.5 0.5 0.5\n");
    folder.write("labels/2.txt", "3 0.5 0.5 0.25 0.25\n");
    ok("tar cf a.tar -C in 2.png 1.png");
    EXPECT_EQ(column(ok("texelscope measure a.tar --regions labels"), "region"), (Row{"3", "0"}));
}

TEST_F(Archives, InAFolderTheyNeedIncludeAndExcludeDropsInputs) {
    saveFrames("in", 4);
    ok("mkdir -p set/masks; cp in/1.png set; cp in/4.png set/masks\n"
       "tar cf set/a.TAR in/2.png in/3.png");
    const auto means = [&](const std::string& words) {
        return column(ok("texelscope sum " + words), "mean");
    };
    const Outcome plain = run("texelscope sum set");
    EXPECT_EQ(column(plain.out, "mean"), (Row{"1", "4"}));
    EXPECT_THAT(linesOf(plain.err), ElementsAre(HasSubstr("set/a.TAR: it is passed over")));
    EXPECT_EQ(means("set --include '*.tar'"), (Row{"2", "3"}));
    EXPECT_EQ(means("set --include '*.png'"), (Row{"1", "4"}));
    const std::string all = "set --include '*.tar' --include '*.png' ";
    EXPECT_EQ(means(all), (Row{"1", "2", "3", "4"}));
    EXPECT_EQ(means(all + "--exclude masks/ --exclude '2.*'"), (Row{"1", "3"}));
    EXPECT_EQ(means(all + "--exclude '*.tar/in' --shard 1/2"), Row{"4"});
    EXPECT_EQ(means("set in/2.png in/3.png --exclude 'set/*.*' --exclude 3.png"), (Row{"4", "2"}));
    EXPECT_EQ(means("set --exclude set --exclude '*.tar'"), (Row{"1", "4"}));
    EXPECT_EQ(means("in set/a.TAR in/1.png in/3.png --include '3.*'"), (Row{"3", "3", "3"}));
    EXPECT_EQ(means("set/a.TAR --include '*.tar'"), (Row{"2", "3"}));
    EXPECT_THAT(fails(1, "texelscope sum set --exclude '*'"), HasSubstr("--exclude"));
    folder.write("old.csv", "file,frame,channel\n");
    EXPECT_THAT(fails(1, "tar cf all.tar in; texelscope sum all.tar --exclude '*.png' -o old.csv"),
                HasSubstr("--exclude"));
    EXPECT_EQ(text("old.csv"), "file,frame,channel\n");
    for (const std::string input : {"in", "all.tar", "in/1.png"}) {
        EXPECT_THAT(fails(1, "texelscope sum --include '*.pgn' " + input), HasSubstr("--include"));
    }
}

TEST_F(Archives, ShardsCountMembersAsPositions) {
    saveFrames("in", 12);
    ok("tar cf a.tar in/{2..5}.png; tar czf b.tgz in/{7..11}.png; tar cf none.tar in/1.png");
    const std::string sum = "texelscope sum in/1.png a.tar in/6.png none.tar b.tgz in/12.png "
                            "--exclude 'none.tar/*' --shard ";
    EXPECT_EQ(column(ok(sum + "0/3"), "mean"), (Row{"1", "4", "7", "10"}));
    EXPECT_EQ(column(ok(sum + "1/3"), "mean"), (Row{"2", "5", "8", "11"}));
    EXPECT_EQ(column(ok(sum + "2/3"), "mean"), (Row{"3", "6", "9", "12"}));
}

TEST_F(Archives, AShardIsResumedWithinAMemberAndAcrossArchives) {
    saveFrames("in", 200);
    saveStack("s.npy", {8, 8}, 300);
    ok("tar cf a.tar in/{1..70}.png; tar czf b.tgz in/{71..74}.png s.npy in/{75..200}.png");
    const std::string command = "texelscope measure a.tar in/1.png b.tgz a.tar --shard 0/3";
    const std::string unbroken = ok(command);
    ASSERT_THAT(unbroken, HasSubstr("b.tgz/s.npy,299,"));
    std::size_t stops = 0;
    for (std::size_t kilobytes = 1; kilobytes * 1024 < unbroken.size(); ++kilobytes, ++stops) {
        fails(1, "ulimit -f " + std::to_string(kilobytes) + "; " + command + " -o t.csv --resume");
    }
    EXPECT_GT(stops, 10U);
    ok(command + " -o t.csv --resume");
    EXPECT_EQ(text("t.csv"), unbroken);

    fails(1, "rm t.csv; ulimit -f 4; " + command + " -o t.csv");
    ok("tar cf a.tar in/{101..170}.png");
    EXPECT_THAT(fails(0, command + " -o t.csv --resume"), HasSubstr("a.tar: changed"));
    EXPECT_EQ(text("t.csv"), ok(command));
}

TEST_F(Archives, NoNameLeadsAnOutputOutOfItsFolderOrOverAnother) {
    saveFrames("in", 1);
    packNames("[\"../up.png\", \"a/../../up.png\", \"" + folder / "root.png" +
              "\", \"sub/ok.png\", \"sub/ok.PNG\"]");
    for (const std::string kind : {"a.tar", "a.zip"}) {
        const Outcome outcome =
            run("rm -rf out; texelscope filter " + kind + " -f invert -o out --ext png");
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(linesOf(outcome.err),
                    ElementsAre(HasSubstr("/../up.png: its name could lead out"),
                                HasSubstr("lead out"), HasSubstr("out/sub/ok.png too"),
                                HasSubstr("3 of 5 inputs failed")));
        EXPECT_EQ(ok("find . -name '*.png' | sort"),
                  "./in/1.png\n./out/sub/ok.png\n./out" + folder / "root.png" + "\n");
        EXPECT_EQ(totalOf(load("out/sub/ok.png"), 0, {0, 0, 8, 8}), 64 * 254);
    }
    packNames("[\"in/1.png\"]");
    EXPECT_THAT(run("texelscope filter a.tar in/1.png -f invert -o .").err,
                HasSubstr("in/1.png: this would write over"));
    EXPECT_EQ(totalOf(load("in/1.png"), 0, {0, 0, 8, 8}), 64);
}

TEST_F(Archives, ACutArchiveKeepsItsEarlyRowsAndFails) {
    const std::string names = saveNoise(40, 120);
    pack("a", names);
    const Row sums = column(ok("texelscope sum " + names), "sum");
    for (const std::string& kind : kinds) {
        for (const std::string size : {"400000", "-10"}) {
            // The last bytes of a plain tar are padding, so it is cut between two members instead.
            const std::string to =
                kind == "a.tar" && size == "-10"
                    ? "$((512 * $(tar tRf a.tar | awk '/ 31.png/ {print $2+0}')))"
                    : size;
            const std::string cut = "cut" + kind;
            const Outcome outcome = run(fmt::format(
                "cp {0} {1}; truncate -s {2} {1}; texelscope sum {1} 1.png", kind, cut, to));
            EXPECT_EQ(outcome.status, 1) << kind << size;
            EXPECT_THAT(linesOf(outcome.err),
                        ElementsAre(AllOf(HasSubstr(cut + ": "), HasSubstr("cut short")),
                                    HasSubstr("1 of ")));
            Row found = column(outcome.out, "sum");
            ASSERT_GT(found.size(), 20U) << kind << size;
            EXPECT_EQ(found.back(), sums[0]);
            found.pop_back();
            EXPECT_TRUE(std::equal(found.begin(), found.end(), sums.begin())) << kind << size;
            EXPECT_EQ(run("texelscope sum --shard 1/50 " + cut).status, 1) << kind << size;
        }
    }
}

TEST_F(Archives, AFlippedBitIsNeverSilent) {
    // Raw samples, which only the archive's checksum covers.
    save("1.pgm", randomImage({300, 300}, 1));
    pack("a", "1.pgm");
    for (const std::string kind : {"a.tar.gz", "a.tar.zst", "a.zip"}) {
        std::string bytes = text(kind);
        bytes[bytes.size() / 2] ^= 1;
        folder.write(kind, bytes);
        const Outcome outcome = run("texelscope sum " + kind);
        EXPECT_EQ(outcome.status, 1) << kind;
        EXPECT_THAT(outcome.err, HasSubstr(kind));
    }
}

TEST_F(Archives, AMemberPastTheLimitIsRefusedUnlessItLiesInAPlainTar) {
    saveFrames("in", 1);
    ok("cp in/1.png .; echo 'P5 8192 8193 255' > big.pgm; truncate -s +$((8192 * 8193)) big.pgm");
    pack("a", "big.pgm 1.png");
    EXPECT_EQ(column(ok("texelscope sum a.tar"), "count"), (Row{"67117056", "64"}));
    for (const std::string kind : {"a.tar.gz", "a.tar.zst", "a.zip"}) {
        const Outcome outcome = run("texelscope sum " + kind);
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, AllOf(HasSubstr(kind + "/big.pgm: "), HasSubstr("64 MiB")));
        EXPECT_EQ(column(outcome.out, "count"), Row{"64"});
    }
    // A zip that claims 100 bytes for it.
    std::string zip = text("a.zip");
    for (const std::size_t at : {std::size_t{22}, zip.find("PK\1\2") + 24}) {
        zip.replace(at, 4, std::string("d\0\0\0", 4));
    }
    folder.write("a.zip", zip);
    const Outcome outcome = run("texelscope sum a.zip");
    EXPECT_THAT(outcome.err, HasSubstr("a.zip/big.pgm: "));
    EXPECT_EQ(column(outcome.out, "count"), Row{"64"});
}

TEST_F(Archives, NamesAreTheStoredOnes) {
    const std::string files = sourcePath("tests/cli/files/archives/");
    ok("cp '" + files + "'* .");
    const std::string table = ok("texelscope measure cp437.zip --regions coco-names.json -f gray");
    EXPECT_EQ(column(table, "file"), (Row{"cp437.zip/Müller.png", "cp437.zip/Möller.png"}));
    EXPECT_EQ(column(table, "count"), (Row{"2", "4"}));
    EXPECT_EQ(column(ok("texelscope sum bad-name.zip"), "file"),
              (Row{"bad-name.zip/a.png", "bad-name.zip/\xE9\xE9.png", "bad-name.zip/c.png"}));

    saveFrames("in", 1);
    packNames(R"(["cafe\u0301.png", "caf\u00e9.png", "\U0001F52C.png"])");
    for (const std::string kind : {"a.tar", "a.zip"}) {
        EXPECT_EQ(
            column(ok("texelscope sum " + kind), "file"),
            (Row{kind + "/cafe\u0301.png", kind + "/caf\u00e9.png", kind + "/\U0001F52C.png"}));
    }
}

TEST_F(Archives, ADamagedNameLosesNoMemberInSilence) {
    pack("a", saveNoise(3));
    const std::string zip = text("a.zip");
    // The name is stored twice: in the member's own header, and in the directory.
    for (const std::size_t at : {zip.find("2.png"), zip.rfind("2.png")}) {
        folder.write("a.zip", std::string(zip).replace(at + 2, 1, "q"));
        const Outcome outcome = run("texelscope sum a.zip");
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, AllOf(HasSubstr("a.zip/2."), HasSubstr("two names")));
        EXPECT_EQ(column(outcome.out, "file"), (Row{"a.zip/1.png", "a.zip/3.png"}));
    }
}

TEST_F(Archives, MoreZerosThanPaddingAreDamage) {
    const std::string names = saveNoise(30);
    pack("a", names);
    const std::string tar = text("a.tar");
    const std::size_t from = tar.find(std::string("4.png\0", 6));
    for (const std::size_t to : {tar.size(), tar.find("20.png")}) {
        folder.write("holed.tar", std::string(tar).replace(from, to - from, to - from, '\0'));
        const Outcome outcome = run("texelscope sum holed.tar");
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, HasSubstr("all zeros"));
        EXPECT_EQ(column(outcome.out, "file").size(), 3U);
    }
    for (const std::string blocks : {"1", "20", "256", "2048"}) {
        ok("tar -b " + blocks + " -cf b.tar 1.png; cat b.tar b.tar > two.tar");
        EXPECT_EQ(column(ok("texelscope sum two.tar"), "file").size(), 2U) << blocks;
    }
}

TEST_F(Archives, OfAMemberThatWasUpdatedOnlyTheNewestCounts) {
    saveFrames("in", 4);
    const std::string deep = "set/" + std::string(120, 'd');
    for (const std::string format : {"gnu", "posix"}) {
        for (const std::string& place : {std::string("set"), deep}) {
            ok(fmt::format("rm -rf set; mkdir -p {1}; cp in/[123].png {1}; t='tar --format={0}'\n"
                           "$t -cf a.tar ./{1}/[123].png; cp in/4.png {1}/1.png\n"
                           "$t -rf a.tar {1}/1.png; gzip -kf a.tar",
                           format, place));
            for (const std::string kind : {"a.tar", "a.tar.gz"}) {
                EXPECT_EQ(column(ok("texelscope sum " + kind), "mean"), (Row{"2", "3", "4"}));
                EXPECT_EQ(column(ok("texelscope sum --shard 0/2 " + kind), "mean"),
                          (Row{"2", "4"}));
            }
        }
    }
    ok("cd in; python3 -W ignore -c 'import zipfile\n"
       "with zipfile.ZipFile(\"../a.zip\", \"w\") as z:\n"
       "    z.write(\"1.png\"); z.write(\"2.png\"); z.write(\"4.png\", \"1.png\")'");
    EXPECT_EQ(column(ok("texelscope sum a.zip"), "mean"), (Row{"2", "4"}));

    save("noise.pgm", randomImage({1100, 1000}, 1));
    EXPECT_THAT(run("tar cf big.tar in/1.png noise.pgm; tar rf big.tar in/1.png; gzip big.tar\n"
                    "texelscope sum big.tar.gz")
                    .err,
                AllOf(HasSubstr("in/1.png: an older version"), HasSubstr("1 of 3")));
}

TEST_F(Archives, WhatCannotBeReadIsNamed) {
    saveFrames("in", 1);
    ok("cp in/1.png .; ln 1.png hard.png; ln -s 1.png soft.png; echo words > bad.png\n"
       "tar cf a.tar 1.png hard.png soft.png bad.png; seq 999 > text.tar; tar cf none.tar "
       "text.tar");
    EXPECT_THAT(linesOf(run("texelscope sum a.tar text.tar none.tar gone.zip").err),
                ElementsAre(HasSubstr("a.tar/hard.png: a link"),
                            HasSubstr("a.tar/soft.png: a link"),
                            HasSubstr("a.tar/bad.png: not an image"),
                            HasSubstr("text.tar: not a tar or zip"),
                            HasSubstr("none.tar: the archive holds no file"),
                            HasSubstr("gone.zip: cannot read"), HasSubstr("6 of 7 inputs failed")));
}

TEST_F(Archives, TheirLibraryIsLoadedOnFirstUse) {
    saveFrames("in", 1);
    ok("tar cf a.tar in; mkdir -p alone/bin; cp \"$(command -v texelscope)\" alone/bin");
    const std::string loads = "LD_DEBUG=files texelscope sum 2>&1 ";
    EXPECT_THAT(ok(loads + "in"), testing::Not(HasSubstr("libarchive")));
    EXPECT_THAT(ok(loads + "a.tar"), HasSubstr("libarchive"));
    EXPECT_THAT(fails(1, "alone/bin/texelscope sum a.tar"),
                AllOf(HasSubstr("a.tar: "), HasSubstr("install libarchive13")));
}

} // namespace
} // namespace txs::test

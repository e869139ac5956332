#include <algorithm>
#include <cctype>

#include <glob.h>
#include <gmock/gmock.h>

#include "shell.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

const Row commandNames{"view",  "sum",   "measure", "summary", "projection", "columns", "filter",
                       "fill",  "mask",  "run",     "regions", "devices",    "filters", "finders",
                       "check", "bench", "profile", "figure",  "compare",    "overlap"};

/// The files that the manual's examples take for granted.
class Examples : public Shell {
protected:
    void SetUp() override {
        const Image photo = randomImage({640, 480, 3}, 1);
        save("photo.png", photo);
        save("photo.jpg", photo);
        save("slide.tif", photo);
        ok("mkdir frames; for n in 1 2 3 4 5 6; do cp photo.png frames/frame$n.png; done");
        ok("mkdir nuclei; for n in 1 2; do cp '" + sourcePath("tests/cli/files/nuclei.tif") +
           "' nuclei/well$n.tif; done");
        saveStack("stack.tif", {640, 480, 1, SampleType::U16}, 5);
        folder.write("zones.json", "[[[40,40],[300,60],[280,220],[60,200]],"
                                   " [[350,250],[600,280],[480,440]]]");
        // A window would wait for its user, so the viewer is told to take a picture and leave.
        tools_.write("texelscope", "#!/bin/bash\nreal='" + buildPath("texelscope") + "'\n" + R"(
case $1 in
sum | measure | filter | fill | mask | run | regions | devices | filters | check | bench | \
    summary | projection | profile | figure | compare | overlap | columns | finders | \
    help | --help | --version) exec "$real" "$@" ;;
esac
[[ $* == *--screenshot* ]] || set -- "$@" --screenshot "$XDG_STATE_HOME/window.png"
)" + viewerLine);
        ok("chmod +x '" + tools_ / "texelscope" + "'");
    }

    Outcome runExample(const std::string& script) const {
        return run("export PATH='" + tools_.path() + "':$PATH\n" +
                   "export {HOME,XDG_CONFIG_HOME,XDG_STATE_HOME,XDG_DATA_HOME}='" + tools_.path() +
                   "'\n" + "export XDG_CACHE_HOME='" + buildPath("cache") + "'\n" + script);
    }

private:
#ifdef TEXELSCOPE_BUILD_VIEWER
    static constexpr const char* viewerLine = R"([[ -z $DISPLAY ]] || exec "$real" "$@"
exec xvfb-run -a -s '-screen 0 1920x1080x24' "$real" "$@")";
#else
    static constexpr const char* viewerLine = R"(echo "this build has no viewer: skipped" >&2)";
#endif
    TempFolder tools_;
};

Row manualPages() {
    Row pages;
    for (const char* pattern : {"README.md", "docs/*.md", "docs/*/*.md"}) {
        glob_t found{};
        ::glob(sourcePath(pattern).c_str(), 0, nullptr, &found);
        for (std::size_t i = 0; i < found.gl_pathc; ++i) {
            if (slurp(found.gl_pathv[i]).find("```sh\n") != std::string::npos) {
                pages.emplace_back(found.gl_pathv[i] + sourcePath("").size());
            }
        }
        ::globfree(&found);
    }
    return pages;
}

Row shellBlocks(const std::string& page) {
    Row blocks;
    std::size_t indent = std::string::npos;
    for (const std::string& line : linesOf(slurp(sourcePath(page)))) {
        if (indent == std::string::npos && line.ends_with("```sh")) {
            indent = line.find('`');
            blocks.emplace_back();
        } else if (line.ends_with("```")) {
            indent = std::string::npos;
        } else if (indent != std::string::npos) {
            blocks.back().append(line, std::min(indent, line.size())) += '\n';
        }
    }
    return blocks;
}

class Manual : public Examples, public testing::WithParamInterface<std::string> {};

INSTANTIATE_TEST_SUITE_P(Page, Manual, testing::ValuesIn(manualPages()), [](const auto& test) {
    std::string name = test.param;
    std::replace_if(
        name.begin(), name.end(), [](char letter) { return std::isalnum(letter) == 0; }, '_');
    return name;
});

/// The blocks of one page share a folder, in order.
TEST_P(Manual, EveryShellBlockRuns) {
    for (const std::string& block : shellBlocks(GetParam())) {
        const Outcome outcome = runExample(block);
        EXPECT_EQ(outcome.status, 0) << block << outcome.err;
    }
}

TEST_F(Examples, TheParallelRecipeGivesTheRowsOfOneRun) {
    const Row blocks = shellBlocks("docs/batches.md");
    const auto recipe = std::find_if(blocks.begin(), blocks.end(), [](const std::string& block) {
        return block.find("parallel ") != std::string::npos;
    });
    ASSERT_NE(recipe, blocks.end());
    ASSERT_EQ(runExample(*recipe).status, 0);
    const Row single = linesOf(ok("texelscope measure frames --regions zones.json"));
    EXPECT_EQ(single.size(), 1U + 6 * 2 * 3);
    EXPECT_THAT(linesOf(text("all.csv")), testing::UnorderedElementsAreArray(single));
}

TEST_F(Examples, EachCommandsHelpEndsWithAnExampleThatRuns) {
    ok("texelscope regions zones.json -o project.json");
    const std::string overall = ok("texelscope --help");
    for (const std::string& name : commandNames) {
        EXPECT_THAT(overall, testing::HasSubstr("\n  " + name + " "));
        const std::string example = linesOf(ok("texelscope " + name + " --help")).back();
        ASSERT_THAT(example, testing::StartsWith("  texelscope " + name));
        const Outcome outcome = runExample(example + (name == "check" ? " --only tiles" : ""));
        EXPECT_EQ(outcome.status, 0) << example << "\n" << outcome.err;
    }
}

class Reference : public Shell {
protected:
    /// What Bash offers for the last word.
    Row completions(const std::string& words) const {
        return linesOf(ok("source <(texelscope --completion); COMP_WORDS=(texelscope " + words +
                          R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_texelscope; for word in "${COMPREPLY[@]}"; do echo "$word"; done)"));
    }
};

TEST_F(Reference, TheCompletionOffersCommandsValuesAndElseFiles) {
    EXPECT_EQ(completions("su"), (Row{"sum", "summary"}));
    EXPECT_EQ(completions("--ver"), Row{"--version"});
    EXPECT_EQ(completions("measure a.png --rule c"), (Row{"center", "coco"}));
    EXPECT_EQ(completions("filter a.png -f ga"), (Row{"gamma", "gaussian"}));
    EXPECT_EQ(completions("a.png --device c"), (Row{"cpu", "cuda"}));
    EXPECT_EQ(completions("sum -o ''"), Row{});
}

TEST_F(Reference, HelpListsTheDevices) {
    for (const std::string name : {"sum", "check", "bench"}) {
        EXPECT_THAT(ok("texelscope " + name + " --help"), testing::HasSubstr(" cpu, gl"));
    }
}

TEST_F(Reference, EveryFlagIsInTheManPageAndTheCompletion) {
    const std::string manPage = ok("texelscope --man | sed 's/\\\\-/-/g'");
    for (const std::string& name : commandNames) {
        const Row flags = linesOf(ok("{ texelscope " + name +
                                     " --help; echo '  --help'; } | "
                                     "sed -nE 's/^  (-[a-z], )?(--[a-z-]+).*/\\2/p'"));
        const Row offered = completions(name + " --");
        EXPECT_THAT(offered, testing::UnorderedElementsAreArray(flags)) << name;
        EXPECT_THAT(manPage, testing::HasSubstr("\n.SS " + name)) << name;
        for (const std::string& flag : flags) {
            EXPECT_TRUE(testing::Value(manPage, testing::ContainsRegex(flag + "[^a-z-]"))) << flag;
        }
    }
}

} // namespace
} // namespace txs::test

#include "engine/batch/outputs.hpp"

#include <algorithm>
#include <fstream>
#include <set>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/file_ledger.hpp"
#include "io/paths.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"
#include "io/video/video_file.hpp"

namespace txs::engine {
namespace {

/// The outputs that exist already.
struct Replaced {
    bool any = false;
    /// By their inputs.
    std::vector<std::size_t> images;
    std::set<io::FileIdentity> imageFolders;

    bool add(const std::string& path) {
        const bool exists = io::fileStatus(path).kind == io::FileKind::File;
        any = any || exists;
        return exists;
    }
};

/// Asks once for a run of files in one folder.
class FolderIdentities {
public:
    io::FileIdentity of(const std::string& file) {
        if (std::string folder = io::folderOf(file); folder != last_) {
            identity_ = io::fileStatus(folder).identity;
            last_ = std::move(folder);
        }
        return identity_;
    }

private:
    std::string last_;
    io::FileIdentity identity_;
};

std::string outputOfEntry(const Job& job, std::size_t entry) {
    return outputPath(job, job.inputs->named(entry));
}

void checkImageNames(const Job& job, Replaced& replaced) {
    // Hashes, so that a million names need not be held twice.
    std::vector<std::pair<std::size_t, std::size_t>> hashed;
    FolderIdentities folders;
    for (std::size_t input = 0; input < job.inputs->size(); ++input) {
        if (job.inputs->problem(input).empty() && !job.inputs->isArchive(input)) {
            const std::string path = outputOfEntry(job, input);
            hashed.emplace_back(std::hash<std::string>{}(path), input);
            if (replaced.add(path)) {
                replaced.images.push_back(input);
                replaced.imageFolders.insert(folders.of(path));
            }
        }
    }
    std::sort(hashed.begin(), hashed.end());
    for (std::size_t at = 1; at < hashed.size(); ++at) {
        const auto [hash, second] = hashed[at];
        const auto [earlierHash, first] = hashed[at - 1];
        if (hash == earlierHash && outputOfEntry(job, first) == outputOfEntry(job, second)) {
            throw FileError(outputOfEntry(job, first),
                            fmt::format("both {} and {} would be written here; rename one, or give "
                                        "a folder that holds both",
                                        job.inputs->path(first), job.inputs->path(second)));
        }
    }
}

/// An input may draw on the files beside it, as one of an OME set does. Where an image would
/// replace such a file, the input is opened now, since its turn could come too late.
void markInputs(const Job& job, const Replaced& replaced) {
    io::ReadOptions quiet = job.read;
    quiet.warn = nullptr;
    FolderIdentities folders;
    for (std::size_t input = 0; input < job.inputs->size(); ++input) {
        const std::string path = job.inputs->path(input);
        const io::FileStatus file = io::fileStatus(path);
        io::markAsRead(file);
        try {
            if (file.kind == io::FileKind::File &&
                replaced.imageFolders.contains(folders.of(path))) {
                io::openImage(path, quiet);
            }
        } catch (const Error&) {
            continue; // The batch reports it in its turn.
        }
    }
}

std::string startOfFile(const std::string& path) {
    std::string start(4096, '\0');
    std::ifstream file(path, std::ios::binary);
    file.read(start.data(), static_cast<std::streamsize>(start.size()));
    start.resize(static_cast<std::size_t>(file.gcount()));
    return start;
}

} // namespace

std::string outputPath(const Job& job, const Input& input) {
    const ImageOutput& output = *job.images;
    if (!output.folder) {
        return output.path;
    }
    std::string relative(input.relativePath());
    if (relative.starts_with("../") || relative.find("/../") != std::string::npos) {
        throw FileError(input.path, "its name could lead out of the output folder, so it is not "
                                    "written; pack it under a name without \"..\"");
    }
    // A mask must lose nothing, so it keeps only the formats that stacks come in.
    const bool renamed =
        job.masks ? !io::isAnyOf(io::extensionOf(relative), {".tif", ".tiff", ".npy", ".png"})
                  : output.exact && io::isLossyPath(relative);
    if (!output.extension.empty() || renamed) {
        const char* lossless = !io::hasVideoExtension(relative) ? ".png"
                               : job.masks                      ? ".tif"
                                                                : ".mkv";
        relative.resize(relative.size() - io::extensionOf(relative).size());
        relative += output.extension.empty() ? lossless : output.extension;
    }
    return output.path + (output.path.ends_with('/') ? "" : "/") + relative;
}

void checkOutputs(const Job& job, const std::vector<std::string>& others) {
    std::vector<std::string> named = others;
    Replaced replaced;
    if (job.images && makesOnePicture(job) && !job.images->folder) {
        named.push_back(job.images->path);
    } else if (job.images) {
        checkImageNames(job, replaced);
    }
    for (const std::string& path : named) {
        replaced.add(path);
    }
    // Only an output that exists can be an input.
    if (job.inputs && (replaced.any || (job.images && job.inputs->hasArchives()))) {
        markInputs(job, replaced);
    }
    for (const std::string& path : named) {
        io::refuseIfRead(path);
    }
    for (const std::size_t input : replaced.images) {
        io::refuseIfRead(outputOfEntry(job, input));
    }
}

bool isResultTable(const std::string& path) {
    const std::string start = startOfFile(path);
    return start.starts_with("file,frame,") || start.starts_with(R"({"file":)") ||
           start.starts_with("region,type,channel,") || start.starts_with(R"({"region":)");
}

void refuseTextOverImage(const std::string& path) {
    if (io::fileStatus(path).kind != io::FileKind::File || isResultTable(path)) {
        return;
    }
    const std::string start = startOfFile(path);
    const bool image =
        io::hasImageExtension(path) || io::hasVideoExtension(path) || io::isRawMaskPath(path);
    if ((image && !start.empty()) || io::looksLikeImage(start) ||
        (start.find('\0') != std::string::npos && !io::isUtf16(start))) {
        throw FileError(path, "this would write over an image or other data with text; choose "
                              "another output, or remove the file first");
    }
}

} // namespace txs::engine

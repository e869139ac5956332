#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "engine/job.hpp"
#include "engine/posix_files.hpp"

namespace txs::engine {

/// Where the job writes this input's frames.
std::string outputPath(const Job& job, std::size_t input);

/// Keeps a command from writing over what it reads, under any name or link.
/// Add the outputs, then check the inputs. Every refusal is a FileError.
class OverwriteGuard {
public:
    void addOutput(const std::string& path);
    /// The job's images. Refuses two with one name.
    void addOutputs(const Job& job);

    /// If not, there is nothing to check.
    [[nodiscard]] bool replacesFiles() const { return !existing_.empty(); }
    void checkInput(const std::string& path) const;
    void checkInputs(const InputList& inputs) const;

private:
    /// Only the outputs that exist already can be inputs.
    std::map<FileIdentity, std::string> existing_;
};

} // namespace txs::engine

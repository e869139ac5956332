#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/job/job.hpp"

namespace txs::engine {

/// Whether all its inputs are projected into one.
inline bool makesOnePicture(const Job& job) {
    return job.projection && job.projection->ofAllInputs;
}

/// Where the job writes this input's frames. Throws FileError if a member's name would lead out
/// of the folder.
std::string outputPath(const Job& job, const Input& input);

/// Before any work: throws FileError if two of the job's images have one name, or if one of them
/// or of the `others` is an input or a file that has been read, under any name or link.
/// The members of archives are checked in their turn.
void checkOutputs(const Job& job, const std::vector<std::string>& others = {});

/// Throws FileError if there is an image at the path, or another file that is not text. That is
/// how `-o *.png` ends.
void refuseTextOverImage(const std::string& path);

/// Whether the file starts as a batch's table does. Looking does not count as reading.
bool isResultTable(const std::string& path);

} // namespace txs::engine

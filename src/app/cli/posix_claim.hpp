#pragma once

#include <string>

#include "engine/job/job.hpp"

namespace txs::cli {

/// While it lives, no other run starts to write any of a job's images. Runs that write other names
/// share the folder, as shards do. Each keeps a locked list of its names in a hidden folder there.
class OutputClaim {
public:
    /// The job's inputs are not yet sharded. Throws FileError if another run has one of the names.
    /// Where no list can be kept, the job goes ahead without one.
    OutputClaim(const engine::Job& job, const engine::Shard& shard);
    ~OutputClaim();
    OutputClaim(const OutputClaim&) = delete;
    OutputClaim& operator=(const OutputClaim&) = delete;

private:
    std::string lists_;
    /// The folder of images, if it was made for the list.
    std::string made_;
    std::string path_;
    int descriptor_ = -1;
};

} // namespace txs::cli

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/timeline.hpp"
#include "io/image/image_file.hpp"
#include "io/regions/region_file.hpp"
#include "viewer/background/work_device.hpp"

namespace txs::viewer {

struct ViewerOptions {
    /// Images, stacks, folders or a project. With none, an empty window says what to do.
    std::vector<std::string> inputs{};
    /// Open a generated picture with a region on it.
    bool sample = false;
    std::string regions{};
    /// Opened if it exists, and saved to without a dialog.
    std::string project{};
    /// Write the whole window here once the results are in, then exit.
    std::string screenshot{};
    /// Also gets every stage. May be null.
    Timeline* timeline = nullptr;
    std::optional<Size> windowSize{};
    io::ReadOptions read{};
    io::RegionOptions regionOptions{};
    WorkDevice device{};
    int threads = 0;
    /// Lowers the driver's texture size. 0 keeps it.
    int textureLimit = 0;
    RegionRecipe regionRecipe{};
    /// An image, a stack or a folder to be side B.
    std::string compare{};
    std::string mask{};
    /// A file or a folder of regions to be side B.
    std::string found{};
    /// Of the frame of a shader that reads none.
    Size shaderSize{800, 450};
};

/// Returns the exit status. Throws Error if no window can be opened.
int run(const ViewerOptions& options);

} // namespace txs::viewer

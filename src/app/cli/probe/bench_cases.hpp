#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "core/filter_plan.hpp"
#include "core/region.hpp"
#include "engine/backend.hpp"

namespace txs::cli {

/// What every device is timed on.
struct BenchWorkload {
    explicit BenchWorkload(const ImageFormat& format);

    Image image;
    /// Each built-in filter's text and plan.
    std::vector<std::pair<std::string, std::vector<FilterPlan>>> filters;
    Region star;
    Region outline;
    Region whole;
    /// 500x500, or what fits.
    Rect square;

    static constexpr ImageFormat smallFrame{64, 64, 1, SampleType::U8};
};

struct BenchCase {
    std::string name{};
    /// Its time is that of the stages that `run` records whose names start with this.
    std::string stage{};
    std::function<void()> run{};
    /// Its rate is set against that of uploads, not of copies.
    bool againstUpload = false;
};

/// One device's cases, and its yardsticks in bytes a second.
struct BenchSuite {
    std::vector<BenchCase> cases{};
    /// Read plus written.
    double copyBandwidth = 0;
    std::function<double()> measureUploadRate{};
};

/// Each calls `use` on the device's own thread. The backend has a timeline.
void withCpuSuite(engine::Backend& backend, const BenchWorkload& workload,
                  const std::function<void(const BenchSuite&)>& use);
void withGlSuite(engine::Backend& backend, const BenchWorkload& workload,
                 const std::function<void(const BenchSuite&)>& use);

/// On all of the pool's threads, at most `run` bytes in one memcpy.
void copyInParallel(std::byte* to, const std::byte* from, std::size_t bytes, ThreadPool& pool,
                    std::size_t run);
/// The seconds of the quickest of a few runs.
double quickestOf(const std::function<void()>& work);

} // namespace txs::cli

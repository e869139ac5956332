#include <array>
#include <optional>

#include <fmt/core.h>

#include "cli/probe/bench_cases.hpp"
#include "cli/probe/samples.hpp"
#include "engine/gl_thread.hpp"
#include "gl/bandwidth.hpp"
#include "gl/filter.hpp"
#include "gl/frame_batch.hpp"
#include "gl/measure.hpp"
#include "gl/paint.hpp"
#include "gl/rasterize.hpp"
#include "gl/sum.hpp"
#include "gl/transfer.hpp"

namespace txs::cli {
namespace {

/// Sums small frames from ordinary memory, with several batches in flight.
class BatchStream {
public:
    BatchStream(gl::Device& device, ImageView source, ThreadPool& pool)
        : device_(device), source_(source), pool_(pool),
          frames_(std::min<std::size_t>(source.format.bytes() / small.bytes(), 4096)) {}

    [[nodiscard]] bool possible() const { return frames_ > 0; }

    void run(Timeline* timeline) {
        constexpr std::size_t rounds = 12;
        const std::size_t bytes = frames_ * small.bytes();
        std::array<std::optional<gl::Pending<std::vector<ChannelStatistics>>>, 3> pending;
        while (batches_.size() < pending.size()) {
            batches_.push_back(std::make_unique<gl::FrameBatch>(device_, bytes));
        }
        const CpuStage stage(timeline, "batch", rounds * bytes);
        for (std::size_t round = 0; round < rounds + pending.size(); ++round) {
            const std::size_t slot = round % pending.size();
            if (pending[slot]) {
                pending[slot]->get();
                pending[slot].reset();
            }
            if (round < rounds) {
                copyInParallel(batches_[slot]->memory().data(), source_.data, bytes, pool_, bytes);
                pending[slot] = batches_[slot]->measure(small, frames_, Detail::SumOnly);
            }
        }
    }

private:
    static constexpr ImageFormat small = BenchWorkload::smallFrame;

    gl::Device& device_;
    ImageView source_;
    ThreadPool& pool_;
    std::size_t frames_;
    std::vector<std::unique_ptr<gl::FrameBatch>> batches_;
};

/// The cases, and the textures that stay on the GPU between their runs.
class GlSuite : public BenchSuite {
public:
    GlSuite(gl::Device& device, engine::Backend& backend, const BenchWorkload& workload)
        : device_(device), workload_(workload), image_(gl::upload(device, workload.image.view())),
          canvas_(gl::upload(device, workload.image.view())),
          stream_(device, workload.image.view(), backend.pool()) {
        copyBandwidth = gl::measureCopyBandwidth(device);
        measureUploadRate = [this] { return gl::measureUploadBandwidth(device_); };
        add("upload", "upload", [this] { gl::upload(device_, workload_.image.view()); });
        add("download", "download", [this] { gl::download(device_, image_, downloaded_); });
        addFilters();
        addSums();
        addRegions();
        if (stream_.possible()) {
            add("batch of 64x64 frames", "batch",
                [this, &backend] { stream_.run(backend.timeline()); });
            cases.back().againstUpload = true;
        }
        device.finish();
    }

private:
    void add(std::string name, std::string stage, std::function<void()> work) {
        cases.push_back({std::move(name), std::move(stage), [this, work = std::move(work)] {
                             work();
                             device_.finish();
                         }});
    }

    void addFilters() {
        for (const auto& filter : workload_.filters) {
            for (const Stage stage : {Stage::Fragment, Stage::Compute}) {
                add(fmt::format("filter {} {}", filter.first, toString(stage)), "filter",
                    [this, &filter, stage] { gl::filter(device_, image_, filter.second, stage); });
            }
        }
    }

    void addSums() {
        for (int index = 0; index < sumMethodCount; ++index) {
            const auto method = static_cast<SumMethod>(index);
            if (method != SumMethod::Atomic || image_.format.type != SampleType::F32) {
                add(fmt::format("sum {}", toString(method)), "reduce",
                    [this, method] { gl::sum(device_, image_, {.method = method}).get(); });
            }
        }
        add("statistics", "reduce", [this] { gl::measure(device_, image_, Detail::Full).get(); });
    }

    gl::GpuMasks maskOf(const Region& region) {
        return gl::rasterize(device_, {&region, 1}, image_.format.size());
    }

    void addRegions() {
        add("mask star", "mask", [this] { maskOf(workload_.star); });
        add("mask outline", "mask", [this] { maskOf(workload_.outline); });
        const gl::GpuMasks star = maskOf(workload_.star);
        add("statistics in star", "reduce",
            [this, star] { gl::measure(device_, image_, star).get(); });
        const auto addFill = [this](std::string name, const gl::GpuMasks& masks) {
            add(std::move(name), "fill", [this, masks] { gl::fill(device_, canvas_, masks, {}); });
        };
        const Rect& square = workload_.square;
        addFill("fill star", star);
        addFill("fill whole frame", maskOf(workload_.whole));
        addFill(fmt::format("fill {}x{}", square.width, square.height), maskOf(boxRegion(square)));
    }

    gl::Device& device_;
    const BenchWorkload& workload_;
    gl::GpuImage image_;
    /// Fills draw on this one.
    gl::GpuImage canvas_;
    Image downloaded_;
    BatchStream stream_;
};

} // namespace

void withGlSuite(engine::Backend& backend, const BenchWorkload& workload,
                 const std::function<void(const BenchSuite&)>& use) {
    backend.gl()->call([&](gl::Device& device) { use(GlSuite(device, backend, workload)); });
}

} // namespace txs::cli

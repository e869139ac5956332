#pragma once

#include <optional>

#include "core/statistics.hpp"
#include "device/values.hpp"
#include "document/display.hpp"
#include "document/document.hpp"
#include "document/levels.hpp"
#include "engine/picture/stages.hpp"
#include "gl/textures.hpp"
#include "measures/catalogue.hpp"
#include "viewer/background/comparison.hpp"
#include "viewer/background/frame.hpp"
#include "viewer/background/large/sharpened.hpp"
#include "viewer/background/pass_findings.hpp"
#include "viewer/background/work_device.hpp"

namespace txs::viewer {

struct ExactFigures;
struct FoundObjects;
struct ObjectLayers;
struct ObjectFigures;
struct LineProfile;
struct FrameScore;
struct ScoreSubject;
struct PreparedPicture;

/// What is shown of objects, besides their outlines and their table.
struct ObjectView {
    /// In place of the frame.
    bool showsPrepared = false;
    /// The one whose histogram is wanted, if any. The objects that are dropped then show too.
    std::string spreadColumn{};
    bool operator==(const ObjectView&) const = default;
};

/// All that the window wants computed.
struct Request {
    std::shared_ptr<const Frame> frame{};
    document::ItemList items{};
    /// With the sources of its shaders.
    Recipe recipe{};
    WorkDevice device{};
    /// Each region has its statistics, and whatever else these need.
    measures::Columns columns{};
    /// 0 for the whole frame.
    document::RegionId histogramRegion = 0;
    /// The one that the histogram's range is fitted to, or -1 for all.
    int histogramChannel = -1;
    /// A first window for each channel.
    bool windows = false;
    bool disagreement = false;
    bool sums = false;
    std::optional<Rival> rival{};
    /// Figures of the whole frame can wait for the end of the drag.
    bool dragging = false;
    document::Setup setup{};
    /// A region that is tied to a channel keeps to it.
    bool byPosition = false;
    /// The one whose profile is wanted.
    std::optional<Mark> line{};
    PassQuestions passes{};
    ObjectView objectView{};
    /// Set where side B is regions.
    std::shared_ptr<const ScoreSubject> scored{};

    // Only for a large frame.
    document::Sight sight{};
    /// The canvas shows the frame as it is stored, beside the result.
    bool showsSource = false;
    /// The revision of its pyramid.
    std::uint64_t levels = 0;
    std::shared_ptr<const ExactFigures> exact{};

    bool operator==(const Request&) const = default;
};

/// Where the fill rules differ for one region.
struct Disagreement {
    std::shared_ptr<const gl::RegionMask> mask{};
    std::uint64_t count = 0;
    /// In the order of FillRule.
    std::vector<Statistics> byRule{};
};

/// What a region's columns need besides its statistics.
struct FurtherFigures {
    Tallies tallies{};
    Moments moments{};
    /// The one channel that the region keeps to, if any.
    std::optional<std::size_t> onlyChannel{};

    static FurtherFigures of(const measures::Findings& found, std::size_t region,
                             std::optional<std::size_t> ownChannel);
};

struct RegionResult {
    document::Item item{};
    /// It has followed the chain to the results' ground.
    std::shared_ptr<const Region> placed{};
    /// That on the device that measures and on the display's, with the latter's textures.
    device::Mask pixels{};
    device::Mask shown{};
    std::shared_ptr<const gl::RegionMask> mask{};
    /// These two are set together.
    std::shared_ptr<const Statistics> statistics{};
    std::shared_ptr<const FurtherFigures> further{};
    std::shared_ptr<const Disagreement> disagreement{};
};

/// The samples of a picture that hold no measurement.
struct MissingResult {
    MissingSamples samples{};
    /// The pixels that lack any channel.
    std::shared_ptr<const gl::RegionMask> mask{};
};

bool lacksSample(const MissingSamples& missing, int x, int y, int channel);

struct HistogramResult {
    /// For each channel.
    std::vector<std::vector<std::uint32_t>> counts{};
    std::vector<document::Interval> values{};
    document::Interval range{};
    int colorChannels = 1;
    /// Of the level that was counted, where the frame is large.
    double scale = 1;

    /// Of one channel, or with -1 of all the colour channels.
    [[nodiscard]] document::Interval extent(int channel) const;
    [[nodiscard]] document::Interval autoWindow(int channel) const;
};

struct MethodResult {
    SumMethod method = SumMethod::Reduce;
    std::vector<ChannelSum> channels{};
    double seconds = 0;
    std::string error{};
};

/// What has been computed so far. A part that has not changed keeps its pointer.
struct Results {
    /// The number of the request, and whether all of it has been answered.
    std::uint64_t serial = 0;
    bool complete = false;
    std::shared_ptr<const Frame> frame{};
    /// Null if the frame could not be uploaded.
    std::shared_ptr<const gl::GpuImage> source{};
    std::shared_ptr<const gl::GpuImage> processed{};
    /// The samples of `processed` and what keeps them, where its textures hold them only as f32.
    std::optional<ImageView> wideSamples{};
    device::Frame wideFrame{};
    /// The size of `processed`, and where the frame's points are on it.
    engine::Ground ground{};
    /// Of `processed`. Null if none is missing.
    std::shared_ptr<const MissingResult> missing{};
    /// In the order of their ids.
    std::vector<RegionResult> regions{};
    measures::Columns columns{};
    measures::Place place{};
    /// Null unless they were asked for.
    std::shared_ptr<const ObjectFigures> objects{};
    std::shared_ptr<const PreparedPicture> prepared{};
    std::shared_ptr<const LineProfile> line{};
    std::shared_ptr<const FrameScore> score{};

    // Until the results are complete, these may be of an earlier request.
    std::shared_ptr<const Statistics> whole{};
    std::shared_ptr<const HistogramResult> histogram{};
    std::weak_ptr<const Frame> histogramFrame{};
    /// Of `processed`, and only if they were asked for.
    std::shared_ptr<const std::vector<engine::Window>> windows{};
    std::shared_ptr<const std::vector<MethodResult>> sums{};
    Comparison comparison{};

    /// Why the chain or the fill did not run. `processed` is then the last good result.
    std::string chainError{};
    std::string fillError{};
    /// Why nothing further could be computed, such as running out of GPU memory.
    std::string failure{};

    PassFindings passes{};
    device::Info worker{};

    // Only for a large frame. Its `source`, `processed` and `prepared` are then overviews.
    std::vector<std::shared_ptr<const Sharpened>> sharpened{};
    /// Of the level that the regions' masks and these are on. They are in the image's positions.
    std::optional<double> maskScale{};
    std::shared_ptr<const ObjectLayers> objectsInSight{};

    /// The large picture that has this image among its levels, if any.
    [[nodiscard]] const Sharpened*
    sharpenedOf(const std::shared_ptr<const gl::GpuImage>& image) const;
    [[nodiscard]] const RegionResult* find(document::RegionId id) const;
    /// Of one of `columns`. Empty until it is known.
    [[nodiscard]] measures::Cell cell(document::RegionId id, const measures::Column& column,
                                      std::size_t channel) const;
};

/// One of the objects, for as long as they stay the same.
struct ChosenObject {
    std::weak_ptr<const FoundObjects> among{};
    std::size_t index = 0;

    [[nodiscard]] std::optional<std::size_t> in(const Results& results) const;
};

} // namespace txs::viewer

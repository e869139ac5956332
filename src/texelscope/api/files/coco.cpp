#include <texelscope/coco.hpp>

#include "engine/batch/outputs.hpp"
#include "io/labels/conversion.hpp"
#include "io/labels/instances.hpp"
#include "io/regions/coco/annotation.hpp"
#include "io/regions/coco/coco.hpp"
#include "io/regions/json_scan.hpp"
#include "options.hpp"

namespace texelscope {

using namespace txs::api;
namespace region_io = txs::io::region_io;

RegionSet regionsFromCoco(const std::vector<std::string>& annotations, int width, int height) {
    return callingFiles([&] {
        region_io::Draft draft{.imageSize = statedSize(width, height)};
        for (std::size_t index = 0; index < annotations.size(); ++index) {
            region_io::within("annotation", index + 1, [&] {
                region_io::addAnnotation(annotations[index], index + 1, {}, {}, draft, true);
            });
            if (txs::Region& region = draft.regions.back(); region.name.empty()) {
                region.name = std::to_string(index + 1);
            }
        }
        return toInstalled(draft.regions, draft.imageSize.value_or(txs::Size{}));
    });
}

struct CocoWriter::State {
    State(const std::string& file, const txs::io::RegionFormat& format, const Notify& listener)
        : path(file), notice(inOurWords(listener)),
          conversion(std::in_place, file, format, region_io::Writing{}) {}

    region_io::Conversion& open() {
        return conversion ? *conversion : throw txs::Error(path + " has been finished");
    }

    std::string path;
    Notify notice;
    std::optional<region_io::Conversion> conversion;
};

CocoWriter::CocoWriter(const std::string& path, CocoFile kind, const Notify& notice)
    : state_(callingFiles([&] {
          txs::engine::refuseTextOverImage(path);
          return std::make_shared<State>(path,
                                         kind == CocoFile::Results ? region_io::cocoResultsFormat()
                                                                   : region_io::cocoFormat(),
                                         notice);
      })) {}

void CocoWriter::add(const RegionSet& regions) {
    callingFiles([&] {
        txs::io::RegionSet set = toStored(regions);
        if (!regions.namesAreClasses) {
            region_io::classifyNumbered(set.regions);
        }
        state_->open().add(state_->path, regions.image,
                           std::make_shared<const txs::io::RegionSet>(std::move(set)), nullptr);
    });
}

void CocoWriter::finish() {
    callingFiles([&] {
        const std::vector<std::string> lines = state_->open().finish();
        state_->conversion.reset();
        for (const std::string& line : lines) {
            state_->notice(line);
        }
    });
}

} // namespace texelscope

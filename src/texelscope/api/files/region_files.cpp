#include <algorithm>

#include <fmt/core.h>

#include "engine/batch/outputs.hpp"
#include "engine/overlap/frame_scorer.hpp"
#include "io/regions/format.hpp"
#include "options.hpp"

namespace texelscope {

using namespace txs::api;

namespace {

/// As objects are. A label image's values may number instances too, or be classes.
bool hasOnlyNumbers(const RegionSet& set) {
    return set.regions.size() > 1 && !set.namesAreClasses &&
           std::ranges::all_of(set.regions, [](const NamedRegion& region) {
               return region.identity.classId.empty() &&
                      region.name == std::to_string(region.identity.number);
           });
}

} // namespace

struct RegionFile::State {
    std::string path;
    Notify notice;
    std::shared_ptr<txs::io::RegionSource> source;
};

RegionFile RegionFile::open(const std::string& path, const RegionOptions& options) {
    return callingFiles([&] {
        if (path.empty()) {
            throw txs::UsageError("the region file's path is empty");
        }
        return RegionFile(std::make_shared<State>(
            State{path, options.notice, txs::engine::openRegionSource(with({}, options, path))}));
    });
}

RegionSet RegionFile::regionsFor(const RegionTarget& target) const {
    return callingFiles([&] {
        if (target.frames > 0 && target.frame >= target.frames) {
            throw txs::Error(fmt::format("there is no frame {} of {}; they count from 0",
                                         target.frame, target.frames));
        }
        const auto found =
            state_->source->regionsFor({target.image, statedSize(target.width, target.height),
                                        target.frame, target.frames, target.imageId});
        if (const txs::RegionRecipe& recipe = state_->source->recipe();
            !recipe.empty() && state_->notice) {
            state_->notice(fmt::format(
                "{}: it also {}; do that in each frame", state_->path,
                recipe.objects
                    ? fmt::format("finds objects ({}), which are not among these regions",
                                  toString(*recipe.objects))
                    : "grows these regions, or chooses among them"));
        }
        RegionSet set = toInstalled(found->regions, found->imageSize.value_or(txs::Size{}));
        set.namesAreClasses = txs::engine::classedRegions(*found).namesAreClasses;
        set.image = target.image.empty() ? found->imagePath : target.image;
        set.imageId = found->from.entry;
        return target.frames > 0 ? regionsOnFrame(set, target.frame) : set;
    });
}

std::vector<RegionTarget> RegionFile::images() const {
    return callingFiles([&] {
        std::vector<RegionTarget> all;
        for (const txs::io::RegionTarget& image : state_->source->images()) {
            const txs::Size size = image.size.value_or(txs::Size{});
            all.push_back({image.imagePath, size.width, size.height, 0, 0, image.imageId});
        }
        return all;
    });
}

void writeRegions(const std::string& path, const RegionSet& regions, const std::string& format,
                  const Notify& notice, bool keepPixels) {
    namespace io = txs::io;
    callingFiles([&] {
        const io::RegionFormat* chosen =
            format.empty() ? io::regionFormatForPath(path) : io::parseRegionFormat(format);
        if (chosen == nullptr) {
            throw txs::UsageError(fmt::format("{} gives no region format; name {}",
                                              format.empty() ? path : format,
                                              io::regionFormatChoices()));
        }
        if (chosen->syntax != io::RegionFormat::Syntax::Bytes || io::hasImageExtension(path)) {
            txs::engine::refuseTextOverImage(path);
        }
        if (notice && chosen->holds.classes && hasOnlyNumbers(regions)) {
            notice(path + ": each region's number became its class; if they number instances, "
                          "give the regions a class first");
        }
        for (const std::string& loss :
             io::writeRegions(path, *chosen, toStored(regions), keepPixels)) {
            if (notice) {
                inOurWords(notice)(loss);
            }
        }
    });
}

} // namespace texelscope

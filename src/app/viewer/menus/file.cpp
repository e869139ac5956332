#include "document/snippets.hpp"
#include "viewer/menus/menus.hpp"
#include "viewer/session/exports.hpp"
#include "viewer/session/opening.hpp"
#include "viewer/session/saving.hpp"
#include "viewer/session/view_exports.hpp"

namespace txs::viewer {
namespace {

bool hasAreas(const Session& s) {
    return hasImage(s) && (hasRegions(s) || s.work.document().setup.objects);
}

bool hasProfile(const Session& s) {
    return s.profiling.latest.has_value();
}

bool hasOffer(const Session& s) {
    return s.recovery.offer() != nullptr;
}

void restore(Session& s) {
    open(s, {.recovered = *s.recovery.offer()});
}

} // namespace

Menu fileCommands() {
    return {{"File", "Open…", "Ctrl+O", [](Session& s) { askToOpen(s, FileRequest::Kind::Open); }},
            {"File", "Open folder…", "Ctrl+Shift+O",
             [](Session& s) { askToOpen(s, FileRequest::Kind::OpenFolder); }},
            {"File", "Open the sample", "", [](Session& s) { open(s, {.sample = true}); }},
            {"File", "Import regions…", "Ctrl+I", askToImportRegions},
            {"File", "Import a mask…", "", askToImportMask, hasImage},
            {"File", "Reading options…", "Ctrl+Shift+U",
             [](Session& s) { s.dialogs.ask = Ask::ReadingOptions; }},
            {"File", "Restore unsaved work", "Ctrl+R", restore, hasOffer},
            {"File"},
            {"File", "Save", "Ctrl+S", [](Session& s) { save(s); }},
            {"File", "Save project as…", "Ctrl+Shift+S", [](Session& s) { saveProject(s, true); }},
            {"File"},
            {"File", "Close", "Ctrl+W", closeWork},
            {"File", "Quit", "Ctrl+Q",
             [](Session& s) { afterSettlingWork(s, [&s] { s.quitting = true; }); }}};
}

Menu exportCommands() {
    const auto regions = [](std::string_view label, std::string_view key, std::string_view format) {
        return Command{"Export", label, key, [format](Session& s) { exportRegions(s, format); },
                       hasAreas};
    };
    const auto copy = [](std::string_view label, std::string_view key, auto toText,
                         const char* as) {
        return Command{"Export", label, key, [=](Session& s) { copyRegions(s, toText, as); },
                       hasRegions};
    };
    return {
        {"Export", "Processed frame…", "Ctrl+E", exportImage, hasImage},
        {"Export", "Stack or projection…", "Ctrl+Shift+J", exportStack, hasImage},
        {"Export", "Video…", "Ctrl+Shift+M", exportVideo,
         [](const Session& s) { return hasImage(s) && s.work.frame()->info().frames > 1; }},
        {"Export", "Figure…", "Ctrl+Shift+E", [](Session& s) { exportFigure(s, false); }, hasImage},
        {"Export", "Figure with panels…", "Ctrl+Alt+E", [](Session& s) { exportFigure(s, true); },
         hasImage},
        {"Export", "Mask…", "Ctrl+M", [](Session& s) { exportMask(s, false); }, hasAreas},
        {"Export", "Labels…", "Ctrl+L", [](Session& s) { exportMask(s, true); }, hasAreas},
        {"Export", "Table…", "Ctrl+T", exportTable, hasImage},
        {"Export", "Line profiles…", "Ctrl+Shift+L", exportLineProfiles,
         [](const Session& s) { return hasImage(s) && s.work.line() != nullptr; }},
        {"Export", "Trace of the profile…", "Shift+F9", exportTrace, hasProfile},
        {"Export"},
        regions("Regions as LabelMe…", "Ctrl+1", "labelme"),
        regions("Regions as COCO…", "Ctrl+2", "coco"),
        regions("Regions as YOLO…", "Ctrl+3", "yolo"),
        regions("Regions as GeoJSON…", "Ctrl+4", "geojson"),
        regions("Regions as ImageJ…", "Ctrl+5", "imagej"),
        {"Export"},
        copy("Copy as JSON", "Ctrl+C", document::toJson, "JSON"),
        copy("Copy as NumPy", "Ctrl+Shift+N", document::toNumpy, "NumPy"),
        copy("Copy as cv::Point vector", "Ctrl+Shift+V", document::toCpp, "C++"),
        {"Export", "Copy the command line", "Ctrl+Shift+C", copyCommandLine, hasImage},
        {"Export", "Copy the comparison", "Ctrl+Shift+D", copyComparison,
         [](const Session& s) { return s.settled() && s.live.results->comparison.errors; }},
        {"Export", "Copy the profile", "Ctrl+Shift+P",
         [](Session& s) { copyText(s, document::report(*s.profiling.latest), "the profile"); },
         hasProfile}};
}

} // namespace txs::viewer

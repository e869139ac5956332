#include "io/regions/reading.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "io/paths.hpp"
#include "io/regions/label_image/label_image.hpp"
#include "io/regions/yolo/yolo.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io {
namespace region_io {
namespace {

using Syntax = RegionFormat::Syntax;

bool isJsonContent(std::string_view start) {
    const std::string_view root = fromNextJsonValue(start);
    // A table's title may start with a bracket too.
    const std::string_view inside = trimmed(start.substr(start.find('[') + 1));
    const bool title = !inside.empty() && inside[0] >= 'A' &&
                       std::string_view("[]{").find(inside[0]) == std::string_view::npos;
    return root.starts_with('{') || (root.starts_with('[') && !title);
}

bool isXmlContent(std::string_view start) {
    const std::string text = lowerCase(trimmed(start));
    return text.starts_with("<?xml") || text.starts_with("<!") || text.starts_with("<annotation") ||
           (text.starts_with('<') && text.find("</") != std::string::npos);
}

} // namespace

RegionFile::RegionFile(Content bytes, const std::string& name, const RegionOptions& given,
                       ClassFinder* finder)
    : content(std::move(bytes)), path(name), options(given), reading(given), classes(finder) {
    reading.notice = [name, give = given.notice](const std::string& line) {
        if (give) {
            give(name + ": " + line);
        }
    };
}

RegionFile::~RegionFile() = default;

Syntax RegionFile::decode() {
    if (const std::string start = content.start();
        start.find('\0') != std::string::npos && !isUtf16(start)) {
        throw Error("it has bytes that no text has, and is neither a label image nor ImageJ's "
                    "ROIs; if it is an archive, unpack it, and else export the regions again");
    }
    content.decodeAsText(reading.notice);
    if (isJsonContent(content.start())) {
        outline_ = scanJson(content);
        return Syntax::Json;
    }
    if (trimmed(content.all()).empty()) {
        throw Error("the file is empty; save or export the regions again");
    }
    return isXmlContent(content.start()) ? Syntax::Xml : Syntax::Text;
}

std::unique_ptr<RegionSource> RegionFile::open() {
    const auto recognise = [&](Syntax syntax) {
        const auto found = std::ranges::find_if(regionFormats(), [&](const RegionFormat* format) {
            return format->syntax == syntax && format->recognises(*this);
        });
        return found == regionFormats().end() ? nullptr : *found;
    };
    format_ = recognise(Syntax::Bytes);
    format_ = format_ != nullptr ? format_ : recognise(decode());
    if (format_ == nullptr) {
        refuseFormat(fmt::format("this XML, whose root is {},", excerpt(xml().name())));
    }
    return format_->open(*this);
}

bool RegionFile::isList() const {
    return fromNextJsonValue(content.start()).starts_with('[');
}

JsonValue RegionFile::json() {
    if (!json_) {
        json_.emplace(content.text({0, content.size()}));
    }
    return json_->root();
}

pugi::xml_node RegionFile::xml() {
    if (!xml_) {
        xml_ = std::make_unique<pugi::xml_document>();
        const std::string_view text = content.all();
        const pugi::xml_parse_result result =
            xml_->load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
        if (!result) {
            const std::string_view read = text.substr(0, static_cast<std::size_t>(result.offset));
            throw Error(fmt::format(
                "line {}: not valid XML ({}); correct it, or export the file again",
                1 + std::count(read.begin(), read.end(), '\n'), lowerCase(result.description())));
        }
    }
    return xml_->document_element();
}

std::unique_ptr<RegionSource> RegionFile::sourceOf(Draft draft) {
    draft.from.format = format_;
    return openDraft(std::move(draft), path, options);
}

std::unique_ptr<RegionSource> RegionFile::sourceOf(ImageDrafts drafts) {
    for (Draft& draft : drafts.images) {
        draft.from.format = format_;
    }
    return openDrafts(std::move(drafts), path, options);
}

void refuseFormat(std::string_view what) {
    throw Error(fmt::format("{} is not a format that texelscope reads; give {}", what,
                            regionFormatTitles()));
}

std::unique_ptr<RegionSource> openFolderFile(const std::string& file, const RegionOptions& options,
                                             ClassFinder& classes) {
    return blaming(file, [&] {
        if (fileStatus(file).kind == FileKind::Folder) {
            return openLabelStore(file, options);
        }
        Content content{InputFile(file)};
        if (extensionOf(file) == ".txt" && content.size() < 16 &&
            trimmed(decodeText(content.start())).empty()) {
            return openDraft({.from = {file, &yoloFormat()}}, file, options);
        }
        return RegionFile(std::move(content), file, options, &classes).open();
    });
}

} // namespace region_io

std::unique_ptr<RegionSource> openRegions(const std::string& path, const RegionOptions& options) {
    using namespace region_io;
    if (isLabelFolder(path)) {
        return openFolder(path, options);
    }
    if (fileStatus(path).kind == FileKind::Folder) {
        return blaming(path, [&] { return openLabelStore(path, options); });
    }
    ClassFinder classes(options.notice);
    return blaming(
        path, [&] { return RegionFile(Content(InputFile(path)), path, options, &classes).open(); });
}

std::unique_ptr<RegionSource> openRegionBytes(std::string bytes, const std::string& name,
                                              const RegionOptions& options) {
    using namespace region_io;
    return blaming(
        name, [&] { return RegionFile(Content(std::move(bytes)), name, options, nullptr).open(); });
}

} // namespace txs::io

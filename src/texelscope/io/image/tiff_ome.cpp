#include "io/image/tiff_ome.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include <pugixml.hpp>

#include "io/bytes.hpp"
#include "io/image/decoder.hpp"

namespace txs::io {
namespace {

/// Whatever their namespace prefix.
std::vector<pugi::xml_node> omeChildren(pugi::xml_node parent, std::string_view name) {
    std::vector<pugi::xml_node> found;
    for (const pugi::xml_node child : parent.children()) {
        const std::string_view full = child.name();
        if (full.substr(full.find(':') + 1) == name) {
            found.push_back(child);
        }
    }
    return found;
}

/// The C, Z and T axes of one series, in the order that its planes are stored.
class OmeAxes {
public:
    explicit OmeAxes(pugi::xml_node pixels) {
        const std::string_view stated = pixels.attribute("DimensionOrder").as_string("XYCZT");
        if (stated.size() != 5 ||
            !std::is_permutation(stated.begin() + 2, stated.end(), order_.begin())) {
            failDamaged("the OME dimension order is not one of the six");
        }
        order_ = stated.substr(2);
        for (std::size_t i = 0; i < 3; ++i) {
            sizes_[i] = attribute(pixels, "Size", i);
        }
        // An RGB plane counts as three channels.
        const auto channels = omeChildren(pixels, "Channel");
        const unsigned samples =
            channels.empty() ? 1 : channels[0].attribute("SamplesPerPixel").as_uint();
        sizes_[order_.find('C')] /= std::max(samples, 1U);
        for (std::uint64_t& size : sizes_) {
            size = std::max<std::uint64_t>(size, 1);
        }
    }

    [[nodiscard]] std::uint64_t planes() const {
        return saturatingProduct(sizes_[0] * sizes_[1], sizes_[2]);
    }
    [[nodiscard]] std::uint64_t firstPlane(pugi::xml_node tiffData) const {
        const auto first = [&](std::size_t axis) { return attribute(tiffData, "First", axis); };
        return first(0) + sizes_[0] * (first(1) + sizes_[1] * first(2));
    }
    [[nodiscard]] std::uint64_t position(std::uint64_t plane, char axis) const {
        const std::size_t at = order_.find(axis);
        for (std::size_t i = 0; i < at; ++i) {
            plane /= sizes_[i];
        }
        return plane % sizes_[at];
    }

private:
    [[nodiscard]] std::uint64_t attribute(pugi::xml_node node, const char* prefix,
                                          std::size_t axis) const {
        return node.attribute((std::string(prefix) + order_[axis]).c_str()).as_uint();
    }

    std::string_view order_ = "CZT";
    std::array<std::uint64_t, 3> sizes_{};
};

class OmeCollector {
public:
    OmeCollector(pugi::xml_node root, std::string_view fileName, std::size_t pageCount)
        : uuid_(root.attribute("UUID").as_string()), fileName_(fileName), used_(pageCount) {}

    void addSeries(pugi::xml_node pixels) {
        const OmeAxes axes(pixels);
        std::vector<pugi::xml_node> runs = omeChildren(pixels, "TiffData");
        const std::size_t before = placed_;
        if (runs.empty()) {
            addRun(axes, 0, placed_, axes.planes());
        }
        for (const pugi::xml_node run : runs) {
            const pugi::xml_attribute page = run.attribute("IFD");
            const pugi::xml_attribute count = run.attribute("PlaneCount");
            if (isInThisFile(run)) {
                addRun(axes, axes.firstPlane(run), page.as_uint(),
                       count.as_ullong(
                           run.attribute("NumPlanes").as_ullong(page.empty() ? UINT64_MAX : 1)));
            }
        }
        incomplete_ |= placed_ - before < axes.planes();
        ++series_;
    }

    /// A frame with fewer channels than the first, as when an acquisition is cut short, is left
    /// out.
    [[nodiscard]] OmePlanes result() const {
        OmePlanes planes{{}, frames_.empty() ? 1 : frames_.begin()->second.size(), incomplete_};
        for (const auto& [place, channels] : frames_) {
            if (channels.size() != planes.channels) {
                planes.incomplete = true;
                continue;
            }
            for (const auto& [channel, page] : channels) {
                planes.pages.push_back(page);
            }
        }
        return planes;
    }

private:
    /// A file keeps its UUID when it is renamed. One with none can only be known by its name, or
    /// as the first that the description mentions.
    bool isInThisFile(pugi::xml_node run) {
        const auto ids = omeChildren(run, "UUID");
        if (ids.empty() || ids[0].attribute("FileName").as_string() == fileName_) {
            return true;
        }
        uuid_ = uuid_.empty() ? ids[0].child_value() : uuid_;
        return uuid_ == ids[0].child_value();
    }

    /// Each page is placed once, which bounds the work whatever the counts claim.
    void addRun(const OmeAxes& axes, std::uint64_t plane, std::size_t page, std::uint64_t count) {
        for (; count > 0 && plane < axes.planes() && page < used_.size() && !used_[page];
             --count, ++plane, ++page) {
            used_[page] = true;
            ++placed_;
            frames_[{series_, axes.position(plane, 'T'), axes.position(plane, 'Z')}]
                   [axes.position(plane, 'C')] = page;
        }
    }

    std::string_view uuid_;
    std::string_view fileName_;
    std::vector<bool> used_;
    std::size_t placed_ = 0;
    std::uint64_t series_ = 0;
    bool incomplete_ = false;
    /// From series, T and Z, to the page of each channel.
    std::map<std::array<std::uint64_t, 3>, std::map<std::uint64_t, std::size_t>> frames_;
};

} // namespace

bool looksLikeOme(std::string_view description) {
    const std::string_view start = description.substr(0, 2048);
    return start.find("<OME") != std::string_view::npos ||
           start.find(":OME ") != std::string_view::npos;
}

OmePlanes readOmePlanes(std::string_view xml, std::string_view fileName, std::size_t pageCount) {
    xml = xml.substr(0, xml.find('\0'));
    pugi::xml_document document;
    if (!document.load_buffer(xml.data(), xml.size())) {
        failDamaged("its OME description is not well-formed XML");
    }
    const pugi::xml_node root = document.document_element();
    OmeCollector collector(root, fileName, pageCount);
    for (const pugi::xml_node image : omeChildren(root, "Image")) {
        for (const pugi::xml_node pixels : omeChildren(image, "Pixels")) {
            collector.addSeries(pixels);
        }
    }
    return collector.result();
}

} // namespace txs::io
